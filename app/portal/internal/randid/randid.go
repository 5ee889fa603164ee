// Package randid makes the IDs of what the portal creates, such as requests, users and tokens.
package randid

import (
	"crypto/rand"
	"strings"
)

// New returns the prefix, a hyphen and ten random characters.
func New(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }
