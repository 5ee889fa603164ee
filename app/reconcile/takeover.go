package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// planImport drops the optional imports that have nothing to find. If the module would add anything to what is left, it keeps
// the plan to that, so that an import creates nothing.
func (j *job) planImport(ctx context.Context, rn *run) ([]byte, error) {
	values, err := j.values()
	if err != nil {
		return nil, err
	}
	imports, err := rn.form.Imports(values)
	if err != nil {
		return nil, needsMending(err)
	}
	if err := j.checkUnmanaged(ctx, imports); err != nil {
		return nil, err
	}
	for {
		planJSON, err := rn.planImports(ctx, imports)
		if errors.Is(err, runner.ErrEngine) {
			rest := slices.DeleteFunc(slices.Clone(imports), rn.foundNothing)
			if len(rest) == len(imports) || slices.ContainsFunc(imports, func(i catalog.Import) bool { return !i.Optional && rn.foundNothing(i) }) {
				return nil, err
			}
			imports, rn.errors, rn.partialPlan = rest, nil, true
			continue
		}
		if err != nil || rn.partialPlan {
			return planJSON, err
		}
		parsed, err := plan.Parse(planJSON, &rn.secrets, rn.sortOwn)
		if err != nil {
			return nil, err
		}
		// A state that lacks this entry may lack its neighbours too. Creating those would fail, and they cannot land before a repair.
		makesNeighbours := j.r.NeedsRepair() && parsed.Also.Summary.Add > parsed.Also.Summary.Destroy
		rn.partialPlan = parsed.Summary.Add > parsed.Summary.Destroy || makesNeighbours
		if !rn.partialPlan {
			return planJSON, nil
		}
	}
}

// checkUnmanaged comes before the engine, whose plan would show the requester what another team has.
func (j *job) checkUnmanaged(ctx context.Context, imports []catalog.Import) error {
	main, err := j.Source.Main()
	if err != nil {
		return err
	}
	others, err := j.Store.Resources(ctx, store.ResourceFilter{Scope: store.Scope{All: true}, Search: store.Search{Environment: j.r.Resource.Environment, Kind: j.r.Resource.Kind}})
	if err != nil {
		return err
	}
	for _, other := range append(others, main.Entries(j.r.Resource)...) {
		if other.ID == j.r.Resource || other.Slot == j.r.Slot {
			continue
		}
		form, formErr := main.Form(other.ID, other.Slot)
		values, err := tfvars.Parse("", []byte(other.Applied))
		if formErr != nil || err != nil {
			continue
		}
		theirs, _ := form.Imports(values) // It has no ID to be asked for.
		if slices.ContainsFunc(theirs, func(i catalog.Import) bool { return slices.ContainsFunc(imports, i.SameThing) }) {
			return &holdError{cause: request.HoldNoImport, message: "These values name something that belongs to another resource, so it cannot be imported."}
		}
	}
	return nil
}

func (rn *run) sortOwn(address string, _ bool) plan.Part {
	if rn.foreign != nil && rn.foreign(address) {
		return plan.Also
	}
	return plan.Asked
}

func (rn *run) planImports(ctx context.Context, imports []catalog.Import) ([]byte, error) {
	var code strings.Builder
	var scope runner.Scope
	for _, i := range imports {
		if code.WriteString(i.Code()); rn.partialPlan {
			scope.Targets = append(scope.Targets, i.Address)
		}
	}
	if err := rn.workspace.Lay(code.String()); err != nil {
		return nil, err
	}
	return rn.workspace.Plan(ctx, rn.env, scope, rn)
}

// foundNothing reports that the engine has said that there is no such thing. It names the address with or without escapes.
func (rn *run) foundNothing(i catalog.Import) bool {
	return slices.ContainsFunc(rn.errors, func(line string) bool {
		_, d := plan.LogLine(line, new(plan.Secrets))
		return d.Snag() == request.Missing && strings.Contains(strings.ReplaceAll(d.Detail, `\"`, `"`), `"`+i.Address+`"`)
	})
}

func errNoImport(parsed plan.Parsed) error {
	change := parsed.Changes[slices.IndexFunc(parsed.Changes, func(c plan.Change) bool {
		return c.Verb == plan.Create || c.Verb == plan.Replace || c.Verb == plan.Destroy
	})]
	if slices.Contains(goneAddresses(parsed), change.Address) { // The engine ignores an import of what the state has.
		return &holdError{cause: request.HoldNoImport, snag: request.Missing, message: request.Missing.Explanation()}
	}
	var causes []string
	for _, attr := range change.Attributes {
		if attr.ForcesReplacement {
			causes = append(causes, fmt.Sprintf(" Its %s is %.80s, and these values ask for %.80s.", attr.Path, cmp.Or(attr.Before, "not set"), cmp.Or(attr.After, "none")))
		}
	}
	return &holdError{cause: request.HoldNoImport, message: fmt.Sprintf(
		"An import may neither create nor replace anything, and this one would %s %s.%s", change.Verb, change.Address, strings.Join(causes, ""))}
}

// planForgetting takes the resource's objects out of the state. In a root of its own that is all of them, and no provider is asked.
func (j *job) planForgetting(ctx context.Context, rn *run) ([]byte, error) {
	src, err := rn.workspace.ShowState(ctx, rn.env, rn)
	if err != nil {
		return nil, err
	}
	state, err := plan.ParseState(src, &rn.secrets)
	if err != nil {
		return nil, err
	}
	if shared := rn.form.Shared; shared != nil {
		made := shared.Holding(j.r.Slot.Key, j.r.MadeVersions()...)
		state.Objects = slices.DeleteFunc(state.Objects, func(o plan.Object) bool { return !made.Owns(o.Address) })
		if !j.r.Current.LetsGo {
			if err := rn.workspace.Lay(plan.ForgettingCode(state.Objects)); err != nil {
				return nil, err
			}
			return rn.workspace.Plan(ctx, rn.env, runner.Scope{}, rn)
		}
		rn.partialPlan = true // The last way out must not depend on the rest of the root, which is left as it is.
	}
	planJSON, err := plan.Forgetting(state.Objects, rn.engineVersion)
	if err != nil {
		return nil, err
	}
	return planJSON, rn.workspace.PlanRemoval(addressesIn(state), planJSON)
}

// lookupAttempts take some seconds. A hold voids approvals, which one lost packet should not.
const lookupAttempts = 2

// checkVacant looks a DNS name up before a plan adds records to it, since a DNS server merges them into any that are there.
func (j *job) checkVacant(ctx context.Context, form *catalog.Form, parsed plan.Parsed) error {
	values, err := j.values()
	if err != nil || parsed.Summary.Add == 0 || j.r.Current.Reverts {
		return err
	}
	was, _ := tfvars.Parse("", []byte(j.r.Applied.Text)) // It counts as new if it cannot be read.
	switch {
	case !j.r.Action.Begins():
	case j.r.Slot.Shared() && j.r.Unmade(), !j.r.Slot.Shared() && len(parsed.Existing) == 0:
		was = nil
	default:
		return nil // An earlier apply has made part of it.
	}
	question, err := form.Vacancy(was, values)
	if err != nil {
		return needsMending(err)
	} else if question == nil {
		return nil
	}
	taken, err := j.Prober.Taken(ctx, *question)
	if err != nil {
		return j.retryOrHold(err, request.NoLookup, lookupAttempts, "Sutler cannot tell whether the name is free: "+err.Error()+".")
	}
	if taken {
		return &holdError{cause: request.HoldExists, snag: request.Exists, message: question.Name + " has records already. Adding to them would mix the two."}
	}
	return nil
}
