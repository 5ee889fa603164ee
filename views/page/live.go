package page

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"

	"github.com/a-h/templ"
)

// ShownParam carries the digest of what a live part shows when that asks its page's URL for news.
const ShownParam = "shown"

// Live is a part of a page that keeps itself up to date. It polls the page's own URL, and is replaced only if it would look different.
type Live struct {
	id, url, html string
	// Digest stands for what the part shows.
	Digest string
}

// ages are left out of a digest, since the browser keeps them up to date.
var ages = regexp.MustCompile(`data-age="[^>]*>[^<]*`)

// NewLive renders content as the live part of the page at f.Path.
func NewLive(ctx context.Context, f Frame, id string, content templ.Component) (Live, error) {
	html, err := templ.ToGoHTML(ctx, content)
	if err != nil {
		return Live{}, fmt.Errorf("render the live part %s: %w", id, err)
	}
	digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(ages.ReplaceAllString(string(html), ""))))
	at := f.Location()
	url := at.With("page", at.Query.Get("page"), ShownParam, digest)
	return Live{id: id, url: url, html: string(html), Digest: digest}, nil
}
