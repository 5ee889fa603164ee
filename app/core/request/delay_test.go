package request_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/sutler-portal/sutler/app/core/request" //nolint:revive // The tables read as the rules they state.
)

// changes are made in turn to an approved request that has yet to get its lane.
type changes []func(*Request)

func (c changes) made(t *testing.T) *Request {
	t.Helper()
	r := approved(t)
	r.Lane = false
	for _, change := range c {
		change(r)
	}
	return r
}

func failNextStep(r *Request) { r.Work().StepFailed(r.Next(), "", noon) }
func failOldStep(r *Request)  { r.Work().StepFailed(Propose, "", noon) }
func freeze(r *Request) {
	r.Work().PauseFor(&Pause{Until: noon.Add(time.Hour), Freeze: "Year end"}, noon)
}
func giveGrace(r *Request)    { r.Work().PauseFor(&Pause{Until: noon.Add(48 * time.Hour)}, noon) }
func putMergeOff(r *Request)  { r.Proposal().MergeRefused("its checks are running", true, noon) }
func awaitRepair(r *Request)  { r.Work().LaneDenied(true, noon) }
func takeLane(r *Request)     { r.Work().TookLane() }
func hold(r *Request)         { r.HoldFor(Hold{Cause: HoldSetup, At: noon}) }
func entrust(r *Request)      { r.Delegation().SetApplier(&Applier{Deadline: time.Hour}) }
func applyOutside(r *Request) { r.Delegation().ApplierEnded(Apply{}, true, "", by("applier")) }
func beginOutside(r *Request) { r.Delegation().ApplierBegan(Apply{}, false, by("applier")) }
func notMerged(r *Request)    { r.Delegation().NotMerged("its checks are running", noon) }
func needApply(r *Request)    { r.Current.Plan.Rules.ManualApply = true }

func authorize(r *Request) {
	entrust(r)
	r.Delegation().ApplierPlanned(Plan{Seal: seal, Rule: "any"}, "")
	r.Work().TookLane()
	r.Delegation().AuthorizeApply(noon)
}

func TestADelayNamesTheFirstThingThatARequestWaitsFor(t *testing.T) {
	for name, tt := range map[string]struct {
		changes changes
		want    DelayCause
		says    string
	}{
		"the lane":             {nil, ForLane, "waits for its turn"},
		"a repair":             {changes{awaitRepair}, BehindRepair, "has stopped halfway"},
		"a freeze":             {changes{freeze}, InFreeze, "13:00 UTC. The request keeps its approvals, and goes on by itself when the freeze ends. The reason for the freeze: Year end"},
		"a grace period":       {changes{giveGrace}, InGracePeriod, "grace period) ends, on 3 Jan 2030"},
		"a merge":              {changes{putMergeOff}, MergePutOff, "cannot be merged yet, because its checks are running."},
		"a merge of an apply":  {changes{authorize, applyOutside, notMerged}, MergePutOff, "is applied, but the merge request cannot be merged"},
		"the applier's plan":   {changes{entrust}, ForApplier, "pipeline to plan merge request #1"},
		"the applier's apply":  {changes{authorize}, ForApplier, "pipeline to apply merge request #1"},
		"the applier's result": {changes{authorize, beginOutside}, ForApplier, "Waiting for its result"},
		"a step that failed":   {changes{failNextStep, failNextStep}, AfterFailure, "to be applied and will try again by itself (attempt 2)"},

		"a failure before a freeze":          {changes{freeze, failNextStep}, AfterFailure, "(attempt 1)"},
		"a failure before a merge":           {changes{putMergeOff, failNextStep}, AfterFailure, "(attempt 1)"},
		"a failure before an applied merge":  {changes{authorize, applyOutside, notMerged, failNextStep}, AfterFailure, "merge the applied change"},
		"a freeze before a merge":            {changes{putMergeOff, freeze}, InFreeze, "frozen"},
		"a freeze before the applier":        {changes{authorize, freeze}, InFreeze, "frozen"},
		"a grace period before a merge":      {changes{putMergeOff, giveGrace}, InGracePeriod, "grace"},
		"a freeze before a repair":           {changes{awaitRepair, freeze}, InFreeze, "frozen"},
		"a merge before a repair":            {changes{awaitRepair, putMergeOff}, MergePutOff, "merge"},
		"a merge, also with the lane":        {changes{putMergeOff, takeLane}, MergePutOff, "merge"},
		"not the failure of an earlier step": {changes{failOldStep}, ForLane, "turn"},
		"not the failure of a report":        {changes{entrust, failNextStep}, ForApplier, "plan"},
		"not a failure with nothing to do":   {changes{entrust, report, failNextStep}, ForApplier, "plan"},

		"nothing with the lane":             {changes: changes{awaitRepair, takeLane}},
		"nothing on hold":                   {changes: changes{freeze, failNextStep, hold}},
		"nothing before the press on Apply": {changes: changes{needApply}},
		"nothing before the first merge":    {changes: changes{authorize, applyOutside}},
	} {
		t.Run(name, func(t *testing.T) {
			r := tt.changes.made(t)
			got := r.Delay()
			if got.Cause != tt.want || !strings.Contains(got.Sentence, tt.says) || (got.Sentence == "") != (tt.want == 0) {
				t.Errorf("got %+v, want cause %d and %q", got, tt.want, tt.says)
			}
			if tt.want != 0 && r.Wording().WaitingFor() != got.Sentence {
				t.Errorf("the page says %q", r.Wording().WaitingFor())
			}
		})
	}
}

func TestARequestIsDueWhenItsDelayEnds(t *testing.T) {
	const latest = 2 * time.Hour
	for name, tt := range map[string]struct {
		changes changes
		want    time.Duration
	}{
		"a delay with no known end":       {nil, latest},
		"a failure":                       {changes{failNextStep}, time.Second},
		"three failures":                  {changes{failNextStep, failNextStep, failNextStep}, 4 * time.Second},
		"the failure of an earlier step":  {changes{failOldStep}, latest},
		"a failure that has passed":       {changes{failNextStep, func(r *Request) { r.Work().StepSucceeded() }}, latest},
		"a merge that is put off twice":   {changes{putMergeOff, putMergeOff}, 10 * time.Second},
		"the merge of an apply":           {changes{authorize, applyOutside, notMerged}, 2 * time.Second},
		"a pause that ends soon":          {changes{freeze}, time.Hour},
		"a pause that ends late":          {changes{giveGrace}, latest},
		"a failure in a pause":            {changes{freeze, failNextStep}, time.Second},
		"an earlier failure, and a pause": {changes{failOldStep, freeze}, time.Hour},
	} {
		if got := tt.changes.made(t).Work().DueAt(noon.Add(latest)).Sub(noon); got != tt.want {
			t.Errorf("%s: due in %s, want %s", name, got, tt.want)
		}
	}
}
