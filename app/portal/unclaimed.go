package portal

import (
	"cmp"
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// Entry names an entry of a shared map.
type Entry struct {
	Environment, Kind, Key string
}

// Unclaimed is an entry that no team has.
type Unclaimed struct {
	Entry
	// Name is the one that the resource would get.
	Name, File string
	Line       int
	// Values is the entry's text. Problem says why there is none.
	Values, Problem string
	// Team is whose it is by git's history, or else by its own team attribute, or "".
	Team string
}

// UnclaimedList is a page of the entries that no team has.
type UnclaimedList struct {
	Paged[Unclaimed]
	// Known counts those on all pages that have a Team.
	Known int
	Teams []string
}

// Unclaimed lists the entries that were written by hand, or whose owners the database has lost.
func (p *Portal) Unclaimed(ctx context.Context, a access.Actor, s Search, page int) (list UnclaimedList, err error) {
	if err := a.CheckOversight(); err != nil {
		return list, err
	}
	main, all, err := p.unclaimed(ctx, a, s)
	if err != nil {
		return list, err
	}
	for _, team := range main.Catalog.Teams {
		list.Teams = append(list.Teams, team.Name)
	}
	list.Paged, list.Known = paged(all, page), len(slices.DeleteFunc(slices.Clone(all), func(u Unclaimed) bool { return u.Team == "" }))
	return list, nil
}

func (p *Portal) unclaimed(ctx context.Context, a access.Actor, s Search) (main *platform.Snapshot, list []Unclaimed, err error) {
	if s, err = p.checkSearch(a, s); err == nil {
		main, err = p.Source.Main()
	}
	if err == nil {
		list, err = p.freeEntries(ctx, main)
	}
	matches := matcher(s.Text)
	list = slices.DeleteFunc(list, func(u Unclaimed) bool {
		return cmp.Or(s.Environment, u.Environment) != u.Environment || cmp.Or(s.Kind, u.Kind) != u.Kind || !matches(u.Key, u.Values)
	})
	if err != nil || len(list) == 0 {
		return main, nil, err
	}
	claims, err := p.claims(ctx)
	if err != nil {
		return nil, nil, err
	}
	owners, err := p.Source.Owners(main.Commit, claims)
	for i, u := range list {
		if team, told := owners[request.ResourceID{Environment: u.Environment, Kind: u.Kind, Name: u.Name}]; told {
			list[i].Team = team
		}
		if !main.Catalog.HasTeam(list[i].Team) {
			list[i].Team = ""
		}
	}
	return main, list, err
}

func (p *Portal) freeEntries(ctx context.Context, main *platform.Snapshot) (list []Unclaimed, err error) {
	for _, shared := range main.Catalog.SharedMaps() {
		if main.Catalog.Kind(shared.Kind).Fault(shared.Environment) != nil {
			continue
		}
		held, err := p.Store.HeldNames(ctx, request.KeyScope(shared.Kind, shared.Environment))
		if err != nil {
			return nil, err
		}
		slices.Sort(held)
		for _, key := range shared.Map.Keys {
			if _, taken := slices.BinarySearch(held, key); !taken {
				list = append(list, describeEntry(shared, key))
			}
		}
	}
	return list, nil
}

func describeEntry(shared *catalog.Shared, key string) Unclaimed {
	u := Unclaimed{Entry: Entry{shared.Environment, shared.Kind, key}, Name: request.NameOfKey(key), File: shared.File, Line: shared.Map.Line(key)}
	values, err := shared.Map.Entry(key)
	if u.Values = values.Text(); err != nil {
		u.Values, u.Problem = "", err.Error()
	} else if team := values["team"]; !team.IsNull() && team.Type() == cty.String {
		u.Team = request.CleanName(team.AsString())
	}
	return u
}

func (p *Portal) claims(ctx context.Context) (string, error) {
	head, err := p.Forge.Head(ctx, platform.OwnersBranch)
	if err != nil {
		return "", p.forgeDown(ctx, err)
	}
	return head, nil
}

func (p *Portal) forgeDown(ctx context.Context, cause error) error {
	p.Logger.ErrorContext(ctx, "the owners of entries could not be read or written", "branch", platform.OwnersBranch, "error", cause)
	return fault.Unavailable("Owners are recorded on the branch %s, which Sutler cannot reach just now. The server's log has the cause.", platform.OwnersBranch)
}
