package catalog

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// dependsOn reports whether expr reads a variable, also by way of locals and of other resources' instances.
func (m *module) dependsOn(expr hcl.Expression, variable string, seen map[string]bool) bool {
	for _, traversal := range expr.Variables() {
		root, name := reference(traversal)
		address := root + "." + name
		if names := attributeNames(traversal); root == "data" && len(names) > 1 {
			address += "." + names[1]
		}
		if address == "var."+variable {
			return true
		}
		if seen[address] {
			continue
		}
		next := m.feeds[address]
		if seen[address] = true; root == "local" && m.locals[name] != nil {
			next = []hcl.Expression{m.locals[name]}
		}
		if slices.ContainsFunc(next, func(expr hcl.Expression) bool { return m.dependsOn(expr, variable, seen) }) {
			return true
		}
	}
	return false
}

// instance splits an address into all before its first key, the top-level block in that, and the key.
var instance = regexp.MustCompile(`^(((?:data\.)?[^.\[]+\.[^.\[]+)[^"]*?)\[("(?:[^"\\]|\\.)*")\]`)

// Owners returns a function that names the entry which an object belongs to, or "". addresses are all those in the plan, and
// more are keys that the file lacks.
//
// An object belongs to an entry if the map decides its block's instances, and its first key is the entry's. In a block of the
// plan that has no instance named just like an entry, the key may also hold the entry's as whole words.
func (s *Shared) Owners(addresses, more []string) func(address string) string {
	keys, fed, composed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, key := range slices.Concat(s.Map.Keys, more) {
		keys[key] = true
	}
	for block, exprs := range s.module.feeds {
		fed[block] = slices.ContainsFunc(exprs, func(expr hcl.Expression) bool { return s.module.dependsOn(expr, s.Variable, map[string]bool{}) })
	}
	split := func(address string) (block, key string) {
		if match := instance.FindStringSubmatch(address); match != nil && fed[match[2]] {
			if key, err := parseLiteral(match[3]); err == nil && key.Type() == cty.String {
				return match[1], key.AsString()
			}
		}
		return "", ""
	}
	for _, address := range addresses {
		block, key := split(address)
		was, seen := composed[block]
		composed[block] = !keys[key] && (was || !seen)
	}
	return func(address string) string {
		switch block, key := split(address); {
		case keys[key]:
			return key
		case composed[block]:
			return owner(key, keys)
		}
		return ""
	}
}

// owner finds the longest key in text. It counts unless another stands outside it, as in the pair "a-to-b".
func owner(text string, keys map[string]bool) string {
	starts, ends := []int{0}, []int{}
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			starts, ends = append(starts, i+utf8.RuneLen(r)), append(ends, i)
		}
	}
	var found []string
	for _, start := range starts {
		for _, end := range append(ends, len(text)) {
			if start < end && keys[text[start:end]] {
				found = append(found, text[start:end])
			}
		}
	}
	if len(found) == 0 {
		return ""
	}
	longest := slices.MaxFunc(found, func(a, b string) int { return len(a) - len(b) })
	if slices.ContainsFunc(found, func(key string) bool { return !strings.Contains(longest, key) }) {
		return ""
	}
	return longest
}
