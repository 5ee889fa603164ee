package bundles

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/bundle"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/portal/requests"
)

// sharedFields are asked for once, and handed to every part.
var sharedFields = []string{"reason", "ticket", "expires_at", "environment", "confirm"}

// IsShared reports whether a part's problem is about a field of the whole submission.
func IsShared(p fault.Problem) bool { return !p.InValues && slices.Contains(sharedFields, p.Field) }

// partPrefix begins a message about one part.
const partPrefix = `Part "`

// inPart makes a part's fault say which part it is about. A problem with a value gets the field PART.FIELD.
func inPart(part bundle.Part, err error) error {
	f := fault.From(err)
	if f.Kind == fault.KindInternal {
		return err
	}
	prefix := partPrefix + part.Label + `": `
	problems := slices.Clone(f.Problems)
	for i, p := range problems {
		switch {
		case p.InValues && p.Field != "":
			problems[i].Field = part.Name + "." + p.Field
		case p.InValues:
			problems[i].Field = part.Name
		case !IsShared(p):
			problems[i].Message = prefix + p.Message
		}
	}
	if f.Kind == fault.KindInvalid {
		return fault.Invalid(problems...)
	}
	return &fault.Error{Kind: f.Kind, Message: prefix + f.Message, Problems: problems}
}

// refusals collects what is wrong with all parts, so that a person is told all that they can fix at once.
type refusals struct {
	problems []fault.Problem
	// other is the first refusal that is not about the input.
	other error
}

// add takes a part's fault. It returns any other error.
func (r *refusals) add(part bundle.Part, err error) error {
	switch f := fault.From(inPart(part, err)); f.Kind {
	case fault.KindInternal:
		return err
	case fault.KindInvalid:
		for _, p := range f.Problems {
			told := func(other fault.Problem) bool {
				ofAnotherPart := p.Field == requests.TargetField && strings.HasPrefix(other.Message, partPrefix) // Each has its own target.
				return !p.InValues && !other.InValues && other.Field == p.Field && p.Field != "" && !ofAnotherPart
			}
			if !slices.ContainsFunc(r.problems, told) {
				r.problems = append(r.problems, p)
			}
		}
	default:
		r.other = cmp.Or[error](r.other, f)
	}
	return nil
}

// err returns the refusal of the whole, or nil. A missing right comes before the input, and the input before a conflict.
func (r *refusals) err() error {
	if fault.Is(r.other, fault.KindForbidden) {
		return r.other
	}
	return cmp.Or(fault.Invalid(r.problems...), r.other)
}
