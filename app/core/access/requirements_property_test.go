package access_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

var (
	staff  = []string{"p1", "p2", "p3", "p4", "p5"}
	groups = []string{"alpha", "alpha-leads", "platform", "network", "finance"}
	quota  = request.ResourceID{Environment: "prod", Team: "alpha", Kind: "quota", Name: "one"}
)

// block is a require block of the company. A group of "alpha-leads" is written as team_leads.
type block struct {
	name, group string
	count       int
	first       bool
	// overGPUs is the condition var.gpus > overGPUs, or none if it is below 0.
	overGPUs int
}

// company runs one request on the real settings, rights and transitions. It also keeps its own record of who has said yes to
// what, from which it judges the result without asking the request.
type company struct {
	t         *rapid.T
	approvals int
	blocks    []block
	// replaces is what the rule for small quotas replaces. There is no rule if it is nil.
	replaces []string
	member   map[string][]string

	catalog *catalog.Catalog
	form    *catalog.Form
	r       request.Request
	plans   int

	gpus    int
	authors map[string]bool
	// agreed are those whose approval of the current plan was taken.
	agreed map[string]bool
}

const smallQuota = 2

func (c *company) readSettings() {
	var b strings.Builder
	b.WriteString("reviewers { groups = [\"platform\"] }\nkind \"quota\" { module = \"m\" }\n")
	b.WriteString("team \"alpha\" {\ngroups = [\"alpha\"]\nleads { groups = [\"alpha-leads\"] }\n}\n")
	fmt.Fprintf(&b, "environment \"prod\" {\napprovals = %d\n", c.approvals)
	for _, q := range c.blocks {
		who := fmt.Sprintf("groups = [%q]", q.group)
		if q.group == "alpha-leads" {
			who = "team_leads = true"
		}
		fmt.Fprintf(&b, "require %q {\n%s\ncount = %d\nfirst = %t\n", q.name, who, q.count, q.first)
		if q.overGPUs >= 0 {
			fmt.Fprintf(&b, "when = var.gpus > %d\n", q.overGPUs)
		}
		b.WriteString("}\n")
	}
	b.WriteString("}\n")
	files := fstest.MapFS{"sutler.hcl": {Data: []byte(b.String())}, "m/main.tf": {Data: []byte(`variable "gpus" { type = number }`)}}
	var err error
	c.catalog, err = catalog.Load(files)
	if err != nil {
		c.t.Fatal(err)
	}
	c.form, err = c.catalog.Kind("quota").Form(files, quota, request.Slot{})
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *company) actor(id string) access.Actor {
	a, _ := access.Resolve(access.User{Person: request.Person{ID: id, Name: id}, Groups: c.member[id]}, c.catalog)
	return a
}

func (c *company) draft(gpus int) request.Draft {
	d := request.Draft{Action: request.Create, Resource: quota, Edit: request.Edit{After: request.Holding(fmt.Sprint("gpus = ", gpus))}}
	d.Demands = c.catalog.Demands(c.form, d.Change())
	return d
}

func (c *company) ruled() bool { return c.replaces != nil && c.gpus <= smallQuota }

func (c *company) plan() request.Plan {
	p := request.Plan{
		Seal:  request.Seal{Edit: fmt.Sprint(c.gpus), Code: "c", Changes: fmt.Sprint(c.plans)},
		Rules: request.Rules{Approvals: c.approvals}, Demands: c.catalog.Demands(c.form, c.r.Change()),
	}
	if c.ruled() {
		p.Rule, p.RuleReplaces = "small", c.replaces
	}
	return p
}

func (c *company) recheck() {
	now := request.Recheck{Revision: c.r.Current.Number, Demands: new(c.catalog.Demands(c.form, c.r.Change())), Roles: map[string][]string{}}
	for _, id := range c.r.Review().Approvers() {
		now.Roles[id] = c.actor(id).RolesOn(quota)
	}
	c.r.Review().Rechecked(now, time.Time{})
}

// work does the worker's next step, and reports whether there was one.
func (c *company) work() bool {
	r := &c.r
	switch r.Next() {
	case request.Propose:
		r.Proposal().WillPush("head")
		r.Proposal().Proposed(request.MR{Number: 1}, "head", time.Time{})
	case request.MakePlan:
		r.Work().Planned(c.plan())
	case request.TakeLane:
		r.Lane = true
	case request.Land:
		c.land()
	default:
		return false
	}
	return true
}

// land makes the final plan, or starts the apply of one that is cleared. Each begins with a look at the approvers' roles.
func (c *company) land() {
	c.recheck()
	switch {
	case c.r.Next() != request.Land:
	case !c.r.Current.Cleared:
		c.r.Work().FinalPlanned(c.plan())
	case !c.canMeet(c.agreed, c.r.Current.ApprovedByRule(), false):
		c.t.Fatalf("it lands on the word of %v, whose groups are %v, with %d GPUs", slices.Sorted(maps.Keys(c.agreed)), c.member, c.gpus)
	default:
		c.r.Work().StartApply(request.Apply{})
		c.r.Work().SetApplyResult(request.Succeeded, "", time.Time{})
	}
}

// canMeet tries every way to give each needed approval to another of these people, none of them an author.
func (c *company) canMeet(people map[string]bool, byRule, onlyFirst bool) bool {
	var seats []string
	for _, q := range append([]block{{name: "approvals", group: "platform", count: c.approvals, overGPUs: -1}}, c.blocks...) {
		replaced := byRule && c.ruled() && slices.Contains(c.replaces, q.name)
		if c.gpus > q.overGPUs && !replaced && (q.first || !onlyFirst) {
			seats = append(seats, slices.Repeat([]string{q.group}, q.count)...)
		}
	}
	var fill func(seats, seated []string) bool
	fill = func(seats, seated []string) bool {
		return len(seats) == 0 || slices.ContainsFunc(staff, func(id string) bool {
			eligible := people[id] && !c.authors[id] && !slices.Contains(seated, id) && slices.Contains(c.member[id], seats[0])
			return eligible && fill(seats[1:], append(slices.Clip(seated), id))
		})
	}
	return fill(seats, nil)
}

func (c *company) approve(id string) bool {
	a, review := c.actor(id), c.r.Review()
	if !a.CanOn(access.Decide, &c.r) {
		return false
	}
	if review.Approve(request.Act{By: a.Person}, a.RolesOn(quota), request.Consent{Seal: c.r.Seal().String()}) != nil {
		return false
	}
	c.agreed[id] = true
	return true
}

func (c *company) amend(id string, gpus int) {
	a := c.actor(id)
	if a.Can(access.Ask, quota) && c.r.Rework().Amend(request.Act{By: a.Person}, c.draft(gpus)) == nil {
		c.gpus, c.authors[id], c.agreed = gpus, true, map[string]bool{}
	}
}

func drawBlocks(t *rapid.T) []block {
	var blocks []block
	for i := range rapid.IntRange(0, 3).Draw(t, "blocks") {
		blocks = append(blocks, block{
			name:     fmt.Sprint("b", i),
			group:    rapid.SampledFrom([]string{"alpha-leads", "network", "finance"}).Draw(t, "group"),
			count:    rapid.SampledFrom([]int{1, 1, 1, 2}).Draw(t, "count"),
			first:    rapid.Bool().Draw(t, "first"),
			overGPUs: rapid.SampledFrom([]int{-1, -1, 8}).Draw(t, "over"),
		})
	}
	return blocks
}

func drawGroups(t *rapid.T) []string {
	return slices.DeleteFunc(slices.Clone(groups), func(string) bool { return rapid.IntRange(0, 2).Draw(t, "is in it") == 2 })
}

func newCompany(t *rapid.T) *company {
	c := &company{
		t: t, approvals: rapid.IntRange(1, 2).Draw(t, "approvals"), blocks: drawBlocks(t), member: map[string][]string{},
		replaces: rapid.SampledFrom([][]string{nil, {"approvals"}, {"b0"}, {"approvals", "b1"}}).Draw(t, "replaces"),
		gpus:     rapid.SampledFrom([]int{1, 4, 16}).Draw(t, "gpus"), authors: map[string]bool{staff[0]: true}, agreed: map[string]bool{},
	}
	for _, id := range staff {
		c.member[id] = drawGroups(t)
	}
	c.readSettings()
	c.r = request.New("req-1", c.draft(c.gpus), request.Act{By: request.Person{ID: staff[0]}})
	return c
}

func (c *company) act(t *rapid.T) {
	id := rapid.SampledFrom(staff).Draw(t, "person")
	switch rapid.IntRange(0, 15).Draw(t, "event") {
	case 0, 1, 2, 3, 4, 5:
		c.approve(id)
	case 6, 7, 8, 9:
		c.work()
	case 10, 11:
		c.member[id] = drawGroups(t)
	case 12:
		c.amend(id, rapid.SampledFrom([]int{1, 4, 16}).Draw(t, "gpus"))
	case 13:
		c.blocks = drawBlocks(t)
		c.readSettings()
	case 14:
		if !c.r.Current.Cleared {
			c.recheck()
		}
	case 15:
		if c.r.Next() == request.Land && !c.r.Current.Cleared { // The final plan is another one.
			c.plans++
			c.agreed = map[string]bool{}
			c.r.Work().FinalPlanned(c.plan())
		}
	}
}

// finish has everyone approve as soon as they can, in that order, until nothing more happens.
func (c *company) finish(order []string) {
	for {
		c.recheck()
		if !c.work() && !slices.ContainsFunc(order, c.approve) {
			return
		}
	}
}

func TestNoOrderOfApprovalsAmendmentsAndRoleChangesLandsARequestWithARequirementUnmet(t *testing.T) {
	cases, landed := 0, 0
	proptest.Check(t, func(t *rapid.T) {
		c := newCompany(t)
		for range rapid.IntRange(0, 60).Draw(t, "events") {
			c.act(t)
		}
		c.finish(rapid.Permutation(staff).Draw(t, "order"))

		everyone := map[string]bool{"p1": true, "p2": true, "p3": true, "p4": true, "p5": true}
		cases++
		if c.r.Current.Apply != nil {
			landed++
		} else if c.canMeet(everyone, c.r.Current.ApprovedByRule(), false) {
			t.Fatalf("the company has the people for it, and the request is stuck: %s", c.r.Wording().WaitingFor())
		}
	})
	if landed*4 < cases {
		t.Errorf("only %d of %d requests landed, so the property says little", landed, cases)
	}
}

func TestNobodyElseApprovesUntilTheRequirementsThatComeFirstAreMet(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		c := newCompany(t)
		for c.work() {
		}
		for _, id := range rapid.SliceOfN(rapid.SampledFrom(staff), 0, 12).Draw(t, "order") {
			firstWereMet := c.canMeet(c.agreed, c.r.Current.ApprovedByRule(), true)
			isFirst := func(q block) bool { return q.first && c.gpus > q.overGPUs && slices.Contains(c.member[id], q.group) }
			if c.approve(id) && !firstWereMet && !slices.ContainsFunc(c.blocks, isFirst) {
				t.Fatalf("%s, who is in %v, approved before their turn", id, c.member[id])
			}
		}
	})
}
