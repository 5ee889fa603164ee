package platform

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
)

// ResourcesWithFile lists the resources that have a file of their own in git, whether or not they were ever applied.
func (s *Snapshot) ResourcesWithFile() (ids []request.ResourceID, err error) {
	names, err := fs.Glob(s.Files, layout.Slot(request.ResourceID{Environment: "*", Team: "*", Kind: "*", Name: "*"}).File)
	if err != nil {
		return nil, fmt.Errorf("list the resources' files: %w", err)
	}
	for _, name := range names {
		if id, isSlot := resourceOfFile(name); isSlot && s.CanHaveFile(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// resourceOfFile is the reverse of layout.Slot.
func resourceOfFile(name string) (request.ResourceID, bool) {
	part := strings.Split(strings.TrimSuffix(name, ".tfvars"), "/")
	if len(part) != 5 {
		return request.ResourceID{}, false
	}
	id := request.ResourceID{Environment: part[1], Team: part[2], Kind: part[3], Name: part[4]}
	return id, layout.Slot(id).File == name
}

// CanHaveFile reports whether sutler.hcl has such a team, environment and kind, with a file for each resource.
func (s *Snapshot) CanHaveFile(id request.ResourceID) bool {
	c := s.Catalog
	kind := c.Kind(id.Kind)
	if !id.Valid() || kind == nil || kind.Shared != nil {
		return false
	}
	return c.Environment(id.Environment) != nil && c.HasTeam(id.Team) && !c.Withholds(id)
}
