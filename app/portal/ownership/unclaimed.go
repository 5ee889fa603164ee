package ownership

import (
	"context"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/listing"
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
	listing.Paged[Unclaimed]
	// Known counts those on all pages that have a Team.
	Known int
	// Teams are those that an entry can be given to.
	Teams []string
}

// Unclaimed returns a page of the entries that were written by hand, or whose owners the database has lost.
func (s *Service) Unclaimed(ctx context.Context, a access.Actor, search listing.Search, page int) (UnclaimedList, error) {
	if err := a.CheckOversight(); err != nil {
		return UnclaimedList{}, err
	}
	all, main, err := s.findUnclaimed(ctx, a, search)
	if err != nil {
		return UnclaimedList{}, err
	}
	list := UnclaimedList{Paged: listing.Paginate(all, page)}
	for _, u := range all {
		if u.Team != "" {
			list.Known++
		}
	}
	for _, team := range main.Catalog.Teams {
		list.Teams = append(list.Teams, team.Name)
	}
	return list, nil
}

// findUnclaimed returns the unclaimed entries that match, and the commit of main that they were read from.
func (s *Service) findUnclaimed(ctx context.Context, a access.Actor, search listing.Search) ([]Unclaimed, *platform.Snapshot, error) {
	search, err := listing.Clean(s.source, a, search)
	if err != nil {
		return nil, nil, err
	}
	main, err := s.source.Main()
	if err != nil {
		return nil, nil, err
	}
	list, err := s.freeEntries(ctx, main)
	if err != nil {
		return nil, nil, err
	}
	matches := listing.Matcher(search.Text)
	list = slices.DeleteFunc(list, func(u Unclaimed) bool {
		target := main.Catalog.TargetName(request.ResourceID{Environment: u.Environment, Kind: u.Kind}, "")
		named := listing.Allows(search.Environment, u.Environment) && listing.Allows(search.Kind, u.Kind) &&
			listing.Allows(search.Target, target)
		return !named || !matches(u.Key, u.Values, u.Kind, search.KindTitles[u.Kind])
	})
	if len(list) == 0 {
		return nil, main, nil
	}
	if err := s.addOwners(ctx, main, list); err != nil {
		return nil, nil, err
	}
	return list, main, nil
}

// freeEntries returns the entries of the usable shared maps whose keys no resource and no request holds.
func (s *Service) freeEntries(ctx context.Context, main *platform.Snapshot) ([]Unclaimed, error) {
	var list []Unclaimed
	for _, shared := range main.Catalog.SharedMaps() {
		if main.Catalog.Kind(shared.Kind).Fault(shared.Environment) != nil {
			continue
		}
		held, err := s.store.HeldNames(ctx, request.KeyScope(shared.Kind, shared.Environment))
		if err != nil {
			return nil, fmt.Errorf("list the keys that are held in %s: %w", shared.File, err)
		}
		slices.Sort(held)
		for _, key := range shared.Entries.Keys {
			if _, taken := slices.BinarySearch(held, key); !taken {
				list = append(list, describeEntry(shared, key))
			}
		}
	}
	return list, nil
}

func describeEntry(shared *sharedroot.Map, key string) Unclaimed {
	u := Unclaimed{
		Entry: Entry{Environment: shared.Environment, Kind: shared.Kind, Key: key},
		Name:  request.NameOfKey(key),
		File:  shared.File,
		Line:  shared.Entries.Line(key),
	}
	values, err := shared.Entries.Entry(key)
	if err != nil {
		u.Problem = err.Error()
		return u
	}
	u.Values = values.Text()
	if team := values["team"]; !team.IsNull() && team.Type() == cty.String {
		u.Team = request.CleanName(team.AsString())
	}
	return u
}

// addOwners sets each entry's Team to the one that git's history names, if any, and clears one that sutler.hcl lacks.
func (s *Service) addOwners(ctx context.Context, main *platform.Snapshot, list []Unclaimed) error {
	head, err := s.owners.Head(ctx)
	if err != nil {
		return err
	}
	owners, err := s.source.Owners(main.Commit, head)
	if err != nil {
		return fmt.Errorf("read the owners from git's history: %w", err)
	}
	for i, u := range list {
		if team, named := owners[request.ResourceID{Environment: u.Environment, Kind: u.Kind, Name: u.Name}]; named {
			list[i].Team = team
		}
		if !main.Catalog.HasTeam(list[i].Team) {
			list[i].Team = ""
		}
	}
	return nil
}
