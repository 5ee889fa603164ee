package tfvars

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/zclconf/go-cty/cty"
)

// style is how the text around a new value is written.
type style struct {
	json bool
	// unit is one level of indentation.
	unit, eol string
	// inline keeps the value on one line.
	inline bool
	// quoteKeys is for the items of one container.
	quoteKeys bool
}

func (f *File) eol() string {
	if line, _, found := strings.Cut(f.text, "\n"); found && strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// style infers the style of n's items from the first of them.
func (f *File) style(n node) style {
	s := style{json: f.isJSON(), unit: "  ", eol: f.eol()}
	if s.json && f.indent(n.start) != "" && f.skip(n.start+1, true) == n.end-1 {
		n = f.root()
	}
	first := f.skip(n.start+1, true)
	if first < n.end-1 && f.startsLine(first) && len(f.indent(first)) > len(f.indent(n.start)) {
		s.unit = f.indent(first)[len(f.indent(n.start)):]
	}
	s.quoteKeys = f.text[first] == '"' && !strings.HasPrefix(f.text[first:], `"for"`)
	return s
}

// within is the style for the value of one of n's items.
func (f *File) within(n node) style {
	s := f.style(n)
	s.inline = !strings.Contains(f.source(n.span), "\n")
	return s
}

func (s style) item(a addition, in shape, indent string) string {
	switch value := s.write(a.value, indent); {
	case in == listed:
		return value
	case s.json:
		return jsonString(a.key) + ": " + value
	case s.quoteKeys:
		return quote(a.key) + " = " + value
	default:
		return objectKey(a.key) + " = " + value
	}
}

// write writes a value that starts on a line with that indent.
func (s style) write(v cty.Value, indent string) string {
	ty := v.Type()
	switch {
	case s.json && ty == cty.String && !v.IsNull():
		return jsonString(v.AsString())
	case v.IsNull() || ty.IsPrimitiveType():
		return literal(v)
	case !s.json && !s.inline:
		var b strings.Builder
		for line := range strings.SplitSeq(Literal(v), "\n") {
			text := strings.TrimLeft(line, " ")
			b.WriteString(s.eol + indent + strings.Repeat(s.unit, (len(line)-len(text))/2) + text)
		}
		return strings.TrimPrefix(b.String(), s.eol+indent)
	}
	in, start, end, pad := listed, "[", "]", ""
	if ty.IsObjectType() || ty.IsMapType() {
		in, start, end, pad = keyed, "{", "}", " "
	}
	var items []string
	s.quoteKeys = false
	for key, element := range v.Elements() {
		a := addition{value: element}
		if in == keyed {
			a.key = key.AsString()
		}
		items = append(items, s.item(a, in, indent+s.unit))
	}
	switch inner := s.eol + indent + s.unit; {
	case len(items) == 0:
		return start + end
	case s.inline:
		return start + pad + strings.Join(items, ", ") + pad + end
	default:
		return start + inner + strings.Join(items, ","+inner) + s.eol + indent + end
	}
}

// jsonString spells out invisible characters, as quote does. It also spells out the letters that join what follows
// them into one character, because the engine's JSON reader would take a closing quote for part of one.
func jsonString(text string) string {
	var b strings.Builder
	for _, r := range text {
		const malayalamDotReph = 0xd4e
		joinsNext := r == malayalamDotReph || r>>12 == 0x11 // The other such letters lie in U+11000 to U+11FFF.
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			b.WriteString(`\` + `"\nrt`[short:short+1])
		case unicode.IsPrint(r) && !joinsNext:
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	return `"` + b.String() + `"`
}
