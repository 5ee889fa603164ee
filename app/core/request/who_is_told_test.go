package request_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

// company has one person for each role. The chief has every role that reaches beyond a team.
var company = []Reader{
	{ID: "author", Owns: true}, {ID: "teammate", Owns: true}, {ID: "one", Reviews: true}, {ID: "two", Reviews: true},
	{ID: "admin", Roles: []string{RoleAdmins}}, {ID: "waiver", Roles: []string{RoleWaivers}},
	{ID: "chief", Reviews: true, Roles: []string{RoleAdmins, RoleWaivers}},
}

// news lists the notices since it was last called, each as its topic and its readers. It leaves out those that nobody reads.
func news(r *Request) string {
	var notices []Notice
	for _, event := range r.NewEvents {
		if event.Topic != "" {
			notices = append(notices, r.Wording().Notice(event))
		}
		if notice := r.Wording().LeaseNotice(event); notice != nil {
			notices = append(notices, *notice)
		}
	}
	r.EventsSaved()
	var lines []string
	for _, n := range notices {
		var readers []string
		for _, reader := range company {
			if n.Concerns(reader) {
				readers = append(readers, reader.ID)
			}
		}
		if len(readers) > 0 {
			lines = append(lines, fmt.Sprint(n.Topic, readers))
		}
	}
	return strings.Join(lines, " ")
}

// stage is something that happens to a request, and who hears of it.
type stage struct {
	do   func(*Request)
	told string
}

func TestPeopleAreToldOfEachStepThatMattersToThemOnce(t *testing.T) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	const callForReview = "review[one two chief]"
	plan := func(rules Rules) stage {
		return stage{func(r *Request) { r.Work().Planned(Plan{Seal: seal, Rules: rules}) }, callForReview}
	}
	approve := func(who string) func(*Request) {
		return func(r *Request) { must(r.Review().Approve(by(who), asReviewer, Consent{Seal: r.Seal().String()})) }
	}
	amend := func(who string) func(*Request) {
		return func(r *Request) { must(r.Rework().Amend(by(who), Draft{Edit: Edit{After: Holding(who)}})) }
	}
	retry := func(who string) func(*Request) { return func(r *Request) { must(r.Rework().Retry(by(who), "")) } }
	waive := func(who string) func(*Request) {
		return func(r *Request) { must(r.Review().Waive(by(who), r.Seal().String(), "Fine")) }
	}
	finalPlan := func(p Plan) func(*Request) { return func(r *Request) { takeLane(r); r.Work().FinalPlanned(p) } }
	judged := func(p Policy) func(*Request) {
		return func(r *Request) { r.Work().Planned(Plan{Seal: seal, Rules: dev, Policy: &p}) }
	}
	endApply := func(end ApplyEnd) func(*Request) {
		return func(r *Request) { r.Work().StartApply(Apply{}); r.Work().ApplyEnded(end, noon) }
	}
	applierPlans := func(code string) func(*Request) {
		return func(r *Request) {
			r.Delegation().ApplierPlanned(Plan{Seal: Seal{Code: code}, Rules: Rules{Approvals: 2}}, "")
		}
	}
	queue := func(r *Request) { r.Work().LaneDenied(false, noon) }
	thaw := func(r *Request) { r.Work().PauseFor(nil, noon) }
	authorizeApply := func(r *Request) { takeLane(r); r.Delegation().AuthorizeApply(noon) }
	silent := func(n int, do func(*Request)) []stage { return slices.Repeat([]stage{{do, ""}}, n) }
	denied, two := judged(Policy{Denials: []string{"Too large"}}), Rules{Approvals: 2}
	fullyApproved := []stage{plan(dev), {approve("one"), ""}}
	const delayed = "delayed[author]"

	for name, stages := range map[string][]stage{
		"applied at once": append(fullyApproved, stage{endApply(ApplyEnd{Result: Succeeded}), ""},
			stage{func(r *Request) { r.Work().Published(nil, noon) }, "done[author]"}),
		"two approvals":  {plan(two), {approve("one"), "approved[author]"}, {approve("two"), ""}},
		"manual apply":   {plan(Rules{Approvals: 1, ManualApply: true}), {approve("one"), "apply[author two chief]"}},
		"a freeze":       append(fullyApproved, stage{freeze, delayed}, stage{freeze, ""}, stage{thaw, ""}),
		"a grace period": append(fullyApproved, stage{giveGrace, delayed}, stage{giveGrace, ""}),
		"the queue": append(fullyApproved, stage{queue, delayed}, stage{queue, ""},
			stage{awaitRepair, delayed}, stage{queue, ""}, stage{awaitRepair, ""}),
		"a repair first":  append(fullyApproved, stage{awaitRepair, delayed}, stage{queue, ""}),
		"a slow merge":    slices.Concat(fullyApproved, silent(3, putMergeOff), []stage{{putMergeOff, delayed}}, silent(3, putMergeOff)),
		"a lasting error": slices.Concat(silent(9, failNextStep), []stage{{failNextStep, "delayed[author admin chief]"}}, silent(3, failNextStep)),
		"another plan":    append(fullyApproved, stage{finalPlan(Plan{Rules: dev}), "review[author one two chief]"}),
		"stricter rules":  append(fullyApproved, stage{finalPlan(Plan{Seal: seal, Rules: two}), "review[author one two chief]"}),
		"edits":           {plan(dev), {amend("author"), ""}, {amend("teammate"), "amended[author]"}, {amend("author"), "amended[teammate]"}},
		"a denial":        {{denied, "failed[author waiver chief]"}, {waive("chief"), "review[author one two]"}},
		"broken policies": {{judged(Policy{Failure: "No rules"}), "failed[author admin chief]"}, {retry("admin"), "retried[author]"}},
		"a failed apply": append(fullyApproved, stage{endApply(ApplyEnd{Result: Errored}), "failed[author one]"},
			stage{func(r *Request) { must(r.Rework().Revert(by("admin"), Content{}, "")) }, "amended[author]"}),
		"an interrupted apply": append(fullyApproved,
			stage{endApply(ApplyEnd{Result: Unseen, MayHoldLock: true}), "failed[author one admin chief]"},
			stage{func(r *Request) { r.Work().Unlocked("", noon) }, "unlocked[author]"}),
		"a pipeline": {
			{entrust, ""}, {applierPlans("first"), callForReview}, {approve("one"), "approved[author]"},
			{applierPlans("first"), ""}, {applierPlans("second"), "review[author one two chief]"},
			{approve("one"), "approved[author]"}, {approve("two"), ""}, {authorizeApply, delayed},
			{func(r *Request) { r.Delegation().RevokeAuthorization(); authorizeApply(r) }, ""},
			{func(r *Request) { r.Delegation().AlertOverdue(noon.Add(2 * time.Hour)) }, "failed[author one two admin chief]"},
		},
		"a merge after the end": {
			{func(r *Request) { must(r.Rework().Cancel(by("author"), "")) }, ""},
			{func(r *Request) { r.Proposal().MergedTooLate(0, MR{Number: 1}, "late", noon) }, "failed[author admin chief]"},
		},
	} {
		r := submitted()
		propose(r)
		for i, stage := range stages {
			stage.do(r)
			if got := news(r); got != stage.told {
				t.Errorf("%s, stage %d: the notices are %q, want %q", name, i, got, stage.told)
			}
		}
	}
}

func TestApprovalsThatAreSeenTogetherOnTheForgeAreToldOnce(t *testing.T) {
	r := submitted()
	propose(r)
	r.Work().Planned(Plan{Seal: seal, Rules: Rules{Approvals: 3}, Posted: noon})
	r.EventsSaved()
	later := noon.Add(time.Minute)
	r.Review().ReviewedOnForge([]ForgeReview{
		{By: Person{ID: "one", Email: "one@example.com"}, Login: "one", At: later, Roles: asReviewer},
		{By: Person{ID: "two", Email: "two@example.com"}, Login: "two", At: later, Roles: asReviewer},
	}, later)
	if got := news(r); got != "approved[author]" || r.Review().MissingApprovals() != 1 {
		t.Errorf("the notices are %q, with %d approvals missing", got, r.Review().MissingApprovals())
	}
}

func TestATeamHearsOnceThatTheEndOfItsLeaseIsStuck(t *testing.T) {
	r := new(New("req-1", Draft{Action: Delete, Source: Source{Expiry: "req-0"}}, Act{By: Sutler}))
	r.HoldFor(Hold{Cause: HoldPlanFailed})
	if err := r.Rework().Retry(by("teammate"), ""); err != nil {
		t.Fatal(err)
	}
	r.EventsSaved()
	r.HoldFor(Hold{Cause: HoldPlanFailed})
	if got, want := news(r), "failed[teammate] lease[author]"; got != want {
		t.Errorf("the notices are %q, want %q", got, want)
	}
}

func TestThePlatformTeamIsNamedAndCalledOnlyWhereNobodyElseCanHelp(t *testing.T) {
	for _, tt := range []struct {
		hold Hold
		want Awaited
	}{
		{Hold{Cause: HoldSetup}, AwaitsPlatformTeam},
		{Hold{Cause: HoldRestored}, AwaitsPlatformTeam},
		{Hold{Cause: HoldPlanFailed, Failure: NotPrepared}, AwaitsPlatformTeam},
		{Hold{Cause: HoldPlanFailed, Failure: NoAccess}, AwaitsPlatformTeam},
		{Hold{Cause: HoldPlanFailed, Failure: NoBackend}, AwaitsPlatformTeam},
		{Hold{Cause: HoldPlanFailed, Failure: BrokenModule}, AwaitsPlatformTeam},
		{Hold{Cause: HoldPlanFailed, Failure: Protected}, AwaitsPlatformTeam},
		{Hold{Cause: HoldPlanFailed}, AwaitsTeam},
		{Hold{Cause: HoldPlanFailed, Failure: Locked}, AwaitsTeam},
		{Hold{Cause: HoldSetup, Failure: NotAllowed}, AwaitsTeam},
		{Hold{Cause: HoldConflict}, AwaitsTeam},
	} {
		r := submitted()
		r.HoldFor(tt.hold)
		named := strings.Contains(r.Wording().WaitingFor(), "the platform team's turn")
		called := strings.Contains(news(r), "admin")
		if theirs := tt.want == AwaitsPlatformTeam; r.Awaits() != tt.want || named != theirs || called != theirs || r.Turn() != TeamsTurn {
			t.Errorf("%+v awaits %s in the turn of %s; named: %v, called: %v", tt.hold, r.Awaits(), r.Turn(), named, called)
		}
	}
}

func TestARequestThatWaitsForADateIsNotSutlersWork(t *testing.T) {
	for _, tt := range []struct {
		change func(*Request)
		want   Awaited
	}{
		{freeze, AwaitsDate}, {giveGrace, AwaitsDate}, {awaitRepair, AwaitsOtherRequest}, {authorize, AwaitsPlatformTeam},
		{needApply, AwaitsReviewers}, {takeLane, AwaitsSutler}, {putMergeOff, AwaitsSutler},
	} {
		r := changes{}.made(t)
		tt.change(r)
		if r.Awaits() != tt.want {
			t.Errorf("it awaits %s, want %s: %s", r.Awaits(), tt.want, r.Wording().WaitingFor())
		}
	}
}
