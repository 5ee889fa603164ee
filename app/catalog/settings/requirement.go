package settings

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/catalog/timespan"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Require is a require block: approvals that some requests of an environment need besides those of the reviewers.
type Require struct {
	Name string
	// TeamLeads is true if the leads of the resource's team are asked. Otherwise Approvers are.
	TeamLeads bool
	Approvers Members
	Count     int
	First     bool

	Kinds, Actions, Teams, Targets Only
	// When is nil, or a condition over var.*, old.* and cost.*.
	When hcl.Expression
}

// Covers reports whether the block is meant for such a request, whatever its values. teams are those that the request concerns:
// the resource's, and for a transfer also the receiving one.
func (q *Require) Covers(kind, target string, action request.Action, teams ...string) bool {
	return q.Kinds.Allows(kind) && q.Targets.Allows(target) && q.Actions.Allows(string(action)) && slices.ContainsFunc(teams, q.Teams.Allows)
}

// Variables lists the module's variables that the condition reads, through var or old.
func (q *Require) Variables() []string {
	if q.When == nil {
		return nil
	}
	var names []string
	for _, traversal := range q.When.Variables() {
		if root, name := tfmodule.Reference(traversal); root != "cost" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

type requireBlock struct {
	Name      string         `hcl:"name,label"`
	TeamLeads bool           `hcl:"team_leads,optional"`
	Groups    []string       `hcl:"groups,optional"`
	Members   []string       `hcl:"members,optional"`
	Count     *int           `hcl:"count,optional"`
	First     bool           `hcl:"first,optional"`
	Kinds     Only           `hcl:"kinds,optional"`
	Actions   Only           `hcl:"actions,optional"`
	Teams     Only           `hcl:"teams,optional"`
	Targets   Only           `hcl:"targets,optional"`
	When      *hcl.Attribute `hcl:"when,optional"`
}

// maxCount is far more approvals than any request should wait for.
const maxCount = 20

// addRequirements reads an environment's require blocks and its time for reminders. Teams and kinds have to be declared by now.
func (p *parser) addRequirements(block environmentBlock) error {
	e := p.Environment(block.Name)
	if e == nil {
		return nil // Its own fault is reported.
	}
	errs := []error{e.setReminder(block.RemindAfter)}
	for _, written := range block.Requires {
		if err := e.addRequire(written, p.declared); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", label("require", written.Name), err))
		}
	}
	for _, rule := range e.AutoApprovals {
		err := rule.resolveReplaced(block.Requires)
		namesake := func(other *AutoApproval) bool { return other != rule && other.Name == rule.Name }
		if rule.Replaces != nil && slices.ContainsFunc(e.AutoApprovals, namesake) {
			err = errors.New("a rule with replaces needs a name that no other rule of the environment has")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", label("auto_approve", rule.Name), err))
		}
	}
	return errors.Join(errs...)
}

func (e *Environment) addRequire(block requireBlock, d declared) error {
	q := &Require{
		Name: block.Name, TeamLeads: block.TeamLeads, Count: 1, First: block.First,
		Kinds: block.Kinds, Actions: block.Actions, Teams: block.Teams, Targets: block.Targets,
	}
	if block.Count != nil {
		q.Count = *block.Count
	}
	if block.When != nil {
		q.When = block.When.Expr
	}
	if err := q.Approvers.add(block.Groups, block.Members); err != nil {
		return err
	}
	switch {
	case !request.ValidName(q.Name) || q.Name == request.ReviewersRequirement || q.Name == request.ReceiverRequirement:
		return fmt.Errorf("choose another name. %s", request.NameRule)
	case slices.ContainsFunc(e.Requires, func(other *Require) bool { return other.Name == q.Name }):
		return errors.New("it is declared twice")
	case q.TeamLeads != q.Approvers.Empty():
		return errors.New("it needs either team_leads = true, or groups or members; to ask both, write two blocks")
	case q.Count < 1 || q.Count > maxCount:
		return fmt.Errorf("count must be from 1 to %d", maxCount)
	}
	for _, only := range []Only{q.Kinds, q.Actions, q.Teams, q.Targets} {
		if only != nil && len(only) == 0 {
			return errors.New("with an empty list it matches no request; leave the list out to mean all")
		}
	}
	err := errors.Join(d.resolve("kind", q.Kinds), d.resolve("team", q.Teams), e.resolveTargets(q.Targets), q.resolveActions(), q.checkWhen())
	if err != nil {
		return err
	}
	e.Requires = append(e.Requires, q)
	return nil
}

func (e *Environment) resolveTargets(names []string) error {
	for i, name := range names {
		names[i] = request.CleanName(name)
		if e.Target(names[i]) == nil {
			return fmt.Errorf("there is no %s in this environment", label("target", name))
		}
	}
	return nil
}

func (q *Require) resolveActions() error {
	for i, written := range q.Actions {
		q.Actions[i] = request.CleanName(written)
		if !slices.Contains(request.Actions, request.Action(q.Actions[i])) {
			return fmt.Errorf("there is no action %q; the actions are %v", written, request.Actions)
		}
	}
	return nil
}

// costParts are what a condition can read of a request's estimated monthly cost.
var costParts = []string{"before", "after", "change"}

func (q *Require) checkWhen() error {
	if q.When == nil {
		return nil
	}
	unknown := func(traversal hcl.Traversal) bool {
		root, name := tfmodule.Reference(traversal)
		isValue := (root == "var" || root == "old") && name != ""
		return !isValue && (root != "cost" || !slices.Contains(costParts, name))
	}
	if slices.ContainsFunc(q.When.Variables(), unknown) || !tfmodule.Evaluable(q.When) {
		return errors.New("when may use only var.NAME, old.NAME, cost.before, cost.after, cost.change and the functions that Sutler has")
	}
	if len(q.When.Variables()) == 0 {
		return errors.New("when reads no value; write the condition without quotes, as in when = var.gpus > 8")
	}
	return nil
}

// defaultReminder is for a request that waits for people who do not watch the inbox, as reviewers do.
const defaultReminder = 24 * time.Hour

// Reminder returns how long a turn may last before a reminder is sent, or 0 for never. others says whether the request needs
// more than the reviewers.
func (e *Environment) Reminder(others bool) time.Duration {
	switch {
	case e.remindAfter != nil:
		return *e.remindAfter
	case others:
		return defaultReminder
	}
	return 0
}

func (e *Environment) setReminder(text string) error {
	switch request.CleanName(text) {
	case "":
		return nil
	case "never":
		e.remindAfter = new(time.Duration)
		return nil
	}
	after, err := timespan.Parse(text)
	if err != nil {
		return fmt.Errorf("remind_after is %q: %w", text, err)
	}
	e.remindAfter = &after
	return nil
}

// resolveReplaced refuses a rule that names a requirement which the environment does not have.
func (r *AutoApproval) resolveReplaced(requires []requireBlock) error {
	if r.Replaces != nil && len(r.Replaces) == 0 {
		return errors.New("with replaces = [] it approves nothing")
	}
	for i, written := range r.Replaces {
		name := request.CleanName(written)
		if name != request.ReviewersRequirement && !slices.ContainsFunc(requires, func(q requireBlock) bool { return q.Name == name }) {
			return fmt.Errorf("replaces names %q, which is neither %q nor a require block of this environment",
				written, request.ReviewersRequirement)
		}
		r.Replaces[i] = name
	}
	return nil
}
