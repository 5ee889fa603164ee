package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

type outcome int

const (
	passed outcome = iota
	failed
	deferred
	// undecided is a rule on which the scope's budget has ended. Whoever has the budget says so.
	undecided
)

const notAccepted = "The module does not accept this value."

// judge counts a rule that cannot be evaluated on these values, such as a comparison with null, as failed. So does the engine.
func (r rule) judge(s *scope) outcome {
	condition, conditionFails := s.attempt(r.Condition)
	_, messageFails := s.attempt(r.Message)
	switch holds, ok := known(condition, cty.Bool); {
	case s.exhausted():
		return undecided
	case conditionFails || messageFails:
		return failed
	case !condition.IsKnown():
		return deferred
	case !ok || holds.False():
		return failed
	}
	return passed
}

func (v *Verdict) note(result outcome, field, message string, r rule) {
	switch {
	case result == failed:
		v.complain(field, cmp.Or(message, notAccepted))
	case result == deferred && !v.faulty(field):
		v.Deferred = append(v.Deferred, fault.Problem{
			Field: field, InValues: true, Message: fmt.Sprintf("The plan decides the rule at %s:%d.", r.Place.Filename, r.Place.Start.Line),
		})
	}
}

func (f *Form) runRules(v *Verdict, s *scope) {
	for _, variable := range f.module.variables {
		for _, r := range variable.rules {
			message := f.withoutSecrets(s).within(s.budget, nil).says(r.Message)
			v.note(r.judge(s), f.asked(variable.name), message, r)
		}
	}
}

// asked is name if the form asks for that, and otherwise "".
func (f *Form) asked(name string) string {
	if name == "name" || f.field(name) != nil {
		return name
	}
	return ""
}

// runMapRules judges the whole map with the entry in it. A message is worked out from the entry alone, since it may
// otherwise name other teams' entries.
func (f *Form) runMapRules(v *Verdict, changed []*Field) {
	if len(v.Problems) > 0 {
		return
	}
	root, entry := f.Shared, cty.ObjectVal(f.complete(v.Values))
	// The other entries are not the requester's doing. So a rule that is too much work with them is left to the plan, and
	// only one that is too much with the entry alone refuses it.
	with, without := root.scope(f.key, entry, true).within(nil, f.Cancel), root.scope(f.key, cty.NilVal, true).within(nil, f.Cancel)
	alone, empty := root.scope(f.key, entry, false).within(nil, f.Cancel), root.scope(f.key, cty.NilVal, false).within(nil, f.Cancel)
	for _, variable := range root.module.variables {
		for _, r := range variable.rules {
			if !slices.Contains(root.module.reads(r.Condition), root.Variable) {
				continue
			}
			result, field, message := r.judge(with), f.subject(r, changed), ""
			switch {
			case result != failed && result != undecided:
			case r.judge(alone) == undecided:
				v.complain(field, alone.budget.refusal())
				return
			case r.judge(alone) == failed && r.judge(empty) != failed:
				result, message = failed, root.discreet(f.key, entry).within(nil, f.Cancel).says(r.Message)
			case result == undecided:
				result = deferred
			case r.judge(without) == failed:
				field, message = "", fmt.Sprintf("The platform team has to mend %s first: the other entries fail the rule at %s:%d.", root.File, r.Place.Filename, r.Place.Start.Line)
			default:
				message = cmp.Or(r.constantMessage(), "This does not go together with the other entries of "+root.Variable+". Ask the platform team.")
			}
			v.note(result, field, message, r)
		}
	}
}

func (r rule) constantMessage() string { return new(scope).says(r.Message) }

// subject picks the field that a rule on the whole map is about: one that it names, and a changed one before others.
func (f *Form) subject(r rule, changed []*Field) string {
	var named []string
	visit(r.Condition, func(node hclsyntax.Node) {
		var steps hcl.Traversal
		switch node := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			if root := node.Traversal.RootName(); root != "var" && root != "local" {
				steps = node.Traversal
			}
		case *hclsyntax.RelativeTraversalExpr:
			steps = node.Traversal
		}
		if names := attributeNames(steps); len(names) > 0 && f.field(names[0]) != nil {
			named = append(named, names[0])
		}
	})
	if i := slices.IndexFunc(changed, func(field *Field) bool { return slices.Contains(named, field.Name) }); i >= 0 {
		return changed[i].Name
	}
	return cmp.Or(named...)
}

func attributeNames(steps hcl.Traversal) (names []string) {
	for _, step := range steps {
		if attr, ok := step.(hcl.TraverseAttr); ok {
			names = append(names, attr.Name)
		}
	}
	return names
}

var (
	checkedAt     = regexp.MustCompile(`validation rule at\s+(\S+):(\d+),`)
	usesVariable  = regexp.MustCompile(`\bvar\.([\w-]+)`)
	usesAttribute = regexp.MustCompile(`\beach\.value\.([\w-]+)`)
)

// Blame finds the field that one of the engine's errors is about, from its detail and the code that it quotes, or "". harmless
// reports that the error is one of the root's own rules, in words that quote no value.
func (f *Form) Blame(detail, code string) (field string, harmless bool) {
	variables, uses := f.module.variables, usesVariable
	if f.Shared != nil {
		variables, uses = f.Shared.module.variables, usesAttribute
	}
	at := checkedAt.FindStringSubmatch(detail)
	for _, variable := range variables {
		for _, r := range variable.rules {
			switch {
			case at == nil || r.Place.Filename != within(f.dir, at[1]) || strconv.Itoa(r.Place.Start.Line) != at[2]:
			case f.Shared == nil:
				return f.asked(variable.name), r.constantMessage() != ""
			case variable.name == f.Shared.Variable:
				return f.subject(r, nil), r.constantMessage() != ""
			}
		}
	}
	for _, use := range uses.FindAllStringSubmatch(code, -1) {
		if f.field(use[1]) == nil {
			continue
		}
		if field != "" && field != use[1] {
			return "", false
		}
		field = use[1]
	}
	return field, false
}

func (f *Form) nameThings(v *Verdict, s *scope) {
	for _, unique := range f.Kind.form.Unique {
		if name := s.says(unique.Name.Expr); name != "" {
			v.Names = append(v.Names, request.UniqueName{Scope: unique.Scope, Name: strings.ToLower(name)})
		} else if len(v.Problems) == 0 {
			v.complain("", fmt.Sprintf("Sutler cannot work out the %s. Ask the platform team to finish setting up %s in %s.",
				unique.Scope, f.Kind.Name, f.Resource.Environment))
		}
	}
	if f.Shared != nil && f.key != "" {
		v.Names = append(v.Names, request.UniqueName{Scope: request.KeyScope(f.Shared.Kind, f.Shared.Environment), Name: f.key})
	}
}
