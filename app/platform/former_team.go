package platform

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

// teamHistory remembers the last block of every team that sutler.hcl has ever had, up to one commit.
type teamHistory struct {
	mu     sync.Mutex
	commit string
	blocks map[string]string
}

// lastBlock returns a team's block as sutler.hcl last had it at or before that commit, or "".
func (s *Source) lastBlock(commit, team string) string {
	known := &s.teams
	known.mu.Lock()
	defer known.mu.Unlock()
	blocks, newer := map[string]string{}, ""
	keepUnlessNewer := func(older map[string]string) {
		for name, block := range older {
			if blocks[name] == "" {
				blocks[name] = block
			}
		}
	}
	at := commit
	for range maxHistory {
		if at == known.commit {
			keepUnlessNewer(known.blocks)
			break
		}
		files, err := s.repo.Tree(at)
		if err != nil {
			break // The first commit has no parent.
		}
		text, _ := fs.ReadFile(files, layout.Settings) // A commit without the file has no teams.
		if string(text) != newer {
			newer = string(text)
			keepUnlessNewer(teamBlocks(text))
		}
		at, _ = s.repo.Parent(at)
	}
	known.commit, known.blocks = commit, blocks
	return blocks[team]
}

// topBlocks returns the blocks of a sutler.hcl. A file with a syntax error has none.
func topBlocks(src []byte) hclsyntax.Blocks {
	file, diags := bounded.ParseConfig(layout.Settings, src)
	if diags.HasErrors() {
		return nil
	}
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok {
		return nil
	}
	return body.Blocks
}

// teamBlocks returns the text of each team block by the team's name.
func teamBlocks(src []byte) map[string]string {
	blocks := map[string]string{}
	for _, block := range topBlocks(src) {
		if block.Type == "team" && len(block.Labels) == 1 {
			blocks[block.Labels[0]] = string(block.Range().SliceBytes(src))
		}
	}
	return blocks
}

// HadTeam reports whether sutler.hcl has the team at that commit, or had it at an earlier one.
func (s *Source) HadTeam(at *Snapshot, team string) bool {
	return at.Catalog.HasTeam(team) || s.lastBlock(at.Commit, team) != ""
}

// formerTeamKey is what a snapshot remembers a formerTeam under.
type formerTeamKey string

// formerTeam is a snapshot with the values of a team that is gone. With a fault, it is the snapshot without them.
type formerTeam struct {
	snapshot *Snapshot
	fault    error
}

// WithFormerTeam returns the snapshot on which a team's resources are planned. That is at itself, unless the team is gone from
// sutler.hcl. Its modules then get the values of the team's last block. The team stays gone: it has no members and no leads.
func (s *Source) WithFormerTeam(at *Snapshot, team string) *Snapshot {
	return s.formerTeam(at, team).snapshot
}

// FormerTeamFault says why WithFormerTeam cannot use the team's last block, or is nil.
func (s *Source) FormerTeamFault(at *Snapshot, team string) error {
	return s.formerTeam(at, team).fault
}

func (s *Source) formerTeam(at *Snapshot, team string) formerTeam {
	if at.Broken != nil || at.Catalog.HasTeam(team) {
		return formerTeam{snapshot: at}
	}
	remembered, _ := at.inputs.Load(formerTeamKey(team))
	if former, found := remembered.(formerTeam); found {
		return former
	}
	block := s.lastBlock(at.Commit, team)
	if block == "" {
		return formerTeam{snapshot: at}
	}
	former := at.withTeamBlock(block)
	at.inputs.Store(formerTeamKey(team), former)
	return former
}

func (s *Snapshot) withTeamBlock(block string) formerTeam {
	settings, err := fs.ReadFile(s.Files, layout.Settings)
	if err != nil {
		return formerTeam{snapshot: s, fault: err}
	}
	withTeam, err := catalog.Load(withSettings{repo: s.Files, text: string(settings) + "\n" + s.withoutGonePlaces(block) + "\n"})
	if err != nil {
		return formerTeam{snapshot: s, fault: err}
	}
	standIn, valuesOnly := *s, *withTeam // Each kind reads the teams' values from the catalog that loaded it, and not from a copy.
	valuesOnly.Teams = s.Catalog.Teams
	standIn.Catalog, standIn.inputs = &valuesOnly, new(sync.Map)
	return formerTeam{snapshot: &standIn}
}

// withoutGonePlaces takes out of a team's block the values for an environment or a target that sutler.hcl no longer has.
func (s *Snapshot) withoutGonePlaces(block string) string {
	for _, team := range topBlocks([]byte(block)) {
		for _, inner := range slices.Backward(team.Body.Blocks) {
			if inner.Type == "values_in" && len(inner.Labels) == 1 && !s.hasPlace(inner.Labels[0]) {
				block = block[:inner.Range().Start.Byte] + block[inner.Range().End.Byte:]
			}
		}
	}
	return block
}

// hasPlace reports whether sutler.hcl has a place that is written as "prod" or "prod/eu".
func (s *Snapshot) hasPlace(place string) bool {
	name, target, hasTarget := strings.Cut(place, "/")
	environment := s.Catalog.Environment(request.CleanName(name))
	return environment != nil && (!hasTarget || environment.Target(request.CleanName(target)) != nil)
}

// withSettings is a repo with another sutler.hcl.
type withSettings struct {
	repo fs.FS
	text string
}

func (w withSettings) Open(name string) (fs.File, error) {
	if name != layout.Settings {
		return w.repo.Open(name)
	}
	return fstest.MapFS{name: {Data: []byte(w.text)}}.Open(name)
}

// TeamMap is one of the platform team's values that is a map by team.
type TeamMap struct{ File, Variable string }

// MapsWithoutTeam lists the maps by team that a resource's module gets, and that have no entry for its own team.
// A module that reads one cannot be planned, even to destroy the resource.
func (s *Snapshot) MapsWithoutTeam(id request.ResourceID, at request.Slot) []TeamMap {
	files := []string{layout.PlatformValues(id.Environment, id.Kind)}
	if target := s.Catalog.TargetName(id, at.Target); target != "" {
		files = append(files, layout.TargetValues(id.Environment, id.Kind, target))
	}
	var lacking []TeamMap
	for _, file := range files {
		text, _ := fs.ReadFile(s.Files, file) // A file that is not there has no maps.
		values := Values(request.Holding(string(text)))
		for _, name := range slices.Sorted(maps.Keys(values)) {
			value := values[name]
			if value.IsNull() || !value.Type().IsObjectType() {
				continue
			}
			teams := slices.Collect(maps.Keys(value.AsValueMap()))
			if slices.ContainsFunc(teams, s.Catalog.HasTeam) && !slices.Contains(teams, id.Team) {
				lacking = append(lacking, TeamMap{File: file, Variable: name})
			}
		}
	}
	return lacking
}
