package catalog_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
)

// organisation loads a repo whose environment prod has that text. A semicolon stands for a line end.
func organisation(prod string) (*catalog.Catalog, fstest.MapFS, error) {
	settings := `team "alpha" {;leads { members = ["Lead@Example.com"] };};team "beta" {};` +
		`kind "quota" { module = "quota" };kind "dns" { module = "dns" };environment "prod" {;` + prod + `;};`
	files := fstest.MapFS{
		"sutler.hcl":    {Data: []byte(strings.ReplaceAll(settings, ";", "\n"))},
		"quota/main.tf": {Data: []byte("variable \"gpus\" {\ntype = number\ndefault = 1\n}\nvariable \"cpu\" { default = \"500m\" }")},
		"dns/main.tf":   {Data: []byte(`variable "ttl" { default = 60 }`)},
	}
	c, err := catalog.Load(files)
	return c, files, err
}

func demandsOf(t *testing.T, prod string, change request.Change) request.Demands {
	t.Helper()
	c, files, err := organisation(prod)
	if err != nil {
		t.Fatal(err)
	}
	id := change.Resource
	if change.Receiver != "" {
		id.Team = change.Receiver
	}
	form, err := c.Kind(id.Kind).Form(files, id, request.Slot{})
	if err != nil {
		t.Fatal(err)
	}
	return c.Demands(form, change)
}

func changeOf(action request.Action, team, kind, applied, values string) request.Change {
	id := request.ResourceID{Environment: "prod", Team: team, Kind: kind, Name: "a"}
	change := request.Change{Actions: []request.Action{action}, Resource: id, Values: request.Holding(values), Destroys: action.Ends()}
	if !action.Begins() {
		change.Applied, change.InGit = request.Holding(applied), request.Holding(applied)
	}
	return change
}

func TestARequireBlockAsksOnlyForWhatItCovers(t *testing.T) {
	t.Parallel()
	create := func(values string) request.Change { return changeOf(request.Create, "alpha", "quota", "", values) }
	update := func(from, to string) request.Change { return changeOf(request.Update, "alpha", "quota", from, to) }
	dns, deletion := changeOf(request.Create, "alpha", "dns", "", ""), changeOf(request.Delete, "alpha", "quota", "gpus = 9", "gpus = 9")
	toBeta, expiry := changeOf(request.Transfer, "alpha", "quota", "", ""), update("gpus = 9", "gpus = 1")
	toBeta.Receiver, expiry.EndsLease = "beta", true
	handEdited, longer := expiry, update("gpus = 9", "gpus = 9")
	handEdited.InGit, longer.Extends = request.Holding("gpus = 9\ncpu = 4"), &request.Lease{}
	sync := func(inGit string) request.Change { return changeOf(request.Sync, "alpha", "quota", "gpus = 1", inGit) }
	const price = `;};price "quota" {;field = "gpus";monthly = 100`

	for name, tt := range map[string]struct {
		limit  string
		change request.Change
		asked  bool
	}{
		"no limit":                               {``, dns, true},
		"its kind, as typed":                     {`kinds = [" DNS "]`, dns, true},
		"another kind":                           {`kinds = ["dns"]`, create(""), false},
		"its action":                             {`actions = ["Delete"]`, deletion, true},
		"another action":                         {`actions = ["delete"]`, dns, false},
		"another team":                           {`teams = ["beta"]`, dns, false},
		"the receiving team":                     {`teams = ["beta"]`, toBeta, true},
		"over the bound":                         {`when = var.gpus > 8`, create("gpus = 9"), true},
		"at the bound":                           {`when = var.gpus > 8`, create("gpus = 8"), false},
		"a default":                              {`when = var.gpus > 0`, create(""), true},
		"the last values of what is deleted":     {`when = var.gpus > 8`, deletion, true},
		"a rise":                                 {`when = var.gpus > old.gpus`, update("gpus = 2", "gpus = 3"), true},
		"a fall":                                 {`when = var.gpus > old.gpus`, update("gpus = 3", "gpus = 2"), false},
		"a rise from nothing to the default":     {`when = var.gpus > old.gpus`, create(""), true},
		"a new one with none":                    {`when = var.gpus > old.gpus`, create("gpus = 0"), false},
		"a variable of another kind":             {`when = var.gpus > 8`, dns, false},
		"either of two kinds' variables":         {`when = var.gpus > 8 || var.ttl < 100`, dns, true},
		"neither of two kinds' variables":        {`when = var.gpus > 8 || var.ttl < 10`, dns, false},
		"a variable that no kind has":            {`when = var.gpu > 8`, create("gpus = 1"), true},
		"a condition that fails":                 {`when = var.cpu > 8`, create(""), true},
		"a rise in cost":                         {`when = cost.change > 150` + price, update("gpus = 1", "gpus = 3"), true},
		"a small rise in cost":                   {`when = cost.change > 150` + price, update("gpus = 1", "gpus = 2"), false},
		"the cost of a deletion":                 {`when = cost.after > cost.before` + price, deletion, false},
		"the cost of a kind without prices":      {`when = cost.change > 0` + price, dns, false},
		"a fault beside another kind's variable": {`when = var.cpu > 8 || var.ttl < 100`, create(""), true},
		"a sync of other values":                 {`actions = ["update"]`, sync("gpus = 2"), true},
		"a sync of the same values":              {`actions = ["update"]`, sync("gpus = 1 # One."), false},
		"an extension of a rise":                 {`when = var.gpus > old.gpus`, longer, true},
		"a lease's end with an edit by hand":     {``, handEdited, true},
		"the end of a lease":                     {``, expiry, false},
	} {
		d := demandsOf(t, `require "x" {;groups = ["g"];`+tt.limit+`;}`, tt.change)
		if asked := slices.ContainsFunc(d.Others, func(q request.Requirement) bool { return q.Name == "x" }); asked != tt.asked {
			t.Errorf("%s: asked is %t, want %t", name, asked, tt.asked)
		}
	}
}

func TestATransferAsksTheReceivingTeamAndNoLeadsOfATeamThatIsGone(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ from, to, want string }{
		{"alpha", "beta", "the leads of team alpha; the members of team beta"},
		{"gone", "alpha", "the leads of team alpha"},
	} {
		change := changeOf(request.Transfer, tt.from, "quota", "", "")
		change.Receiver = tt.to
		var who []string
		for _, q := range demandsOf(t, `require "lead" { team_leads = true }`, change).Others {
			who = append(who, q.Who)
		}
		if got := strings.Join(who, "; "); got != tt.want {
			t.Errorf("from %s to %s asks %s, want %s", tt.from, tt.to, got, tt.want)
		}
	}
}

func TestNobodyIsRemindedUntilThereIsARequirementOrATimeIsSet(t *testing.T) {
	t.Parallel()
	const lead = `require "lead" { team_leads = true };`
	for prod, want := range map[string]time.Duration{
		``: 0, lead: 24 * time.Hour, `remind_after = "4 Hours"`: 4 * time.Hour, lead + `remind_after = " Never "`: 0,
	} {
		if got := demandsOf(t, prod, changeOf(request.Create, "alpha", "dns", "", "")).RemindAfter; got != want {
			t.Errorf("%q reminds after %s, want %s", prod, got, want)
		}
	}
}

func TestARequireBlockThatCannotMeanWhatItSaysIsRefused(t *testing.T) {
	t.Parallel()
	const lead = `require "x" {;team_leads = true;`
	for prod, want := range map[string]string{
		`require "x" {}`:                            "either team_leads",
		lead + `groups = ["g"];}`:                   "either team_leads",
		`require "approvals" { team_leads = true }`: "another name",
		lead + `};` + lead + `}`:                    "declared twice",
		lead + `count = 0;}`:                        "count must be",
		lead + `kinds = ["dsn"];}`:                  `no kind "dsn"`,
		lead + `teams = ["gamma"];}`:                `no team "gamma"`,
		lead + `targets = ["eu"];}`:                 `no target "eu"`,
		lead + `actions = ["destroy"];}`:            `no action "destroy"`,
		lead + `kinds = [];}`:                       "matches no request",
		lead + `when = "var.gpus > 8";}`:            "without quotes",
		lead + `when = gpus > 8;}`:                  "may use only",
		lead + `when = cost.monthly > 8;}`:          "may use only",
		`remind_after = "soon"`:                     "remind_after",

		lead + `};auto_approve "r" {;kind = "dns";replaces = ["y"];}`: `replaces names "y"`,
	} {
		if _, _, err := organisation(prod); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", prod, err, want)
		}
	}
}
