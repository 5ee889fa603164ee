package tfvars

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

const byteOrderMark = "\ufeff"

// Refusal says where a file keeps Sutler from reading or editing it safely.
type Refusal struct {
	File   string
	Line   int
	Reason string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s:%d: %s", r.File, r.Line, r.Reason) }

// RequesterMessage returns an error's text as a requester may read it. A refusal keeps only its place, since its reason may quote
// other teams' entries.
func RequesterMessage(err error) string {
	if r, refused := errors.AsType[*Refusal](err); refused {
		return fmt.Sprintf("%s:%d: Sutler cannot edit the map as it stands, and `sutler check` says why", r.File, r.Line)
	}
	return err.Error()
}

// File is a variable file in either syntax, with the place of everything in it.
type File struct {
	Name   string
	Values Values

	// text is the file without its byte order mark, which bom holds.
	text, bom string
	attrs     hcl.Attributes
}

// Read reads a variable file as the engine does: as JSON if its name ends so. Its error is a *Refusal.
func Read(name, src string) (*File, error) {
	f := &File{Name: name, Values: Values{}}
	f.text = strings.TrimPrefix(src, byteOrderMark)
	f.bom = src[:len(src)-len(f.text)]
	if f.isJSON() && f.bom != "" {
		return nil, f.refuse(0, "the engine cannot read JSON that starts with a byte order mark; save the file as UTF-8 without one")
	}
	attrs, diags := attributes(name, []byte(f.text), f.isJSON())
	if diags.HasErrors() {
		return nil, f.refusal(diags)
	}
	f.attrs = attrs
	for variable, attr := range f.attrs {
		value, more := attr.Expr.Value(nil)
		f.Values[variable] = value
		diags = append(diags, more...)
	}
	if diags.HasErrors() {
		return nil, f.refusal(diags)
	}
	return f, nil
}

// Line is the line on which the file sets a variable, or 0.
func (f *File) Line(variable string) int {
	if attr := f.attrs[variable]; attr != nil {
		return attr.NameRange.Start.Line
	}
	return 0
}

func (f *File) isJSON() bool { return strings.HasSuffix(f.Name, ".json") }

func (f *File) line(offset int) int {
	return 1 + strings.Count(f.text[:min(offset, len(f.text))], "\n")
}

func (f *File) refuse(offset int, format string, args ...any) error {
	return &Refusal{File: f.Name, Line: f.line(offset), Reason: fmt.Sprintf(format, args...)}
}

// refusal turns the diagnostic that comes first in the file into a *Refusal.
func (f *File) refusal(diags hcl.Diagnostics) error {
	first, offset := diags[0], len(f.text)
	for _, d := range diags {
		if d.Subject != nil && d.Subject.Start.Byte < offset {
			first, offset = d, d.Subject.Start.Byte
		}
	}
	return f.refuse(offset, "%s; %s", first.Summary, strings.TrimSuffix(first.Detail, "."))
}
