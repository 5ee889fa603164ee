package forms

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Verdict is the result of checking answers.
type Verdict struct {
	// Values are base with the readable answers laid over it.
	Values tfvars.Values
	// Secrets are the new secrets among the answers, by field. One that is "" is to be removed.
	Secrets  map[string]string
	Names    []request.UniqueName
	Problems []fault.Problem
	// Deferred are the rules that only the plan can decide.
	Deferred []fault.Problem
	// Idle names the fields whose condition does not hold. Answers to them were not taken.
	Idle         []string
	Consequences []Consequence
}

// complain adds a problem. It keeps only the first about a field, and every distinct one about the whole form, whose field is "".
func (v *Verdict) complain(field, message string) {
	if field != "" && hasProblem(v.Problems, field) {
		return
	}
	problem := fault.Problem{Field: field, InValues: field != "" && field != "name", Message: message}
	if !slices.Contains(v.Problems, problem) {
		v.Problems = append(v.Problems, problem)
	}
}

// addRuling records a rule that has failed or is deferred, at that field.
func (v *Verdict) addRuling(field string, r Ruling) {
	switch {
	case r.Outcome == tfmodule.Failed:
		v.complain(field, r.reason())
	case r.Outcome == tfmodule.Deferred && !hasProblem(v.Problems, field):
		message := fmt.Sprintf("The plan decides the rule at %s.", r.Rule.Place())
		v.Deferred = append(v.Deferred, fault.Problem{Field: field, InValues: true, Message: message})
	}
}

// reason says why the rule has failed.
func (r Ruling) reason() string {
	return cmp.Or(r.Message, "The platform team's rules do not accept this value.")
}

func hasProblem(problems []fault.Problem, field string) bool {
	return slices.ContainsFunc(problems, func(p fault.Problem) bool { return p.Field == field })
}

// problemAt is a problem with the control of that name.
func problemAt(key string, err error) fault.Problem {
	field := fieldOf(key)
	return fault.Problem{Field: field, Part: strings.TrimPrefix(key, field), InValues: true, Message: sentence(err)}
}

// sentence gives an error's text a capital and a full stop.
func sentence(err error) string { return capitalized(err.Error()) + "." }

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
