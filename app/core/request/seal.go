package request

import (
	"regexp"
	"strings"
)

// Seal digests a plan and all that it was made from. Request.Seal extends it to all that a decision is for.
type Seal struct {
	// Edit covers the slot and its content before and after.
	Edit string `json:"edit"`
	// Code covers the modules, the providers, the platform's values and the engine's version.
	Code string `json:"code"`
	// Changes covers the planned changes, sensitive values included.
	Changes string `json:"changes"`
}

func (s Seal) String() string { return s.Edit + "." + s.Code + "." + s.Changes }

var sealPattern = regexp.MustCompile(`^[0-9a-f]{32}(\.[0-9a-f]{32}){2}$`)

// LooksLikeSeal reports whether text has the form of a seal.
func LooksLikeSeal(text string) bool { return sealPattern.MatchString(text) }

// Short is enough of a seal for a person to tell two apart.
func (s Seal) Short() string {
	head := func(part string) string { return part[:min(len(part), 4)] }
	return Seal{Edit: head(s.Edit), Code: head(s.Code), Changes: head(s.Changes)}.String()
}

// Differences names in words the parts in which other differs.
func (s Seal) Differences(other Seal) string {
	var parts []string
	if s.Edit != other.Edit {
		parts = append(parts, "the requested values")
	}
	if s.Code != other.Code {
		parts = append(parts, "the module (the platform team's code), its providers, its settings or the version of Terraform or OpenTofu")
	}
	if s.Changes != other.Changes {
		parts = append(parts, "the planned changes")
	}
	return strings.Join(parts, "; ")
}
