package platform

import (
	"io/fs"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// record is what a ledger has to know of one resource, whatever the capacity.
type record struct {
	// id has no team for an entry that nobody has claimed, and no name either for a shared map that cannot be read.
	id   request.ResourceID
	held version
	// pending are the versions that its open request may leave it with, the newest first.
	pending []version
}

// version is a resource's values at one time, with its address and its target at that time.
type version struct {
	id request.ResourceID
	countedPlace
	// exists is false before the resource is made, and after it has gone.
	exists bool
	// vars has every variable of the module. Where the kind has a fault, it has only those that the values set themselves.
	vars map[string]cty.Value
}

// countedPlace is the target in which a resource counts.
type countedPlace struct {
	target string
	// anywhere is true while the history of sutler.hcl cannot be read. The resource then counts in every target.
	anywhere bool
}

// placeOf says where a resource really is, even if sutler.hcl now implies another target.
func (s *Snapshot) placeOf(id request.ResourceID, slot request.Slot) countedPlace {
	home, err := s.homeOf(id, slot)
	return countedPlace{target: home.last, anywhere: err != nil}
}

func (p countedPlace) countsIn(c *settings.Capacity, kind string) bool {
	return c.AppliesTo(kind, p.target) || p.anywhere && c.AppliesTo(kind, c.Target)
}

// version works out the variables of a resource with those values, in its own target.
func (f *LastForms) version(id request.ResourceID, slot request.Slot, content request.Content) version {
	v := version{id: id, countedPlace: f.main.placeOf(id, slot), exists: content.Present}
	if !content.Present {
		return v
	}
	values, err := tfvars.Parse("", []byte(content.Text))
	if err != nil {
		return v
	}
	v.vars = values
	if form := f.Of(id, slot); form != nil {
		v.vars = form.Scope(values).Vars
	}
	return v
}

// records lists everything of those kinds that is in the environment, or is asked for there.
func (f *LastForms) records(environment string, kinds []string, usage request.CapacityUsage) []*record {
	var records []*record
	byID := map[request.ResourceID]*record{}
	for _, r := range usage.Resources {
		byID[r.ID] = &record{id: r.ID, held: f.version(r.ID, r.Slot, request.Holding(r.Applied))}
		records = append(records, byID[r.ID])
	}
	for i := range usage.Open {
		r := &usage.Open[i]
		own := byID[r.Resource]
		if own == nil {
			own = byID[r.Destination()] // A transfer was published between the reading of the requests and of the resources.
		}
		if own == nil {
			own = &record{id: r.Resource}
			records = append(records, own)
		}
		for _, values := range r.PendingValues() {
			own.pending = append(own.pending, f.version(r.Destination(), r.DestinationSlot(), values))
		}
	}
	for _, kind := range kinds {
		records = append(records, f.unclaimed(request.ResourceID{Environment: environment, Kind: kind}, usage)...)
	}
	return records
}

// unclaimed lists the entries of a kind's shared map that no team has, and none has asked for.
func (f *LastForms) unclaimed(like request.ResourceID, usage request.CapacityUsage) []*record {
	claimed := map[string]bool{}
	for _, r := range usage.Resources {
		if r.ID.Kind == like.Kind {
			claimed[r.Slot.Key] = true
		}
	}
	for _, r := range usage.Open {
		if r.Resource.Kind == like.Kind {
			claimed[r.Slot.Key] = true
		}
	}
	entries, err := f.main.entriesToCount(like)
	if err != nil {
		anything := version{countedPlace: f.main.placeOf(like, request.Slot{}), exists: true}
		return []*record{{id: like, held: anything}}
	}
	var records []*record
	for _, entry := range entries {
		if !claimed[entry.Slot.Key] {
			records = append(records, &record{id: entry.ID, held: f.version(entry.ID, entry.Slot, request.Holding(entry.Applied))})
		}
	}
	return records
}

// entriesToCount is Adoptable, and also reads a shared map whose kind has a fault, since what is in it goes on existing.
func (s *Snapshot) entriesToCount(like request.ResourceID) ([]request.Resource, error) {
	kind := s.Catalog.Kind(like.Kind)
	if kind == nil || kind.Shared[like.Environment] == nil || kind.Fault(like.Environment) == nil {
		return s.Adoptable(like), nil
	}
	entries, err := readEntries(s.Files, kind.Shared[like.Environment])
	if err != nil {
		return nil, err
	}
	var list []request.Resource
	for _, key := range entries.Keys {
		values, err := entries.Entry(key)
		if err != nil {
			return nil, err
		}
		like.Name = request.NameOfKey(key)
		list = append(list, request.Resource{ID: like, Slot: request.Slot{Key: key}, Applied: values.Text()})
	}
	return list, nil
}

// readEntries reads a shared map from its var file alone.
func readEntries(files fs.FS, shared *sharedroot.Map) (*tfvars.Map, error) {
	src, err := fs.ReadFile(files, shared.File)
	if err != nil {
		return nil, err
	}
	file, err := tfvars.Read(shared.File, string(src))
	if err != nil {
		return nil, err
	}
	return file.Map(shared.Variable)
}
