package ui

import (
	"context"
	"io"
	"regexp"

	"github.com/a-h/templ"
)

// idUses finds where an element has an ID, or names another element's. Text is escaped, so it holds no double quote.
var idUses = regexp.MustCompile(` (id="|for="|aria-labelledby="|data-keep="|href="#)`)

// Scoped puts a prefix before every ID in its children, so that a page can show several of what is usually there once.
// The prefix has to be a valid name.
func Scoped(prefix string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		children := templ.GetChildren(ctx)
		html, err := templ.ToGoHTML(templ.ClearChildren(ctx), children)
		if err != nil {
			return err
		}
		_, err = io.WriteString(w, idUses.ReplaceAllString(string(html), " ${1}"+prefix+"--"))
		return err
	})
}
