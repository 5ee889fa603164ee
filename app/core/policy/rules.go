package policy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

var ruleName = regexp.MustCompile(`^(?:deny|violation|warn)((?:_[[:alnum:]]+)*)$`)

// rule stands for all the definitions of one name in one package. where is the first of them.
type rule struct{ pkg, name, where string }

func (r rule) path() string { return r.pkg + "." + r.name }

func (r rule) warns() bool { return strings.HasPrefix(r.name, "warn") }

// exception is the name by which an exception rule switches r off: "x" for deny_x, "" for deny.
func (r rule) exception() string {
	return strings.TrimPrefix(ruleName.FindStringSubmatch(r.name)[1], "_")
}

func (r rule) notASet() error {
	return fmt.Errorf("%s: %s must be a set of messages. Write `%[2]s contains msg if { ... }`, or rename it if it is a helper",
		r.where, r.name)
}

func findRules(modules map[string]*ast.Module, namespaces []string) ([]rule, error) {
	var rules []rule
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		pkg := modules[name].Package.Path.String()
		if !slices.Contains(namespaces, "*") && !slices.Contains(namespaces, strings.TrimPrefix(pkg, "data.")) {
			continue
		}
		for _, definition := range modules[name].Rules {
			r := rule{pkg, definition.Head.Ref()[0].String(), where(definition.Location)}
			if !ruleName.MatchString(r.name) {
				continue
			}
			if neverASet(definition.Head) {
				return nil, r.notASet()
			}
			if !slices.ContainsFunc(rules, func(seen rule) bool { return seen.path() == r.path() }) {
				rules = append(rules, r)
			}
		}
	}
	if len(rules) == 0 {
		return nil, fmt.Errorf("no file in %s/ has a deny, violation or warn rule in a namespace that is checked (%s), "+
			"so every plan would pass. Check the `package` lines. "+
			"If these files are for another tool, set `enabled = false` in the `policy` block of sutler.hcl",
			Dir, strings.Join(namespaces, ", "))
	}
	return rules, nil
}

// neverASet reports whether a rule cannot be a set of messages, as `deny if { ... }` cannot. Finding that when the policies
// are compiled is better than on the day that the rule fires.
func neverASet(head *ast.Head) bool {
	isFunction := len(head.Args) > 0
	isNested := len(head.Ref()) > 1
	isScalar := head.Value != nil && ast.IsScalar(head.Value.Value)
	return isFunction || isNested || isScalar
}
