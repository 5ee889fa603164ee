package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/views/formviews"
)

// problemsToShow are those to show while a form is being filled in. Once a submit has been refused, each complaint stays
// until its own cause is fixed.
func problemsToShow(v formviews.Form) []fault.Problem {
	var problems []fault.Problem
	switch {
	case !v.Refused:
		problems = append(problemsOfFilledFields(v), engineProblems(v)...)
	case v.Unready != nil:
		problems = problemsOf(v.Unready)
	}
	return withObstacle(v, problems)
}

// problemsOfFilledFields leaves out complaints about the fields that the person has not reached yet.
func problemsOfFilledFields(v formviews.Form) []fault.Problem {
	return slices.DeleteFunc(slices.Clone(v.Problems), func(p fault.Problem) bool {
		text, isControl := v.Typed[p.Field+p.Part]
		if p.Field == "name" && !p.InValues {
			text, isControl = v.Submission.Resource.Name, true
		}
		if formviews.IsAboutTarget(p) {
			text, isControl = v.Submission.Target, true
		}
		return isControl && strings.TrimSpace(text) == ""
	})
}

// engineProblems are the engine's errors about the fields that the person has not changed yet.
func engineProblems(v formviews.Form) (problems []fault.Problem) {
	for _, in := range v.Form.Inputs(v.Base, v.Typed) {
		for _, p := range v.EngineProblems {
			if p.Field == in.Name && !in.Touched() {
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// withObstacle adds what would stop even right answers, unless problems has it.
func withObstacle(v formviews.Form, problems []fault.Problem) []fault.Problem {
	obstacle := cmp.Or(v.Misplaced, v.Refusal)
	if obstacle == nil {
		return problems
	}
	for _, p := range problemsOf(obstacle) {
		if !slices.Contains(problems, p) {
			problems = append(problems, p)
		}
	}
	return problems
}
