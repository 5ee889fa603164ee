package catalog

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/tfvars"
)

var (
	// listItem is a text in quotes, or one with no quotes or braces, up to the next comma.
	listItem = regexp.MustCompile(`^\s*(?:("(?:[^"\\]|\\.)*")|([^,"{}]*?))\s*(?:,|$)`)
	// oneNumber could be a number with commas for thousands or for decimals.
	oneNumber = regexp.MustCompile(`^[+-]?[0-9]{1,3}((,[0-9]{3})+(\.[0-9]+)?|,[0-9]{1,2})$`)
)

// readLines splits a list by lines and commas. A field that has a tidy rule splits by commas there, if at all.
func (f Field) readLines(text string) (cty.Value, error) {
	if strings.HasPrefix(text, "[") {
		if pasted, err := parseLiteral(text); err == nil {
			return pasted, nil
		}
	}
	var items []cty.Value
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if f.Element.variable.typ == cty.Number && oneNumber.MatchString(line) {
			return cty.NilVal, fmt.Errorf("the comma in %q could part two numbers, or mark thousands or decimals. Put each number on a line of its own, without commas", line)
		}
		items = append(items, f.splitLine(line)...)
	}
	return cty.TupleVal(items), nil
}

// splitLine keeps a line whole if it has quotes or braces in other places than around its items, as a JSON document has.
func (f Field) splitLine(line string) (items []cty.Value) {
	for rest := line; rest != ""; {
		match := listItem.FindStringSubmatch(rest)
		if match == nil || f.block.Tidy != nil {
			return []cty.Value{cty.StringVal(line)}
		}
		if rest = rest[len(match[0]):]; match[1] == "" && strings.TrimSpace(match[2]) != "" {
			items = append(items, cty.StringVal(strings.TrimSpace(match[2])))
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

// lines writes a list so that readLines gives it back.
func (f Field) lines(list cty.Value) string {
	var lines []string
	for _, element := range list.Elements() {
		text := plainText(element)
		back := f.splitLine(text)
		if element.IsNull() || !element.Type().IsPrimitiveType() {
			return tfvars.Literal(list)
		}
		if len(back) != 1 || back[0].AsString() != text || text != cleanTyping(text) || strings.Contains(text, "\n") || text[0] == '[' {
			if text = tfvars.Literal(element); f.block.Tidy != nil {
				return tfvars.Literal(list)
			}
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}
