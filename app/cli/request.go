package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Request is `sutler request`.
type Request struct {
	Resource string   `arg:"" predictor:"place" help:"ENV/TEAM/KIND/NAME"`
	Fields   []string `arg:"" optional:"" sep:"none" predictor:"field" name:"field=value" help:"As typed in the form. Repeat a field for each line of a list."`

	Reason      string `short:"r" required:"" help:"Why you need it. The reviewer reads this first."`
	Action      string `default:"create" predictor:"action" help:"create; update, which changes only the fields given; sync; import; or delete or forget, which need --confirm."`
	Confirm     string `placeholder:"NAME" help:"The resource's name, to delete it or to stop managing it."`
	PromoteFrom string `placeholder:"ENV" help:"Start from the values that it has in that environment. No data is copied."`
	RollBackTo  string `placeholder:"REQUEST" help:"With update: start from that earlier request's values. It restores settings, not data."`
	Preset      string `help:"One of the kind's presets, which the fields then go over."`
	Values      []byte `type:"filecontent" predictor:"file" placeholder:"FILE" help:"A JSON object with the values, instead of FIELD=VALUE. - is standard input."`
	Ticket      string `help:"A reference in your tracker."`
	Until       string `placeholder:"END" help:"Lease what is new or added, until a date such as Friday or 2030-01-31, or for a time such as 30d."`
	Key         string `help:"An idempotency key: running the same command with it again finds the same request."`

	Following  `embed:""`
	Connection `embed:""`
}

// Run submits the request.
func (cmd Request) Run(ctx context.Context, t Terminal) error {
	submission, err := cmd.submission()
	if err != nil {
		return err
	}
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	key := cmp.Or(strings.Join(strings.Fields(cmd.Key), " "), rand.Text()) // With a key, the call is safe to repeat.
	r, err := fetchRetrying[api.Request](ctx, c, call{path: "/requests", body: submission, key: key}, 2)
	if err != nil {
		return err
	}
	return cmd.report(ctx, c, t, r)
}

// parseResource takes a resource's ID, or the URL of its page.
func parseResource(text string) (request.ResourceID, error) {
	if _, path, isURL := strings.Cut(text, "/resources/"); isURL && strings.Contains(text, "://") {
		text = path
	}
	id, err := request.ParseResourceID(text)
	if err != nil {
		return id, fail(ExitInvalid, "name the resource as ENV/TEAM/KIND/NAME, such as dev/alpha/bucket/datasets")
	}
	return id, nil
}

func (cmd Request) submission() (api.Submission, error) {
	id, err := parseResource(cmd.Resource)
	if err != nil {
		return api.Submission{}, err
	}
	if cmd.Values != nil && len(cmd.Fields) > 0 {
		return api.Submission{}, fail(ExitInvalid, "give either --values or FIELD=VALUE, not both")
	}
	s := api.Submission{
		Action: cmd.Action, Environment: id.Environment, Team: id.Team, Kind: id.Kind, Name: id.Name, Reason: cmd.Reason, Ticket: cmd.Ticket,
		ExpiresAt: cmd.Until, Confirm: cmd.Confirm, Preset: cmd.Preset, PromoteFrom: cmd.PromoteFrom, RollBackTo: cmd.RollBackTo,
	}
	if cmd.Values != nil {
		s.Values, err = readValues(cmd.Values)
	} else {
		s.Typed, err = readFields(cmd.Fields)
	}
	return s, err
}

func readFields(pairs []string) (map[string]string, error) {
	typed := map[string]string{}
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if !ok || name == "" {
			return nil, fail(ExitInvalid, "write %q as FIELD=VALUE, with quotes around any spaces", pair)
		}
		if earlier, repeated := typed[name]; repeated {
			text = earlier + "\n" + text
		}
		typed[name] = text
	}
	return typed, nil
}
