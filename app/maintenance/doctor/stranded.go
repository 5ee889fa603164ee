package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/stranded"
	"github.com/sutler-portal/sutler/app/platform"
)

const strandedTopic = "resources"

// strandedFiles reports the resources in the repo whose team, kind, environment or target is not in sutler.hcl.
func (r *Report) strandedFiles(repo *platform.Snapshot) {
	groups, err := repo.StrandedFiles()
	if err != nil {
		r.Fail(strandedTopic, err.Error(), "")
	}
	for _, group := range groups {
		advice := "Keep the block in sutler.hcl for now. First " + group.Steps() + " " + group.Consequence()
		if group.Block.Type == stranded.Target {
			r.Fail(strandedTopic, strandedFinding(group), "If a file's first line misspells the target, correct it. "+advice)
		} else {
			r.stranded(group, advice)
		}
	}
	for _, shared := range repo.Catalog.SharedMaps() {
		if shared.Broken == nil {
			r.entriesOfUnknownTeams(repo.Catalog, shared)
		}
	}
}

func (r *Report) stranded(group stranded.Group, advice string) {
	r.Warn(strandedTopic, strandedFinding(group), advice)
}

func strandedFinding(group stranded.Group) string {
	return fmt.Sprintf("sutler.hcl does not have %s, which still has %s: %s.", group.Block, group.Count(), someOf(group.Members()))
}

// entriesOfUnknownTeams goes by the entries' own attribute `team`. Only the server knows who owns an entry without one.
func (r *Report) entriesOfUnknownTeams(c *catalog.Catalog, shared *sharedroot.Map) {
	var keys, teams []string
	for _, key := range shared.Entries.Keys {
		values, _ := shared.Entries.Entry(key) // The checks of the kind report an entry that cannot be read.
		named := values["team"]
		if named.IsNull() || named.Type() != cty.String {
			continue
		}
		team := request.CleanName(named.AsString())
		if request.ValidName(team) && !c.HasTeam(team) {
			keys, teams = append(keys, fmt.Sprintf("%q", key)), append(teams, team)
		}
	}
	if len(keys) == 0 {
		return
	}
	slices.Sort(teams)
	r.Warn(strandedTopic,
		fmt.Sprintf("sutler.hcl does not have %s, which these entries in %s name: %s.",
			nameTeams(slices.Compact(teams)), shared.File, someOf(keys)),
		"If you are removing a team, keep its block for now. First transfer its resources with `sutler transfer`, or delete them. "+
			"Entries that no team in Sutler has ever owned can stay as they are.")
}

// checkStranded warns of what the database has for a team, kind, environment or target that is not in sutler.hcl.
func (c *Checkup) checkStranded(ctx context.Context) {
	if c.Store == nil || c.main == nil || c.main.Broken != nil {
		return
	}
	resources, open, err := c.Store.Inventory(ctx)
	if err != nil {
		c.Fail("database", err.Error(), "Check SUTLER_DATABASE_URL.")
		return
	}
	for _, group := range c.main.Stranded(resources, open) {
		if group.Block.Type == stranded.Team {
			c.stranded(group, `An admin can transfer or delete the team's resources on the page "Needs attention". Or put the block back.`)
		} else {
			c.stranded(group, "Put the block back, so that Sutler can plan those resources. Before you remove it again, "+group.Steps())
		}
	}
}

func nameTeams(teams []string) string {
	return english.PluralWord(len(teams), "team", "") + " " + someOf(teams)
}

// maxNamed is how many things one finding names.
const maxNamed = 10

func someOf(names []string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return english.WordSeries(names, "and")
}
