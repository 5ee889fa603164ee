package tfvars

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const byteOrderMark = "\ufeff"

// Refusal says where a file keeps Sutler from reading or editing it safely.
type Refusal struct {
	File   string
	Line   int
	Reason string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s:%d: %s", r.File, r.Line, r.Reason) }

// Discreet words an error for a requester. A refusal keeps only its place, since its reason may quote other teams' entries.
func Discreet(err error) string {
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
	var diags hcl.Diagnostics
	if f.attrs, diags = attributes(name, []byte(f.text), f.isJSON()); diags.HasErrors() {
		return nil, f.refusal(diags)
	}
	for variable, attr := range f.attrs {
		value, more := attr.Expr.Value(nil)
		f.Values[variable], diags = value, append(diags, more...)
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

// refusal tells of the fault that comes first in the file.
func (f *File) refusal(diags hcl.Diagnostics) error {
	first, offset := diags[0], len(f.text)
	for _, d := range diags {
		if d.Subject != nil && d.Subject.Start.Byte < offset {
			first, offset = d, d.Subject.Start.Byte
		}
	}
	return f.refuse(offset, "%s; %s", first.Summary, strings.TrimSuffix(first.Detail, "."))
}

// span is the bytes from start up to end.
type span struct{ start, end int }

type shape int

const (
	// opaque is a plain value, or one that is computed. It can only be replaced whole.
	opaque shape = iota
	keyed
	listed
)

// node is a value where it is written.
type node struct {
	span
	shape shape
	expr  hcl.Expression
}

// item is a key with its value, or an element of a list.
type item struct {
	span
	key   string
	value node
	// comma is the offset of the comma that follows it, or -1.
	comma int
}

func (f *File) node(expr hcl.Expression) node {
	n := node{span: span{expr.Range().Start.Byte, expr.Range().End.Byte}, expr: expr}
	if _, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		n.shape = keyed
	} else if elements, diags := hcl.ExprList(expr); !diags.HasErrors() {
		n.shape = listed
		for _, element := range elements {
			if strings.HasPrefix(f.text[element.Range().Start.Byte:], "<<") {
				n.shape = opaque // No comma may follow a heredoc on its line.
			}
		}
	}
	return n
}

// root is the object that is the whole of a JSON file.
func (f *File) root() node {
	expr, _ := hcljson.ParseExpression([]byte(f.text), f.Name) // Read has parsed it.
	return f.node(expr)
}

func (f *File) items(n node) (items []item) {
	add := func(start int, key string, expr hcl.Expression) {
		it := item{span: span{start, expr.Range().End.Byte}, key: key, value: f.node(expr), comma: -1}
		if next := f.skip(it.end, true); strings.HasPrefix(f.text[next:], ",") {
			it.comma = next
		}
		items = append(items, it)
	}
	switch n.shape {
	case keyed:
		pairs, _ := hcl.ExprMap(n.expr)
		for _, pair := range pairs {
			key, _ := pair.Key.Value(nil) // Read has evaluated the whole.
			key, _ = convert.Convert(key, cty.String)
			add(pair.Key.Range().Start.Byte, key.AsString(), pair.Value)
		}
	case listed:
		elements, _ := hcl.ExprList(n.expr)
		for _, element := range elements {
			add(element.Range().Start.Byte, "", element)
		}
	}
	return items
}

func (n node) evaluate() cty.Value {
	value, _ := n.expr.Value(nil) // Read has evaluated the whole.
	return value
}

// skip returns the offset of the next thing that is neither space nor comment. Unless it may go across lines, it
// stops at the end of the line.
func (f *File) skip(at int, acrossLines bool) int {
	for at < len(f.text) {
		switch rest := f.text[at:]; {
		case strings.HasPrefix(rest, "/*"):
			at += strings.Index(rest[2:], "*/") + 4
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r' || rest[0] == '\n' && acrossLines:
			at++
		default:
			return at
		}
	}
	return at
}

// nextLine returns where the next line starts if only comments stand between at and there, and otherwise -1.
func (f *File) nextLine(at int) int {
	if at = f.skip(at, false); strings.HasPrefix(f.text[at:], "\n") {
		return at + 1
	}
	return -1
}

func (f *File) lineStart(at int) int { return strings.LastIndexByte(f.text[:at], '\n') + 1 }

// indent is the space that starts the line of an offset.
func (f *File) indent(at int) string {
	line := f.text[f.lineStart(at):at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (f *File) startsLine(at int) bool { return f.lineStart(at)+len(f.indent(at)) == at }

func (f *File) source(s span) string { return f.text[s.start:s.end] }

// checkKeys refuses a key that comes twice in n or, if deep, anywhere under it. The engine would keep the last in silence.
func (f *File) checkKeys(n node, deep bool) error {
	seen := map[string]int{}
	for _, it := range f.items(n) {
		if first, twice := seen[it.key]; twice && n.shape == keyed {
			return f.refuse(it.start, "the key %q is there twice, first on line %d; remove one", it.key, f.line(first))
		}
		if seen[it.key] = it.start; !deep {
			continue
		}
		if err := f.checkKeys(it.value, true); err != nil {
			return err
		}
	}
	return nil
}
