package config

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Helper runs a command in dir, with extra added to its environment, and returns what it printed.
type Helper func(ctx context.Context, dir string, command, extra []string) ([]byte, error)

// Fetch returns the variables for one run as For does, together with those that the matching commands print. fresh reports
// whether any command ran.
func (cs Credentials) Fetch(
	ctx context.Context, id Subject, phase Phase, run Helper,
) (env map[string]string, secrets []string, fresh bool, err error) {
	var resolved Credentials
	for _, c := range cs.matching(id, phase) {
		resolved = append(resolved, c)
		if c.Command == nil {
			continue
		}
		printed, err := c.runCommand(ctx, id, phase, run)
		if err != nil {
			return nil, nil, false, fmt.Errorf("credentials command %s: %w", c.Command[0], err)
		}
		resolved = append(resolved, printed)
		fresh = true
	}
	env, secrets = resolved.For(id, phase)
	return env, secrets, fresh, nil
}

func (c Credential) runCommand(ctx context.Context, id Subject, phase Phase, run Helper) (Credential, error) {
	out, err := run(ctx, c.dir, c.Command, []string{
		"SUTLER_RUN_ENVIRONMENT=" + id.Environment, "SUTLER_RUN_TEAM=" + id.Team, "SUTLER_RUN_KIND=" + id.Kind,
		"SUTLER_RUN_NAME=" + id.Name, "SUTLER_RUN_PHASE=" + string(phase), "SUTLER_RUN_TARGET=" + id.Target,
	})
	if err != nil {
		return Credential{}, err
	}
	return parsePrinted(out)
}

// parsePrinted reads a command's output. Its errors quote nothing of that, since they go to the server's log.
func parsePrinted(out []byte) (Credential, error) {
	var printed struct {
		Env     map[string]*string `json:"env"`
		Secrets map[string]*string `json:"secrets"`
	}
	decoder := json.NewDecoder(bytes.NewReader(out))
	decoder.DisallowUnknownFields()
	if !json.Valid(out) || decoder.Decode(&printed) != nil || len(printed.Env)+len(printed.Secrets) == 0 {
		return Credential{}, errors.New(`it must print one JSON object like {"env": {"NAME": "text"}, "secrets": {"NAME": "text"}}`)
	}
	env, envErr := variables(printed.Env)
	secrets, secretsErr := variables(printed.Secrets)
	return Credential{Env: env, Secrets: secrets}, errors.Join(envErr, secretsErr)
}

// variables checks the names and values that a command printed. It refuses null, which is what jq prints for a missing field.
func variables(printed map[string]*string) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(printed)) {
		switch value := printed[name]; {
		case name == "" || strings.ContainsAny(name, "=\x00"):
			return nil, errors.New("it printed a name that no environment variable can have")
		case value == nil || strings.Contains(*value, "\x00"):
			return nil, fmt.Errorf("it printed no usable value for %s", name)
		default:
			values[name] = *value
		}
	}
	return values, nil
}
