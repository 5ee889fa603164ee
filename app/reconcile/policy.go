package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/policy/isolated"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// Bounds on what a verdict may put in a request.
const (
	maxMessages = 50
	maxMessage  = 500
)

// checkPolicy returns nil where there are no policies. Their own faults are part of the verdict, and no error. In a shared
// root the requester reads only the messages that their own changes give by themselves.
func (j *job) checkPolicy(ctx context.Context, root *platform.Root, planJSON []byte, asked []plan.Change, secrets *plan.Secrets) (*request.Policy, error) {
	set, failure := root.From.Policies()
	if set == nil && failure == nil {
		return nil, nil //nolint:nilnil // Nothing was checked.
	}
	facts, err := j.facts(root)
	if err != nil {
		return nil, err
	}
	var verdict, own policy.Verdict
	if failure == nil {
		verdict, failure = isolated.Check(ctx, set, planJSON, facts)
	}
	if errors.Is(failure, isolated.ErrNotRun) {
		return nil, failure
	}
	if own = verdict; j.r.Slot.Shared() && len(verdict.Denials)+len(verdict.Warnings) > 0 {
		narrow, err := plan.Narrow(planJSON, asked)
		if err != nil {
			return nil, err
		}
		own, err = isolated.Check(ctx, set, narrow, facts) // With no verdict, every message is withheld.
		if errors.Is(err, isolated.ErrNotRun) {
			return nil, err
		}
	}
	if failure != nil {
		return &request.Policy{Failure: j.presentable([]string{failure.Error()}, secrets)[0]}, context.Cause(ctx)
	}
	var withheld []string
	discreet := func(messages, own []string) []string {
		messages = slices.Clone(messages)
		for i, message := range messages {
			if _, isOwn := slices.BinarySearch(own, message); !isOwn {
				mark := fmt.Sprintf("%.8s", j.Keys.Digest("policy messages", message))
				messages[i], withheld = "Message "+mark+" may concern other teams, so only the platform team can read it.", append(withheld, mark+": "+message)
			}
		}
		return j.presentable(messages, secrets)
	}
	found := &request.Policy{Denials: discreet(verdict.Denials, own.Denials), Warnings: discreet(verdict.Warnings, own.Warnings)}
	found.Withheld = j.presentable(withheld, secrets)
	return found, context.Cause(ctx)
}

func (j *job) facts(root *platform.Root) (policy.Facts, error) {
	values, err := j.values()
	if err != nil {
		return policy.Facts{}, err
	}
	r, id := &j.r, j.r.Resource
	facts := policy.Facts{
		Request: policy.RequestFacts{
			ID: string(r.ID), Action: string(r.Action), Kind: id.Kind, Name: id.Name, Reason: r.Reason, Ticket: r.Ticket,
			Requester: r.Asked.By.Email, Reverts: r.Current.Reverts,
		},
		Team:        policy.TeamFacts{Name: id.Team},
		Environment: policy.EnvironmentFacts{Name: id.Environment, Approvals: root.Environment.Rules.Approvals},
	}
	teams := root.From.Catalog.Teams
	if i := slices.IndexFunc(teams, func(team catalog.Team) bool { return team.Name == id.Team }); i >= 0 {
		facts.Team.Groups = teams[i].Groups
	}
	facts.Request.Values, err = ctyjson.SimpleJSONValue{Value: cty.ObjectVal(root.Form.Effective(values))}.MarshalJSON()
	return facts, err
}

// presentable scrubs and shortens messages, which a policy builds from a plan that holds secrets in clear. The last one of a
// list that is cut short digests the rest, so that a waiver does not cover others in their place.
func (j *job) presentable(messages []string, secrets *plan.Secrets) (list []string) {
	for _, message := range messages[:min(len(messages), maxMessages)] {
		message = strings.Join(strings.Fields(strings.ReplaceAll(secrets.Scrub(message), "\x00", "")), " ")
		if short := fmt.Sprintf("%.*s", maxMessage, message); short != message {
			message = short + " […]"
		}
		list = append(list, message)
	}
	if rest := messages[len(list):]; len(rest) > 0 {
		list = append(list, fmt.Sprintf("And %d more (%.8s).", len(rest), j.Keys.Digest("policy messages", rest...)))
	}
	return list
}
