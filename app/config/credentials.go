// Package config reads the server's own config file, which holds the credentials that the engine
// runs with. They never live in the platform repo.
package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/sutler-portal/sutler/app/request"
)

// Phase is what credentials are wanted for.
type Phase string

// The phases. Every plan, the final one too, and the reading of outputs use PlanPhase.
const (
	PlanPhase  Phase = "plan"
	ApplyPhase Phase = "apply"
)

// Credential is a set of environment variables for the runs that it matches. An empty selector
// matches everything.
type Credential struct {
	Environment string `hcl:"environment,optional"`
	Team        string `hcl:"team,optional"`
	Kind        string `hcl:"kind,optional"`
	Phase       Phase  `hcl:"phase,optional"`

	Env map[string]string `hcl:"env,optional"`
	// Secrets are like Env, and are also scrubbed from whatever is shown or stored.
	Secrets map[string]string `hcl:"secrets,optional"`
	// Command prints more of both for each run, which win over these.
	Command []string `hcl:"command,optional"`

	// dir is the config file's directory, where Command runs.
	dir string
}

// Credentials are in order of rising precedence.
type Credentials []Credential

// Load reads a config file. An empty path gives no credentials.
func Load(path string) (Credentials, error) {
	if path == "" {
		return nil, nil
	}
	src, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the config file: %w", err)
	}
	parsed, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	var file struct {
		Credentials Credentials `hcl:"credentials,block"`
	}
	if !diags.HasErrors() {
		diags = gohcl.DecodeBody(parsed.Body, &hcl.EvalContext{Functions: functions(filepath.Dir(path))}, &file)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	for i, c := range file.Credentials {
		file.Credentials[i].dir = filepath.Dir(path)
		if c.Command != nil && len(c.Command) == 0 {
			return nil, fmt.Errorf("%s: command must name a program", path)
		}
		if !slices.Contains([]Phase{"", PlanPhase, ApplyPhase}, Phase(request.CleanName(string(c.Phase)))) {
			return nil, fmt.Errorf(`%s: phase is %q, and must be "plan" or "apply"`, path, c.Phase)
		}
	}
	return file.Credentials, nil
}

func functions(dir string) map[string]function.Function {
	lookup := func(read func(string) (string, error)) function.Function {
		return function.New(&function.Spec{
			Params: []function.Parameter{{Name: "name", Type: cty.String}},
			Type:   function.StaticReturnType(cty.String),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				text, err := read(args[0].AsString())
				return cty.StringVal(text), err
			},
		})
	}
	return map[string]function.Function{
		"trimspace": stdlib.TrimSpaceFunc,
		"env": lookup(func(name string) (string, error) {
			if value, set := os.LookupEnv(name); set {
				return value, nil
			}
			return "", fmt.Errorf("%s is not set in the server's environment", name)
		}),
		"file": lookup(func(name string) (string, error) {
			if !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			content, err := os.ReadFile(name)
			return string(content), err
		}),
	}
}

func (cs Credentials) matching(id request.ResourceID, phase Phase) Credentials {
	differs := func(selector, value string) bool { return selector != "" && request.CleanName(selector) != value }
	return slices.DeleteFunc(slices.Clone(cs), func(c Credential) bool {
		return differs(c.Environment, id.Environment) || differs(c.Team, id.Team) || differs(c.Kind, id.Kind) || differs(string(c.Phase), string(phase))
	})
}

// For returns the variables that the file itself holds for one run, and those of their values that are secret.
func (cs Credentials) For(id request.ResourceID, phase Phase) (env map[string]string, secrets []string) {
	env = map[string]string{}
	for _, c := range cs.matching(id, phase) {
		maps.Copy(env, c.Env)
		maps.Copy(env, c.Secrets)
		secrets = slices.AppendSeq(secrets, maps.Values(c.Secrets))
	}
	return env, secrets
}
