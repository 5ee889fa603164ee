package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/endpoints"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Rotate is `sutler rotate`.
type Rotate struct {
	Target `embed:""`
	Reason string `short:"r" placeholder:"TEXT" help:"Why. The reviewer reads this first."`
	Ticket string `placeholder:"TEXT" help:"A reference to a ticket in your issue tracker."`

	Following  `embed:""`
	Connection `embed:""`
}

// Run requests new values for the resource's secret outputs.
func (cmd Rotate) Run(ctx context.Context, t Terminal) error {
	c, path, err := cmd.openAt(t, cmd.Target)
	if err != nil {
		return err
	}
	return cmd.post(ctx, c, t, path+"/rotate", api.Rotation{Reason: cmd.Reason, Ticket: cmd.Ticket})
}

// reveal is `sutler outputs --reveal`. It prints the one secret that is named, or else all outputs with the secret ones.
func (cmd Outputs) reveal(ctx context.Context, t Terminal) error {
	id, err := parseResource(cmd.Of)
	if err != nil {
		return err
	}
	format, err := endpoints.ParseFormat(cmd.Format)
	if err != nil {
		return fail(ExitInvalid, "The format is one of json, env and md.")
	}
	if cmd.Secret != "" && cmd.Format != "" {
		return fail(ExitInvalid, "One secret is printed as it is. Leave out either its name or --format.")
	}
	c, path, err := cmd.openAt(t, Target{Resource: cmd.Of})
	if err != nil {
		return err
	}
	if cmd.Secret != "" {
		return cmd.printSecret(ctx, c, t, path)
	}
	outputs, err := outputsWithSecrets(ctx, c, path)
	if err != nil {
		return err
	}
	file, err := format.One(request.Resource{ID: id, Outputs: outputs})
	if err != nil {
		return err
	}
	return t.write(file.Content)
}

func (cmd Outputs) printSecret(ctx context.Context, c client, t Terminal, path string) error {
	output, err := revealOne(ctx, c, path, cmd.Secret)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(t.Out, api.Revealed{Value: output.Value})
	}
	return t.write([]byte(strings.TrimSuffix(output.Text(), "\n") + "\n"))
}

func revealOne(ctx context.Context, c client, path, name string) (request.Output, error) {
	path += "/secrets/" + url.PathEscape(strings.TrimSpace(name)) + "/reveal"
	revealed, err := fetch[api.Revealed](ctx, c, call{path: path, body: struct{}{}})
	return request.Output{Name: name, Value: revealed.Value}, err
}

func outputsWithSecrets(ctx context.Context, c client, path string) ([]request.Output, error) {
	resource, err := fetch[api.Resource](ctx, c, call{path: path})
	if err != nil {
		return nil, err
	}
	values, err := fetch[map[string]json.RawMessage](ctx, c, call{path: path + "/outputs"})
	if err != nil {
		return nil, err
	}
	for _, name := range resource.SecretOutputs {
		secret, err := revealOne(ctx, c, path, name)
		if err != nil {
			return nil, err
		}
		values[name] = secret.Value
	}
	var outputs []request.Output
	for _, name := range slices.Sorted(maps.Keys(values)) {
		outputs = append(outputs, request.Output{Name: name, Value: values[name]})
	}
	return outputs, nil
}

// write prints a file as it is, unless a terminal would act on its control characters.
func (t Terminal) write(content []byte) error {
	if t.OutIsTerminal {
		content = []byte(plain(string(content)))
	}
	_, err := t.Out.Write(content)
	return err
}

// SecretAnswers give secret fields in a way that keeps them out of the shell's history and the list of processes.
type SecretAnswers struct {
	SecretFile []string `sep:"none" placeholder:"FIELD=FILE" help:"Read a secret field from a file. Use - for standard input."`
	SecretEnv  []string `sep:"none" placeholder:"FIELD=NAME" help:"Read a secret field from the environment variable with that name."`
}

// secretFields names the fields that the flags give, so that the server refuses one that it would not keep secret.
func (a SecretAnswers) secretFields() (fields []string) {
	for _, pair := range slices.Concat(a.SecretFile, a.SecretEnv) {
		field, _, _ := strings.Cut(pair, "=")
		fields = append(fields, strings.TrimSpace(field))
	}
	return fields
}

// readSecrets returns the secrets by field.
func (a SecretAnswers) readSecrets(t Terminal) (map[string]string, error) {
	secrets := map[string]string{}
	for _, source := range []struct {
		flag  string
		pairs []string
		read  func(from string) (string, error)
	}{
		{"--secret-file FIELD=FILE", a.SecretFile, t.secretInFile},
		{"--secret-env FIELD=NAME", a.SecretEnv, func(name string) (string, error) { return os.Getenv(name), nil }},
	} {
		for _, pair := range source.pairs {
			// No message quotes what follows the field, in case that is the secret itself.
			field, from, ok := strings.Cut(pair, "=")
			field = strings.TrimSpace(field)
			if !ok || field == "" {
				return nil, fail(ExitInvalid, "Write it as %s.", source.flag)
			}
			text, err := source.read(strings.TrimSpace(from))
			text = forms.TypedSecret(strings.TrimPrefix(text, "\ufeff")) // An editor may start a file with a byte order mark.
			if err := checkSecretRead(field, text, err); err != nil {
				return nil, err
			}
			secrets[field] = text
		}
	}
	return secrets, nil
}

func checkSecretRead(field, text string, readErr error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](readErr); ok {
		readErr = pathErr.Err
	}
	switch {
	case readErr != nil:
		return fail(ExitInvalid, "Cannot read the secret for %s: %v.", field, readErr)
	case strings.TrimSpace(text) == "":
		return fail(ExitInvalid, "The secret for %s is empty. Check the name of the file or the variable.", field)
	case len(text) > forms.MaxAnswer:
		return fail(ExitInvalid, "The secret for %s is too long. It can have %d KiB at most.", field, forms.MaxAnswer>>10)
	case !utf8.ValidString(text):
		return fail(ExitInvalid, "The secret for %s is not text. Encode it first, for example in base64.", field)
	}
	return nil
}

// secretInFile reads the file, or standard input for "-". It stops soon after the most that a secret can have.
func (t Terminal) secretInFile(name string) (string, error) {
	from := t.In
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	const most = 2 * forms.MaxAnswer // Its line ends may still shrink.
	content, err := io.ReadAll(io.LimitReader(from, most+1))
	if err != nil {
		return "", fmt.Errorf("read it: %w", err)
	}
	if len(content) > most {
		return "", fmt.Errorf("it is too long, and can have %d KiB at most", forms.MaxAnswer>>10)
	}
	return string(content), nil
}

// readWithSecrets is read, with the secrets among the values or the texts.
func (a Answers) readWithSecrets(t Terminal) (values map[string]json.RawMessage, typed map[string]string, err error) {
	values, typed, err = a.read()
	if err != nil {
		return nil, nil, err
	}
	secrets, err := a.readSecrets(t)
	if err != nil {
		return nil, nil, err
	}
	for field, text := range secrets {
		if values != nil {
			values[field], _ = json.Marshal(text) // A string always encodes.
		} else {
			typed[field] = text
		}
	}
	return values, typed, nil
}
