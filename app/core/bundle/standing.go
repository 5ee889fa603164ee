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
	_, exists := s.Resources[r.Resource]
	return exists && r.Action.Begins() && r.Phase() == request.Done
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
