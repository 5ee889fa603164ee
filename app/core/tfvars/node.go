package tfvars

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// span is the bytes from start up to end.
type span struct{ start, end int }

type shape int

const (
	// opaque is a plain value, or one that is computed. It can only be replaced whole.
	opaque shape = iota
	// keyed is an object that is written out, and listed a list.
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
	at = f.skip(at, false)
	if strings.HasPrefix(f.text[at:], "\n") {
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
		seen[it.key] = it.start
		if !deep {
			continue
		}
		if err := f.checkKeys(it.value, true); err != nil {
			return err
		}
	}
	return nil
}
