package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/policy"
	"github.com/sutler-portal/sutler/app/core/policy/isolated"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Bounds on what a verdict may put in a request.
const (
	maxMessages = 50
	maxMessage  = 500
)

// checkPolicy returns nil where there are no policies. Their own faults are part of the verdict, and no error.
func (a assessor) checkPolicy(ctx context.Context) (*request.Policy, error) {
	set, loadErr := a.root.From.Policies()
	if set == nil && loadErr == nil {
		return nil, nil //nolint:nilnil // Nothing was checked.
	}
	facts, err := a.facts()
	if err != nil {
		return nil, err
	}
	if loadErr != nil {
		return a.noVerdict(loadErr), context.Cause(ctx)
	}
	planJSON, err := a.planForPolicies()
	if err != nil {
		return nil, err
	}
	verdict, err := isolated.Check(ctx, set, planJSON, facts)
	if errors.Is(err, isolated.ErrNotRun) {
		return nil, err
	}
	if err != nil {
		return a.noVerdict(err), context.Cause(ctx)
	}
	own, err := a.ownVerdict(ctx, set, facts, verdict)
	if err != nil {
		return nil, err
	}
	denials, withheldDenials := a.withhold(verdict.Denials, own.Denials)
	warnings, withheldWarnings := a.withhold(verdict.Warnings, own.Warnings)
	return &request.Policy{
		Denials:  a.presentable(denials),
		Warnings: a.presentable(warnings),
		Withheld: a.presentable(slices.Concat(withheldDenials, withheldWarnings)),
	}, context.Cause(ctx)
}

// planForPolicies keeps a team's secrets from the policies.
func (a assessor) planForPolicies() ([]byte, error) {
	if !a.root.Protected {
		return a.in.JSON, nil
	}
	return plan.Mask(a.in.JSON, a.in.Secrets)
}

func (a assessor) noVerdict(cause error) *request.Policy {
	return &request.Policy{Failure: a.presentable([]string{cause.Error()})[0]}
}

// ownVerdict returns the messages that the requester may read. In a root with other resources, those are the ones that their
// own changes give by themselves.
func (a assessor) ownVerdict(ctx context.Context, set *policy.Set, facts policy.Facts, whole policy.Verdict) (policy.Verdict, error) {
	if a.made.Whole() || len(whole.Denials)+len(whole.Warnings) == 0 {
		return whole, nil
	}
	narrow, err := plan.Narrow(a.in.JSON, a.parsed.Changes)
	if err != nil {
		return policy.Verdict{}, err
	}
	own, err := isolated.Check(ctx, set, narrow, facts)
	if errors.Is(err, isolated.ErrNotRun) {
		return policy.Verdict{}, err
	}
	return own, nil // After any other failure it is empty, and every message is withheld.
}

// withhold puts a stand-in in the place of each message that is not among own, which is sorted.
func (a assessor) withhold(messages, own []string) (shown, withheld []string) {
	for _, message := range messages {
		if _, isOwn := slices.BinarySearch(own, message); isOwn {
			shown = append(shown, message)
			continue
		}
		mark := fmt.Sprintf("%.8s", a.Keys.Digest("policy messages", message))
		shown = append(shown, "Message "+mark+" may concern other teams, so only the platform team can read it.")
		withheld = append(withheld, mark+": "+message)
	}
	return shown, withheld
}

// facts are what a policy is told of the request, beside the plan.
func (a assessor) facts() (policy.Facts, error) {
	values, err := a.Values()
	if err != nil {
		return policy.Facts{}, err
	}
	r, id := a.Request, a.Request.Destination()
	facts := policy.Facts{
		Request: policy.RequestFacts{
			ID: string(r.ID), Action: string(r.Action), Kind: id.Kind, Name: id.Name, Reason: r.Reason, Ticket: r.Ticket,
			Requester: r.Asked.By.Email, Reverts: r.Current.Reverts,
		},
		Team:        policy.TeamFacts{Name: id.Team},
		Environment: policy.EnvironmentFacts{Name: id.Environment, Approvals: a.root.Environment.Rules.Approvals},
	}
	facts.Request.Target = a.root.Form.TargetName()
	facts.Request.Capacity = a.root.Form.Amounts(a.root.Environment, values)
	if r.Transfers() {
		facts.Request.FromTeam, facts.Request.ToTeam = r.Resource.Team, id.Team
	}
	teams := a.root.From.Catalog.Teams
	if i := slices.IndexFunc(teams, func(team settings.Team) bool { return team.Name == id.Team }); i >= 0 {
		facts.Team.Groups = teams[i].Groups
	}
	facts.Request.Values, err = ctyjson.SimpleJSONValue{Value: cty.ObjectVal(a.root.Form.Effective(values))}.MarshalJSON()
	return facts, err
}

// presentable scrubs and shortens messages, which a policy builds from a plan that holds secrets in clear. The last one of a
// list that is cut short digests the rest, so that a waiver does not cover others in their place.
func (a assessor) presentable(messages []string) (list []string) {
	for _, message := range messages[:min(len(messages), maxMessages)] {
		message = strings.Join(strings.Fields(strings.ReplaceAll(a.in.Secrets.Scrub(message), "\x00", "")), " ")
		if short := fmt.Sprintf("%.*s", maxMessage, message); short != message {
			message = short + " […]"
		}
		list = append(list, message)
	}
	if rest := messages[len(list):]; len(rest) > 0 {
		list = append(list, fmt.Sprintf("And %d more (%.8s).", len(rest), a.Keys.Digest("policy messages", rest...)))
	}
	return list
}
