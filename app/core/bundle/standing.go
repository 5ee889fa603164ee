package bundle

import (
	"slices"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Standing is a bundle with what exists of it now.
type Standing struct {
	Bundle
	// Resources are those that its requests have made, and that have been neither deleted nor transferred since.
	Resources map[request.ResourceID]request.Resource
	// MadeBy names the request that has made each of them.
	MadeBy map[request.ResourceID]request.BatchID
}

// Existing lists the parts that exist, in their order.
func (s Standing) Existing() []Part {
	return slices.DeleteFunc(slices.Clone(s.Parts), func(part Part) bool {
		_, exists := s.Resources[part.Resource]
		return !exists
	})
}

// CreatedBy reports whether r has created a part that still exists.
func (s Standing) CreatedBy(r *request.Request) bool {
	return s.MadeBy[r.Resource] == r.Part.Batch && r.Action.Begins() && r.Phase() == request.Done
}

// FollowLinks orders the parts by the links that they have now, since a change may have added one. What else a part came after stays,
// unless a link says the opposite.
func (s *Standing) FollowLinks() {
	declared := s.Parts
	s.Parts = slices.Clone(declared)
	for i := range s.Parts {
		s.Parts[i].After = nil
	}
	for i, part := range declared {
		for _, link := range request.Holding(s.Resources[part.Resource].Applied).Links() {
			if used := slices.IndexFunc(declared, func(other Part) bool { return other.Resource == link.To }); used >= 0 {
				s.putAfter(&s.Parts[i], declared[used].Name)
			}
		}
	}
	for i, part := range declared {
		for _, earlier := range part.After {
			s.putAfter(&s.Parts[i], earlier)
		}
	}
	s.sortParts()
}

// sortParts puts each part after those that it comes after. They have no cycle.
func (s *Standing) sortParts() {
	var sorted []Part
	for rest := slices.Clone(s.Parts); len(rest) > 0; {
		next := slices.IndexFunc(rest, func(part Part) bool {
			return !slices.ContainsFunc(rest, func(other Part) bool { return slices.Contains(part.After, other.Name) })
		})
		sorted = append(sorted, rest[next])
		rest = slices.Delete(rest, next, next+1)
	}
	s.Parts = sorted
}

// putAfter adds to what a part comes after, unless that would close a cycle.
func (s *Standing) putAfter(part *Part, earlier string) {
	if earlier != part.Name && !slices.Contains(part.After, earlier) && !s.ComesAfter(earlier, part.Name) {
		part.After = append(part.After, earlier)
	}
}

// With returns the bundle with those parts of another request for it that it lacks. Its block may have changed between the two.
func (b Bundle) With(other Bundle) Bundle {
	b.Parts = slices.Clone(b.Parts)
	for _, part := range other.Parts {
		if slices.ContainsFunc(b.Parts, func(own Part) bool { return own.Resource == part.Resource }) {
			continue
		}
		for b.Part(part.Name) != nil {
			part.Name += "-other"
		}
		b.Parts = append(b.Parts, part)
	}
	return b
}

// In returns the same bundle in another environment.
func (b Bundle) In(environment string) Bundle {
	b.ID.Environment, b.Parts = environment, slices.Clone(b.Parts)
	for i := range b.Parts {
		b.Parts[i].Resource.Environment = environment
	}
	return b
}
