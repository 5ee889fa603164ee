package tfvars

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Literal writes a known value as HCL.
//
// hclwrite.TokensForValue is not used, because it leaves a first key named "for" unquoted, and
// its escape of "${" does not read back when another "$" comes before it.
func Literal(v cty.Value) string {
	if v.Type().IsPrimitiveType() {
		return literal(v)
	}
	return formatted(literal(v))
}

func literal(v cty.Value) string {
	switch ty := v.Type(); {
	case v.IsNull():
		return "null"
	case ty == cty.String:
		return quote(v.AsString())
	case ty == cty.Number:
		return NumberText(v.AsBigFloat())
	case ty == cty.Bool:
		return fmt.Sprint(v.True())
	case ty.IsMapType() || ty.IsObjectType():
		return object(v)
	default:
		return list(v)
	}
}

func object(v cty.Value) string {
	if v.LengthInt() == 0 {
		return "{}"
	}
	var b strings.Builder
	for k, element := range v.Elements() {
		b.WriteString(objectKey(k.AsString()) + " = " + literal(element) + "\n")
	}
	return "{\n" + b.String() + "}"
}

func objectKey(key string) string {
	if key == "for" || !hclsyntax.ValidIdentifier(key) || quote(key) != `"`+key+`"` {
		return quote(key)
	}
	return key
}

func list(v cty.Value) string {
	var items []string
	for _, element := range v.Elements() {
		items = append(items, literal(element))
	}
	if line := strings.Join(items, ", "); len(line) <= 72 && !strings.Contains(line, "\n") {
		return "[" + line + "]"
	}
	return "[\n" + strings.Join(items, ",\n") + ",\n]"
}

// CountSigns counts the $ and % signs in a known value's texts and keys.
func CountSigns(v cty.Value) int {
	text := literal(v)
	escaped := strings.Count(text, `\u0024`) + strings.Count(text, `\u0025`)
	return strings.Count(text, "$") + strings.Count(text, "%") + escaped
}

// quote also spells out invisible characters, so that a reviewer sees them in the diff.
func quote(s string) string {
	var b strings.Builder
	signsEnd := 0 // Where the current run of $ and % ends.
	for i, r := range s {
		rest := s[i:]
		if i >= signsEnd && (r == '$' || r == '%') {
			signsEnd = len(s) - len(strings.TrimLeft(rest, "$%"))
		}
		switch short := strings.IndexRune("\"\\\n\r\t", r); {
		case short >= 0:
			b.WriteString(`\` + `"\nrt`[short:short+1])
		case strings.HasPrefix(rest, "${") || strings.HasPrefix(rest, "%{"):
			b.WriteString(rest[:1] + rest[:1])
		case i < signsEnd && strings.HasPrefix(s[signsEnd:], "{"):
			fmt.Fprintf(&b, `\u%04x`, r)
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return `"` + b.String() + `"`
}
