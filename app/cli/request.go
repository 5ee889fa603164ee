package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Request is `sutler request`. It can submit any action, and the commands in change.go are short forms of it.
type Request struct {
	Resource string `arg:"" predictor:"place" help:"The resource's address, ENV/TEAM/KIND/NAME, such as dev/alpha/bucket/datasets."`
	Answers  `embed:""`
	Ending   `embed:""`
	Placing  `embed:""`

	Action      string `default:"create" predictor:"action" help:"One of create, update, sync, import, delete and forget. The default is create."`
	Confirm     string `placeholder:"NAME" help:"To delete or forget a resource, repeat its name here."`
	PromoteFrom string `placeholder:"ENV" predictor:"environment" help:"Start from the values that the resource has in this other environment. No data is copied."`
	RollBackTo  string `placeholder:"REQUEST" help:"With --action update: start from the values of this earlier request. This restores settings, not data."`

	Submitting `embed:""`
}

// Run submits the request.
func (cmd Request) Run(ctx context.Context, t Terminal) error {
	s := api.Submission{
		Action:      cmd.Action,
		Target:      cmd.InTarget,
		ExpiresAt:   cmd.Until,
		Confirm:     cmd.Confirm,
		PromoteFrom: cmd.PromoteFrom,
		RollBackTo:  cmd.RollBackTo,
	}
	return cmd.submit(ctx, t, cmd.Resource, cmd.Answers, s)
}

// Answers are the values of a request.
type Answers struct {
	Fields []string `arg:"" optional:"" sep:"none" predictor:"field" name:"field=value" help:"A value, written as in the form. For a list, repeat the field for each item. sutler catalog KIND lists the fields."`
	Preset string   `placeholder:"NAME" help:"Start from this ready-made set of values. The fields that you give replace the preset's."`
	Values []byte   `type:"filecontent" predictor:"file" placeholder:"FILE" help:"Read the values from a JSON file, instead of FIELD=VALUE. Use - for standard input."`

	SecretAnswers `embed:""`
}

// Ending makes what a request adds temporary.
type Ending struct {
	Until string `placeholder:"END" help:"Make the new resource, or the added amount, temporary. Give an end date such as Friday or 2030-01-31, or a length of time such as 30d."`
}

// Placing chooses where a new resource goes.
type Placing struct {
	InTarget string `name:"target" predictor:"target" placeholder:"NAME" help:"The account, region or cluster for a new resource, where there is a choice. sutler catalog KIND lists the targets."`
}

// Submitting is what every command that submits a request shares.
type Submitting struct {
	Reason string `short:"r" placeholder:"TEXT" help:"Why you need it. The reviewer reads this first. It is required, except with --dry-run and for sutler sync."`
	Ticket string `placeholder:"TEXT" help:"A reference to a ticket in your issue tracker."`
	Key    string `placeholder:"TEXT" help:"An idempotency key. If you run the same command with the same key again, you get the same request and not a second one."`
	DryRun bool   `help:"Only check the request and show what it would do. Nothing is submitted. The exit code is the one that submitting would give."`

	Following  `embed:""`
	Connection `embed:""`
}

// submit completes a submission with its resource, its answers and the shared flags, and submits or previews it.
func (cmd Submitting) submit(ctx context.Context, t Terminal, resource string, answers Answers, s api.Submission) error {
	if cmd.Reason == "" && !cmd.DryRun {
		return fail(ExitInvalid, `Say why you need this with --reason "TEXT". The reviewer reads it first.`)
	}
	id, err := parseResource(resource)
	if err != nil {
		return err
	}
	s.Environment, s.Team, s.Kind, s.Name = id.Environment, id.Team, id.Kind, id.Name
	s.Reason, s.Ticket, s.Preset = cmd.Reason, cmd.Ticket, answers.Preset
	s.Values, s.Typed, err = answers.readWithSecrets(t)
	if err != nil {
		return err
	}
	s.Secrets = answers.secretFields()
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	if cmd.DryRun {
		return cmd.preview(ctx, c, t, s)
	}
	key := cmp.Or(strings.Join(strings.Fields(cmd.Key), " "), rand.Text()) // With a key, the call is safe to repeat.
	r, err := fetchRetrying[api.Request](ctx, c, call{path: "/requests", body: s, key: key}, 2)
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
		return id, fail(ExitInvalid, "Write the resource's address as ENV/TEAM/KIND/NAME, such as dev/alpha/bucket/datasets.")
	}
	return id, nil
}

// Target names a resource that exists.
type Target struct {
	Resource string `arg:"" predictor:"resource" help:"The resource's address, ENV/TEAM/KIND/NAME, or the URL of its page."`
}

// path returns the resource's path in the API.
func (r Target) path() (string, error) {
	id, err := parseResource(r.Resource)
	if err != nil {
		return "", err
	}
	return (&url.URL{Path: "/resources/" + id.String()}).EscapedPath(), nil
}

// read returns either the values of the JSON file, or the texts of the fields.
func (a Answers) read() (values map[string]json.RawMessage, typed map[string]string, err error) {
	switch {
	case a.Values != nil && len(a.Fields) > 0:
		return nil, nil, fail(ExitInvalid, "Give either --values or FIELD=VALUE, not both.")
	case a.Values != nil:
		values, err = readValues(a.Values)
	default:
		typed, err = readFields(a.Fields)
	}
	return values, typed, err
}

func readFields(pairs []string) (map[string]string, error) {
	typed := map[string]string{}
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if !ok || name == "" {
			return nil, fail(ExitInvalid, "Write %q as FIELD=VALUE. Put quotes around a value that has spaces.", pair)
		}
		if earlier, repeated := typed[name]; repeated {
			text = earlier + "\n" + text
		}
		typed[name] = text
	}
	return typed, nil
}
