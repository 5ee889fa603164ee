package forms

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

var (
	// listItem is a text in quotes of any kind, or one with no double quotes or braces, up to the next comma or tab.
	listItem = regexp.MustCompile(`^\s*(?:("(?:[^"\\]|\\.)*")|'([^'\\]*)'|[“‘]([^“”‘’]*)[”’]|([^,\t"{}]*?))\s*(?:[,\t]|$)`)
	// bracketed is a list as some other language writes it.
	bracketed = regexp.MustCompile(`^\[([^\[\]]*)\]$`)
	// oneNumber has a part that could be one number, with commas for thousands or decimals, or with spaces for thousands.
	oneNumber = regexp.MustCompile(`(^|\s)[+-]?[0-9]{1,3}((,[0-9]{3})+(\.[0-9]+)?|,[0-9]{1,2}),?(\s|$)` +
		`|(^|,)\s*[+-]?[0-9]{1,3}(\pZ[0-9]{3})+\b` +
		`|[0-9][,\pZ]0[0-9]`)
)

// readLines splits a list by lines, commas and tabs. A field that has a tidy rule splits a line there, if at all.
func (f Field) readLines(text string) (cty.Value, error) {
	numbers := f.Element.variable.Type == cty.Number
	if strings.HasPrefix(text, "[") {
		pasted, err := parseLiteral(text)
		if err == nil && (numbers || !hasBareNumbers(pasted)) {
			return pasted, nil
		}
		if errors.Is(err, errTooDeep) {
			return cty.NilVal, err
		}
	}
	if match := bracketed.FindStringSubmatch(text); match != nil {
		if !numbers && !strings.ContainsAny(match[1], ",\n\"'“‘") {
			return cty.NilVal, fmt.Errorf("%.40s could be a list of one item, or one item with brackets. "+
				"Leave the brackets out, or put it all in double quotes", text)
		}
		text = match[1]
	}
	var items []cty.Value
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if numbers && oneNumber.MatchString(line) {
			return cty.NilVal, fmt.Errorf("a comma or space in %.40q could separate two numbers, or mark thousands or decimals. "+
				"Put each number on a line of its own, in digits only", line)
		}
		items = append(items, f.splitLine(line)...)
	}
	return cty.TupleVal(items), nil
}

// hasBareNumbers reports a list of plain values with a number in it. In a list of strings, 1.10 has to stay 1.10.
func hasBareNumbers(list cty.Value) bool {
	items := list.AsValueSlice()
	return slices.ContainsFunc(items, func(v cty.Value) bool { return v.Type() == cty.Number }) &&
		!slices.ContainsFunc(items, func(v cty.Value) bool { return !v.Type().IsPrimitiveType() })
}

// splitLine splits a line into items. It keeps one whole that has quotes or braces in other places than around its items,
// as a JSON document has.
func (f Field) splitLine(line string) (items []cty.Value) {
	for rest := line; rest != ""; {
		match := listItem.FindStringSubmatch(rest)
		if match == nil || f.block.Tidy != nil {
			return []cty.Value{cty.StringVal(line)}
		}
		rest = rest[len(match[0]):]
		if plain := match[2] + match[3] + strings.TrimSpace(match[4]); plain != "" {
			items = append(items, cty.StringVal(plain))
		} else if match[1] != "" {
			quoted, err := parseLiteral(match[1])
			if err != nil {
				return []cty.Value{cty.StringVal(line)}
			}
			items = append(items, quoted)
		}
	}
	return items
}

// writeLines writes a list so that readLines gives it back.
func (f Field) writeLines(list cty.Value) string {
	var lines []string
	for _, element := range list.Elements() {
		if element.IsNull() || !element.Type().IsPrimitiveType() {
			return tfvars.Literal(list)
		}
		switch text := ctyval.Text(element); {
		case f.readsBack(text):
			lines = append(lines, text)
		case f.block.Tidy != nil: // Its lines are not split, so quotes would stay on.
			return tfvars.Literal(list)
		default:
			lines = append(lines, tfvars.Literal(element))
		}
	}
	return strings.Join(lines, "\n")
}

// readsBack reports whether text, on a line of its own and without quotes, is read as just that item.
func (f Field) readsBack(text string) bool {
	items := f.splitLine(text)
	if len(items) != 1 || items[0].AsString() != text {
		return false
	}
	return text == ctyval.CleanText(text) && !strings.Contains(text, "\n") && text[0] != '['
}
