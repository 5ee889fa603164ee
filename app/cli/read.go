package cli

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Narrowing holds the filters that requests, resources and endpoints share.
type Narrowing struct {
	Environment string `short:"e" aliases:"env" predictor:"environment" help:"Only this environment."`
	InTarget    string `name:"target" predictor:"target" placeholder:"NAME" help:"Only this account, region or cluster."`
	Kind        string `short:"k" predictor:"kind" help:"Only this type of resource, such as bucket."`
}

// query writes the filters, and further pairs of a name and a value, as a URL's query. It leaves out the blank ones.
func (n Narrowing) query(pairs ...string) string {
	return "?" + api.Query(append(pairs, "environment", n.Environment, "target", n.InTarget, "kind", n.Kind)...)
}

// List is `sutler list`.
type List struct {
	Words []string `arg:"" optional:"" sep:"none" help:"Words to search for."`

	Narrowing `embed:""`
	Team      string `short:"t" help:"Only this team."`
	Phase     string `short:"p" predictor:"phase" xor:"phase" help:"Only the requests in this phase, such as in_review. open means all that are not closed."`
	Mine      bool   `xor:"mine" help:"Only the requests that you made."`
	Resources bool   `xor:"phase,mine" help:"List resources instead of requests."`

	Listing `embed:""`
}

// Run lists requests, newest first, or resources.
func (cmd List) Run(ctx context.Context, t Terminal) error {
	pairs := []string{"q", strings.Join(cmd.Words, " "), "team", cmd.Team}
	if cmd.Resources {
		return resourceTable.list(ctx, t, cmd.Listing, "/resources"+cmd.query(pairs...))
	}
	pairs = append(pairs, "phase", cmd.Phase, "mine", strconv.FormatBool(cmd.Mine), "limit", strconv.Itoa(min(cmd.Limit, 500)))
	return requestTable.list(ctx, t, cmd.Listing, "/requests"+cmd.query(pairs...))
}

// These two tables have the API's own values, since scripts cut them into columns.
var (
	requestTable = table[api.Request]{
		header: "ID,ACTION,RESOURCE,PHASE,FOR,ASKED BY",
		row: func(r api.Request) []string {
			return []string{r.ID, r.Action, resourceOf(r), r.Phase, age(r.WaitingSince), r.RequestedBy}
		},
		empty: "No request matches.",
	}
	resourceTable = table[api.Listed]{
		header: "RESOURCE,SYNC,HEALTH,APPLIED,LAST REQUEST",
		row: func(r api.Listed) []string {
			return []string{r.ID, r.Sync, r.Health, age(r.AppliedAt) + " ago", r.LastRequest}
		},
		empty: "No resource matches.",
	}
)

// Show is `sutler show`.
type Show struct {
	Ref        `embed:""`
	Following  `embed:""`
	Connection `embed:""`
}

// Run prints a request with its values, plan and timeline.
func (cmd Show) Run(ctx context.Context, t Terminal) error {
	c, d, err := cmd.detail(ctx, t, cmd.Ref)
	if err != nil {
		return err
	}
	var waitErr error
	if cmd.waits() {
		_, waitErr = cmd.wait(ctx, c, t, d.Request)
		_, d, err = cmd.detail(ctx, t, cmd.Ref)
		if err != nil {
			return errors.Join(waitErr, err)
		}
	}
	if cmd.JSON {
		return errors.Join(waitErr, printJSON(t.Out, d))
	}
	var s sheet
	s.detail(d)
	for verb, can := range consents(d) {
		if can {
			s.heading("To " + verb + " this plan")
			s.line("  sutler " + verb + " " + d.ID + " --seal " + d.Seal)
		}
	}
	if d.CanWaive {
		s.heading("To allow this plan although a policy denies it")
		s.line("  sutler waive " + d.ID + " --seal " + d.Seal + " --reason REASON")
	}
	return errors.Join(waitErr, s.print(t.Out))
}

// detail connects to the portal, and reads the request that ref names.
func (c Connection) detail(ctx context.Context, t Terminal, ref Ref) (client, api.Detail, error) {
	portal, path, err := c.openAt(t, ref)
	if err != nil {
		return client{}, api.Detail{}, err
	}
	d, err := fetch[api.Detail](ctx, portal, call{path: path + "/detail"})
	return portal, d, err
}

// Outputs is `sutler outputs`.
type Outputs struct {
	Of     string `arg:"" predictor:"resource" name:"resource" help:"A resource's address, ENV/TEAM/KIND/NAME. Or give a team's name, for the outputs of all its resources."`
	Secret string `arg:"" optional:"" help:"With --reveal: print only the value of this secret output."`
	Reveal bool   `help:"Also print the resource's secret outputs. Only its team can, and the audit log records it."`

	Format    string `short:"f" xor:"format" predictor:"format" placeholder:"FORMAT" help:"One of json, env and md. The default is json."`
	JSON      bool   `xor:"format" help:"The same as --format json."`
	Narrowing `embed:"" group:"For a team"`

	Connection `embed:""`
}

// Run prints the outputs exactly as the API gives them.
func (cmd Outputs) Run(ctx context.Context, t Terminal) error {
	if cmd.Reveal {
		return cmd.reveal(ctx, t)
	}
	if cmd.Secret != "" {
		return fail(ExitInvalid, "Add --reveal to print a secret output.")
	}
	path := "/teams/" + request.CleanName(cmd.Of) + "/endpoints"
	if !request.ValidName(request.CleanName(cmd.Of)) {
		id, err := parseResource(cmd.Of)
		if err != nil {
			return err
		}
		path = (&url.URL{Path: "/resources/" + id.String() + "/outputs"}).EscapedPath()
	}
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	body, _, err := c.do(ctx, call{path: path + cmd.query("format", cmd.Format)})
	if err != nil {
		return err
	}
	return t.write(body)
}
