package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
)

// Worker is the server whose credentials are checked.
type Worker struct {
	Credentials config.Credentials
	// WebOnly is true for a server that runs no engine.
	WebOnly bool
	// Environments are the only ones that it plans and applies in. None means all.
	Environments []string
	// AmongOthers is true if other workers check the other environments in the same run.
	AmongOthers bool
	// TriesApplyCommands is true if the commands for applies are run too. They may create credentials that can write, so only a proof
	// does that.
	TriesApplyCommands bool
	// Helper runs the commands of credentials blocks. The default is runner.Helper.
	Helper config.Helper
}

// fetch returns the credentials of a run, and those of their values that are secret.
func (w Worker) fetch(ctx context.Context, id config.Subject, phase config.Phase) (runner.Env, []string, error) {
	helper := w.Helper
	if helper == nil {
		helper = runner.Helper
	}
	env, secrets, _, err := w.Credentials.Fetch(ctx, id, phase, helper)
	return env, secrets, err
}

func (w Worker) serves(environment string) bool {
	return len(w.Environments) == 0 || slices.Contains(w.Environments, environment)
}

const credentialsTopic = "credentials"

// localProviders need no credentials for what they are usually used for.
var localProviders = []string{"archive", "cloudinit", "external", "http", "local", "null", "random", "terraform", "time", "tls"}

// NeededCredentials checks that the plans and applies of each kind get what the kind needs, in each environment that the worker
// serves. It runs the commands of the credentials blocks, and discards what they print. It contacts no provider.
func (r *Report) NeededCredentials(ctx context.Context, main *platform.Snapshot, worker Worker) {
	if worker.WebOnly {
		r.Warn(credentialsTopic, "Not checked, because this server runs no plans or applies.", "Run `sutler doctor` on each worker.")
		return
	}
	var others []string
	for _, environment := range main.Catalog.Environments {
		if !worker.serves(environment.Name) {
			others = append(others, environment.Name)
		}
	}
	if len(others) > 0 && !worker.AmongOthers {
		r.Warn(credentialsTopic, "Not checked for "+english.WordSeries(others, "and")+", which this server does not plan or apply in.",
			"Run `sutler doctor` on the other workers too.")
	}
	r.TargetCredentials(main.Catalog, worker)
	for _, kind := range main.Catalog.Kinds {
		credentialsCheck{Report: r, Worker: worker, main: main, kind: kind}.run(ctx)
	}
}

// credentialsCheck is the check of one kind.
type credentialsCheck struct {
	*Report
	Worker
	main *platform.Snapshot
	kind *catalog.Kind
}

func (c credentialsCheck) run(ctx context.Context) {
	var complete, untried []string
	sampled := false
	for _, environment := range c.main.Catalog.Environments {
		if !c.serves(environment.Name) || c.kind.Fault(environment.Name) != nil {
			continue
		}
		var groups []teamGroup
		for _, target := range targetNames(&environment, c.kind.Name) {
			groups = append(groups, c.teamGroups(environment.Name, target)...)
		}
		passed := 0
		for _, group := range groups {
			if c.checkGroup(ctx, group) {
				passed++
			}
			sampled = sampled || len(group.teams) > 1 && c.hasCommand(group)
		}
		switch {
		case passed == 0 || passed < len(groups):
		case slices.ContainsFunc(groups, c.skipsApply):
			untried = append(untried, environment.Name)
		default:
			complete = append(complete, environment.Name)
		}
	}
	if len(c.kind.NeedsCredentials()) == 0 {
		return
	}
	limits := "Their values were not tried."
	if sampled {
		limits += " Of the teams that no credentials block names, a command was run only for the first."
	}
	if len(complete) > 0 {
		c.OK(credentialsTopic, "Kind %s has the variables that it needs to plan and apply in %s. %s",
			c.kind.Name, english.WordSeries(complete, "and"), limits)
	}
	if len(untried) > 0 {
		c.OK(credentialsTopic, "Kind %s has the variables that it needs to plan in %s. %s\n"+
			"Those for an apply come from a command, which only a proof runs.", c.kind.Name, english.WordSeries(untried, "and"), limits)
	}
}

func (c credentialsCheck) hasCommand(group teamGroup) bool {
	return c.Credentials.HasCommand(group.sample, config.PlanPhase) || c.Credentials.HasCommand(group.sample, config.ApplyPhase)
}

func (c credentialsCheck) skipsApply(group teamGroup) bool {
	return !c.TriesApplyCommands && c.Credentials.HasCommand(group.sample, config.ApplyPhase)
}

// teamGroup is teams whose runs of a kind in one target of an environment match the same credentials blocks.
type teamGroup struct {
	// sample is a resource of the first of them.
	sample config.Subject
	teams  []string
	// partial is true if other teams match other blocks.
	partial bool
}

func (g teamGroup) String() string {
	place := "Kind " + g.sample.Kind + " in " + g.sample.Place()
	if !g.partial {
		return place
	}
	return place + ", for " + english.PluralWord(len(g.teams), "team", "") + " " + english.WordSeries(g.teams, "and")
}

// teamGroups leaves out the teams that cannot have the kind there, and the roots that an external applier runs.
func (c credentialsCheck) teamGroups(environment, target string) []teamGroup {
	var groups []teamGroup
	var unnamed teamGroup
	for _, team := range c.main.Catalog.Teams {
		id := request.ResourceID{Environment: environment, Team: team.Name, Kind: c.kind.Name, Name: sampleName}
		sample := config.Subject{ResourceID: id, Target: target}
		switch {
		case !offeredIn(c.main.Catalog, id, target) || !c.main.RunsEngine(id):
		case c.Credentials.NamesTeam(team.Name):
			groups = append(groups, teamGroup{sample: sample, teams: []string{team.Name}})
		case unnamed.teams == nil:
			unnamed = teamGroup{sample: sample, teams: []string{team.Name}}
		default:
			unnamed.teams = append(unnamed.teams, team.Name)
		}
	}
	if unnamed.teams != nil {
		groups = append(groups, unnamed)
	}
	for i := range groups {
		groups[i].partial = len(groups) > 1
	}
	return groups
}

// shortage is what is wrong with the credentials of one run. The zero shortage is nothing.
type shortage struct {
	finding string
	// alternatives follow the advice.
	alternatives string
	// commandFailed is true if the credentials are not known.
	commandFailed bool
	// guessed is true if the kind does not say what it needs.
	guessed bool
}

// checkGroup reports whether both phases have what they need. What they both lack is one finding.
func (c credentialsCheck) checkGroup(ctx context.Context, group teamGroup) bool {
	plan := c.shortage(ctx, group.sample, config.PlanPhase)
	if c.skipsApply(group) {
		c.report(group, config.PlanPhase, plan)
		return plan == shortage{}
	}
	apply := c.shortage(ctx, group.sample, config.ApplyPhase)
	if plan == apply {
		c.report(group, "", plan)
	} else {
		c.report(group, config.PlanPhase, plan)
		c.report(group, config.ApplyPhase, apply)
	}
	return plan == shortage{} && apply == shortage{}
}

func (c credentialsCheck) shortage(ctx context.Context, id config.Subject, phase config.Phase) shortage {
	env, _, err := c.fetch(ctx, id, phase)
	if err != nil {
		return shortage{finding: err.Error(), commandFailed: true}
	}
	needed := c.kind.NeedsCredentials()
	if needed == nil {
		return c.guessShortage(id, len(env) > 0)
	}
	missing := needed.Missing(env.Value)
	if !missing.Any() {
		return shortage{}
	}
	return shortage{finding: missing.String() + ".", alternatives: missing.Alternatives()}
}

// guessShortage is for a kind that does not say what it needs. Whatever its run gets may be meant for the backend or another kind.
func (c credentialsCheck) guessShortage(id config.Subject, getsAny bool) shortage {
	place := c.main.PlaceIn(id.ResourceID, id.Target)
	root, err := c.main.Root(place.ID, place.Slot, place.Root)
	if err != nil {
		return shortage{} // The checks that start each root report this.
	}
	providers := slices.DeleteFunc(root.Code.Providers(), func(name string) bool { return slices.Contains(localProviders, name) })
	if len(providers) == 0 {
		return shortage{}
	}
	lack := "gets no credentials"
	if getsAny {
		lack = "does not say which credentials it needs, so they were not checked"
	}
	return shortage{guessed: true, finding: fmt.Sprintf("It uses the %s %s, and %s. "+
		"A provider without credentials may plan without an error, and fail only after the merge.",
		english.PluralWord(len(providers), "provider", ""), english.WordSeries(providers, "and"), lack)}
}

// report takes the phase "" for both.
func (c credentialsCheck) report(group teamGroup, phase config.Phase, s shortage) {
	runs := "plan and apply"
	if phase != "" {
		runs = string(phase)
	}
	finding := fmt.Sprintf("%s, to %s: %s", group, runs, s.finding)
	block := config.BlockFor(group.sample, phase)
	switch {
	case s == shortage{}:
	case s.commandFailed:
		c.Fail(credentialsTopic, finding, "Fix that command, which a credentials block in SUTLER_CONFIG names.")
	case s.guessed:
		c.Warn(credentialsTopic, finding, "List its variables as needs_credentials in the kind's form.hcl, or write needs_credentials = [] "+
			"if it needs none. Their values go in "+block+", in the file that SUTLER_CONFIG names.")
	default:
		c.Fail(credentialsTopic, finding,
			strings.TrimSpace("Add them to the file that SUTLER_CONFIG names, in "+block+". "+s.alternatives))
	}
}
