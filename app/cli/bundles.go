package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Bundles is `sutler bundles`.
type Bundles struct {
	Catalog BundleCatalog `cmd:"" help:"List the bundles that you can request, with their parts."`
	List    ListBundles   `cmd:"" help:"List the requests for bundles."`
	Show    ShowBundle    `cmd:"" help:"Show a request for a bundle, with the plan of each part."`
	Outputs BundleOutputs `cmd:"" help:"Print the outputs of all parts."`
	Request RequestBundle `cmd:"" help:"Request all parts of a bundle at once."`
	Promote PromoteBundle `cmd:"" help:"Copy the settings of all parts to the next environment."`
	Extend  ExtendBundle  `cmd:"" help:"Move the end date of a temporary bundle."`
	Delete  DeleteBundle  `cmd:"" help:"Delete all parts, with any data in them."`
	Cancel  CancelBundle  `cmd:"" help:"Cancel all parts that are not done."`
	Retry   RetryBundle   `cmd:"" help:"Try again after a part has stopped."`
	Undo    UndoBundle    `cmd:"" help:"Give up a request that cannot be finished, and take back what it has applied."`
	Approve ApproveBundle `cmd:"" help:"Approve the plans of all parts."`
	Apply   ApplyBundle   `cmd:"" help:"Start the applies, if the environment needs that step."`
	Reject  RejectBundle  `cmd:"" help:"Reject all parts that are not done."`
}

// BundleRef names a request for a bundle.
type BundleRef struct {
	Bundle string `arg:"" name:"id" help:"The ID of a request for a bundle, or the URL of its page."`
}

func (r BundleRef) path() (string, error) {
	text, _, _ := strings.Cut(strings.ReplaceAll(request.CleanName(r.Bundle), "#", "?"), "?")
	if id := path.Base(text); strings.HasPrefix(id, "bun-") && request.ValidName(id) {
		return "/bundles/" + id, nil
	}
	return "", fail(ExitInvalid, "%q is not the ID of a request for a bundle. "+
		"An ID looks like bun-4kq7xw2mzt, and `sutler bundles list` shows them.", r.Bundle)
}

// BundleCatalog is `sutler bundles catalog`.
type BundleCatalog struct {
	Output     `embed:""`
	Connection `embed:""`
}

// Run lists the bundles on offer.
func (cmd BundleCatalog) Run(ctx context.Context, t Terminal) error {
	list, err := ask[[]api.BundleOnOffer](ctx, t, cmd.Connection, call{path: "/catalog/bundles"})
	if err != nil {
		return err
	}
	return cmd.show(t, list, func(s *sheet) {
		if len(list) == 0 {
			s.line("The platform team offers no bundles to your teams.")
		}
		for _, b := range list {
			s.line(b.Name + ": " + b.Label + ". " + b.Description)
			s.note("Where", strings.Join(b.Places, ", "))
			for _, part := range b.Parts {
				text := part.Label + ". `sutler catalog " + part.Kind + "` lists its fields."
				if len(part.Set) > 0 {
					text += " The bundle sets " + strings.Join(part.Set, ", ") + "."
				}
				s.note("Part "+part.Name, text)
			}
		}
	})
}

// ListBundles is `sutler bundles list`.
type ListBundles struct {
	Listing `embed:""`
}

// Run lists the requests for bundles.
func (cmd ListBundles) Run(ctx context.Context, t Terminal) error {
	row := func(b api.Bundle) []string { return []string{b.ID, inWords(b.Phase), age(b.CreatedAt), b.Title} }
	bundles := table[api.Bundle]{header: "ID,STATUS,AGE,TITLE", row: row, empty: "There are no requests for bundles."}
	return bundles.list(ctx, t, cmd.Listing, "/bundles")
}

// ShowBundle is `sutler bundles show`.
type ShowBundle struct {
	BundleRef  `embed:""`
	Following  `embed:""`
	Connection `embed:""`
}

// Run prints a request for a bundle.
func (cmd ShowBundle) Run(ctx context.Context, t Terminal) error {
	c, at, err := cmd.openAt(t, cmd.BundleRef)
	if err != nil {
		return err
	}
	b, err := fetch[api.Bundle](ctx, c, call{path: at})
	if err != nil {
		return err
	}
	if cmd.waits() || cmd.JSON {
		return cmd.reportBundle(ctx, c, t, b)
	}
	review, err := readBundleReview(ctx, c, b)
	if err != nil {
		return err
	}
	var s sheet
	s.bundleReview(review)
	if verb := review.consent(); verb != "" {
		s.heading("To " + verb + " exactly these plans: sutler bundles " + verb + " " + b.ID + " --seal " + b.Seal + review.confirmFlag())
	}
	return s.print(t.Out)
}

// BundleOutputs is `sutler bundles outputs`.
type BundleOutputs struct {
	BundleRef  `embed:""`
	Output     `embed:""`
	Connection `embed:""`
}

// Run prints the outputs of a bundle's parts.
func (cmd BundleOutputs) Run(ctx context.Context, t Terminal) error {
	c, at, err := cmd.openAt(t, cmd.BundleRef)
	if err != nil {
		return err
	}
	outputs, err := fetch[map[string]map[string]json.RawMessage](ctx, c, call{path: at + "/outputs"})
	if err != nil {
		return err
	}
	return cmd.show(t, outputs, func(s *sheet) {
		if len(outputs) == 0 {
			s.line("No part of this bundle exists.")
		}
		for _, part := range slices.Sorted(maps.Keys(outputs)) {
			for _, name := range slices.Sorted(maps.Keys(outputs[part])) {
				s.line(part+"."+name, request.Output{Value: outputs[part][name]}.Text())
			}
		}
	})
}

// BundleAnswers is what a new bundle and a promotion share.
type BundleAnswers struct {
	Fields  []string          `arg:"" optional:"" sep:"none" name:"part.field=value" help:"A value of one part, written as in the form."`
	Values  []byte            `type:"filecontent" predictor:"file" placeholder:"FILE" help:"Read the values from a JSON file, with an object for each part. Use - for standard input."`
	Targets map[string]string `name:"part-target" placeholder:"PART=NAME" help:"The target of one part, if it differs from --target."`
	Reason  string            `short:"r" required:"" placeholder:"TEXT" help:"Why you need it. The reviewer reads this first."`
	Ticket  string            `placeholder:"TEXT" help:"A reference to a ticket in your issue tracker."`
	Key     string            `placeholder:"TEXT" help:"An idempotency key. If you run the same command with the same key again, you get the same request and not a second one."`

	SecretAnswers `embed:""`
	Ending        `embed:""`
	Placing       `embed:""`
	Following     `embed:""`
	Connection    `embed:""`
}

func (cmd BundleAnswers) terms(t Terminal) (api.BundleTerms, error) {
	terms := api.BundleTerms{Target: cmd.InTarget, Targets: cmd.Targets, Reason: cmd.Reason, Ticket: cmd.Ticket, ExpiresAt: cmd.Until}
	// A secret is named PART.FIELD too.
	values, typed, err := Answers{Fields: cmd.Fields, Values: cmd.Values, SecretAnswers: cmd.SecretAnswers}.readWithSecrets(t)
	if err != nil {
		return terms, err
	}
	terms.Values, terms.Typed = map[string]map[string]json.RawMessage{}, map[string]map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) { // A part comes before its secrets.
		part, secret, isSecret := strings.Cut(key, ".")
		if isSecret {
			setIn(terms.Values, part, secret, values[key])
			continue
		}
		terms.Values[part], err = decodeValues(values[key])
		if err != nil {
			return terms, fail(ExitInvalid, `--values must hold an object for each part, such as {"data": {"lifecycle_days": 90}}.`)
		}
	}
	terms.Secrets = map[string][]string{}
	for _, key := range cmd.secretFields() {
		part, field, ok := strings.Cut(key, ".")
		if !ok {
			return terms, fail(ExitInvalid, "Name a secret's field as PART.FIELD. `sutler bundles catalog` lists the parts.")
		}
		terms.Secrets[part] = append(terms.Secrets[part], field)
	}
	for key, text := range typed {
		part, field, ok := strings.Cut(key, ".")
		if !ok {
			return terms, fail(ExitInvalid, "Write %q as PART.FIELD=VALUE. `sutler bundles catalog` lists the parts.", key)
		}
		setIn(terms.Typed, part, field, text)
	}
	return terms, nil
}

func setIn[T any](byPart map[string]map[string]T, part, field string, value T) {
	if byPart[part] == nil {
		byPart[part] = map[string]T{}
	}
	byPart[part][field] = value
}

func (cmd BundleAnswers) send(ctx context.Context, t Terminal, at string, body any) error {
	c, err := cmd.open(t)
	if err != nil {
		return err
	}
	key := cmp.Or(strings.Join(strings.Fields(cmd.Key), " "), rand.Text()) // With a key, the call is safe to repeat.
	b, err := fetchRetrying[api.Bundle](ctx, c, call{path: at, body: body, key: key}, 2)
	if err != nil {
		return err
	}
	return cmd.reportBundle(ctx, c, t, b)
}

// RequestBundle is `sutler bundles request`.
type RequestBundle struct {
	Address       string `arg:"" help:"The bundle's address, ENV/TEAM/BUNDLE/NAME, such as dev/alpha/ml-project/churn."`
	BundleAnswers `embed:""`
}

// Run submits the request.
func (cmd RequestBundle) Run(ctx context.Context, t Terminal) error {
	id, err := request.ParseResourceID(cmd.Address)
	if err != nil {
		return fail(ExitInvalid, "Write the bundle's address as ENV/TEAM/BUNDLE/NAME, such as dev/alpha/ml-project/churn.")
	}
	terms, err := cmd.terms(t)
	if err != nil {
		return err
	}
	body := api.BundleSubmission{Bundle: id.Kind, Environment: id.Environment, Team: id.Team, Name: id.Name, BundleTerms: terms}
	return cmd.send(ctx, t, "/bundles", body)
}

// PromoteBundle is `sutler bundles promote`.
type PromoteBundle struct {
	BundleRef     `embed:""`
	BundleAnswers `embed:""`
}

// Run submits the promotion.
func (cmd PromoteBundle) Run(ctx context.Context, t Terminal) error {
	at, err := cmd.path()
	if err != nil {
		return err
	}
	terms, err := cmd.terms(t)
	if err != nil {
		return err
	}
	return cmd.send(ctx, t, at+"/promote", terms)
}
