package sharedroot

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// entryJudge judges the root's rules on the whole map with an entry's new values in it. Where one fails, it tries the rule on
// parts of the map, to tell the entry's fault from that of its neighbours.
type entryJudge struct {
	shared *Map
	// entry is a map with nothing in it but the entry.
	entry  cty.Value
	cancel <-chan struct{}
	// In these scopes the map holds the entry and its neighbours, only the neighbours, only the entry, and nothing.
	whole, neighbours, alone, empty *tfmodule.Scope
}

func newEntryJudge(m *Map, key string, values tfvars.Values, cancel <-chan struct{}) *entryJudge {
	j := &entryJudge{shared: m, entry: only(key, values), cancel: cancel}
	entries := m.neighbours(key)
	j.neighbours = m.scope(cty.ObjectVal(entries), cancel)
	entries[key] = cty.ObjectVal(values)
	j.whole = m.scope(cty.ObjectVal(entries), cancel)
	j.alone = m.scope(j.entry, cancel)
	j.empty = m.scope(cty.EmptyObjectVal, cancel)
	return j
}

// judgeAll judges each rule that reads the map.
//
// The neighbours are not the requester's doing. So a rule that is too much work with them is left to the plan, and only one
// that is too much with the entry alone refuses it.
func (j *entryJudge) judgeAll() []forms.Ruling {
	var rulings []forms.Ruling
	root := j.shared.module
	for _, v := range root.Variables {
		for _, rule := range v.Rules {
			if !slices.Contains(root.VariablesRead(rule.Condition), j.shared.Variable) {
				continue
			}
			ruling := forms.Ruling{Rule: rule, Outcome: rule.Judge(j.whole), About: rule.AttributesRead()}
			if ruling.Outcome == tfmodule.Passed || ruling.Outcome == tfmodule.Deferred {
				rulings = append(rulings, ruling)
				continue
			}
			if rule.Judge(j.alone) == tfmodule.OverBudget {
				ruling.Outcome, ruling.Message = tfmodule.Failed, j.alone.Budget.Refusal()
				return append(rulings, ruling)
			}
			rulings = append(rulings, j.explain(ruling))
		}
	}
	return rulings
}

// explain finds whose fault it is that a rule has not passed on the whole map. The rule's own message is worked out from the
// entry alone, since it may otherwise name other teams' entries.
func (j *entryJudge) explain(r forms.Ruling) forms.Ruling {
	switch m, rule := j.shared, r.Rule; {
	case rule.Judge(j.alone) == tfmodule.Failed && rule.Judge(j.empty) != tfmodule.Failed:
		r.Outcome = tfmodule.Failed
		r.Message = m.requesterScope(j.entry, j.cancel).Text(rule.Message)
	case r.Outcome == tfmodule.OverBudget:
		r.Outcome = tfmodule.Deferred
	case rule.Judge(j.neighbours) == tfmodule.Failed:
		r.About = nil
		r.Message = fmt.Sprintf("The platform team has to fix %s first: the other entries fail the rule at %s.", m.File, rule.Place())
	default:
		general := "This does not go together with the other entries of " + m.Variable + ". Ask the platform team."
		r.Message = cmp.Or(rule.ConstantMessage(), general)
	}
	return r
}
