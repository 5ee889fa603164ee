package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Narrowing holds the filters that requests, resources and endpoints share.
type Narrowing struct {
	Environment string `short:"e" aliases:"env" help:"Only this environment."`
	Kind        string `short:"k" help:"Only this kind."`
}

// query writes the filters, and further pairs of a name and a value, as a URL's query. It leaves out the blank ones.
func (n Narrowing) query(pairs ...string) string {
	return "?" + api.Query(append(pairs, "environment", n.Environment, "kind", n.Kind)...)
}

// List is `sutler list`.
type List struct {
	Words []string `arg:"" optional:"" sep:"none" help:"Words to search for."`

	Narrowing `embed:""`
	Team      string `short:"t" help:"Only this team."`
	Phase     string `short:"p" predictor:"phase" xor:"phase" help:"Only this phase, or open."`
	Mine      bool   `xor:"mine" help:"Only what you asked for."`
	Resources bool   `xor:"phase,mine" help:"List resources instead of requests."`
	Limit     int    `short:"n" default:"50" help:"How many at most."`
	JSON      bool   `help:"Print JSON."`

	Connection `embed:""`
}

// Run lists requests, newest first, or resources.
func (cmd List) Run(ctx context.Context, t Terminal) error {
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	if cmd.Limit < 1 {
		return fail(ExitInvalid, "--limit must be 1 or more")
	}
	pairs := []string{"q", strings.Join(cmd.Words, " "), "team", cmd.Team}
	if cmd.Resources {
		header := []string{"RESOURCE", "SYNC", "HEALTH", "APPLIED", "LAST REQUEST"}
		return list(ctx, c, t, cmd, "/resources"+cmd.query(pairs...), header, func(r api.Listed) []string {
			return []string{r.ID, r.Sync, r.Health, age(r.AppliedAt) + " ago", r.LastRequest}
		})
	}
	pairs = append(pairs, "phase", cmd.Phase, "mine", strconv.FormatBool(cmd.Mine), "limit", strconv.Itoa(min(cmd.Limit, 500)))
	header := []string{"ID", "ACTION", "RESOURCE", "PHASE", "FOR", "ASKED BY"}
	return list(ctx, c, t, cmd, "/requests"+cmd.query(pairs...), header, func(r api.Request) []string {
		return []string{r.ID, r.Action, resourceOf(r), r.Phase, age(r.WaitingSince), r.RequestedBy}
	})
}

func list[T any](ctx context.Context, c client, t Terminal, cmd List, path string, header []string, row func(T) []string) error {
	items, err := fetchAll[T](ctx, c, path, cmd.Limit)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return printJSON(t.Out, items)
	case len(items) == 0:
		_, err := fmt.Fprintln(t.Err, "Nothing matches.")
		return err
	}
	var s sheet
	s.line(header...)
	for _, item := range items {
		s.line(row(item)...)
	}
	return s.print(t.Out)
}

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
		s.heading("To waive its denials")
		s.line("  sutler waive " + d.ID + " --seal " + d.Seal + " --reason REASON")
	}
	return errors.Join(waitErr, s.print(t.Out))
}

// detail connects to the portal, and reads the request that ref names.
func (c Connection) detail(ctx context.Context, t Terminal, ref Ref) (client, api.Detail, error) {
	path, err := ref.path()
	if err != nil {
		return client{}, api.Detail{}, err
	}
	portal, err := c.open(t)
	if err != nil {
		return client{}, api.Detail{}, err
	}
	d, err := fetch[api.Detail](ctx, portal, call{path: path + "/detail"})
	return portal, d, err
}

// Outputs is `sutler outputs`.
type Outputs struct {
	Of string `arg:"" predictor:"resource" name:"resource" help:"ENV/TEAM/KIND/NAME, or a team's name for all that it has."`

	Format    string `short:"f" xor:"format" predictor:"format" placeholder:"FORMAT" help:"json, the default; env; or md."`
	JSON      bool   `xor:"format" help:"The same as --format json."`
	Narrowing `embed:"" group:"For a team"`

	Connection `embed:""`
}

// Run prints the outputs exactly as the API gives them.
func (cmd Outputs) Run(ctx context.Context, t Terminal) error {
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
	if t.OutIsTerminal {
		body = []byte(plain(string(body)))
	}
	_, err = t.Out.Write(body)
	return err
}
