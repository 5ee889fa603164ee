package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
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
	Target      string `hcl:"target,optional"`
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

// prepare checks the credentials of a config file in dir, and notes dir in each.
func (cs Credentials) prepare(dir string) error {
	for i, c := range cs {
		cs[i].dir = dir
		if c.Command != nil && len(c.Command) == 0 {
			return errors.New("command must name a program")
		}
		if !slices.Contains([]Phase{"", PlanPhase, ApplyPhase}, Phase(request.CleanName(string(c.Phase)))) {
			return fmt.Errorf(`phase is %q, and must be "plan" or "apply"`, c.Phase)
		}
	}
	return nil
}

func (cs Credentials) matching(id Subject, phase Phase) Credentials {
	differs := func(selector, value string) bool { return selector != "" && request.CleanName(selector) != value }
	return slices.DeleteFunc(slices.Clone(cs), func(c Credential) bool {
		return differs(c.Environment, id.Environment) || differs(c.Target, id.Target) || differs(c.Team, id.Team) ||
			differs(c.Kind, id.Kind) || differs(string(c.Phase), string(phase))
	})
}

// For returns the variables that the file itself holds for one run, and those of their values that are secret.
func (cs Credentials) For(id Subject, phase Phase) (env map[string]string, secrets []string) {
	env = map[string]string{}
	for _, c := range cs.matching(id, phase) {
		maps.Copy(env, c.Env)
		maps.Copy(env, c.Secrets)
		secrets = slices.AppendSeq(secrets, maps.Values(c.Secrets))
	}
	return env, secrets
}
