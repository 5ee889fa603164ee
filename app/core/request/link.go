package request

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Link says that a field's value is an output of another resource in the same environment. Pages call it a reference.
// The slot has the plain value, so the repo works without Sutler, and a note that records the link.
type Link struct {
	Field  string     `json:"field"`
	To     ResourceID `json:"to"`
	Output string     `json:"output"`
}

// Links returns those that the content's notes record, in the order of their fields. It passes over a note that makes no sense.
func (c Content) Links() []Link {
	notes := c.Notes(LinkNote)
	var links []Link
	for _, field := range slices.Sorted(maps.Keys(notes)) {
		address, output, _ := strings.Cut(notes[field], " ")
		to, err := ParseResourceID(address)
		if err == nil && to.Valid() && output != "" {
			links = append(links, Link{Field: field, To: to, Output: output})
		}
	}
	return links
}

// WithLinks returns the content with notes for exactly those links.
func (c Content) WithLinks(links []Link) Content {
	notes := map[string]string{}
	for _, link := range links {
		notes[link.Field] = link.To.String() + " " + link.Output
	}
	return c.WithNotes(LinkNote, notes)
}

// Linking is what a revision knows of the outputs that its links take.
type Linking struct {
	// Taken has, by field, the output that the field's value was made from.
	Taken map[string]json.RawMessage `json:"taken,omitempty"`
	// Pending are the links whose fields have no value yet. Until there are none, nothing is pushed or planned.
	Pending []Link `json:"pending,omitempty"`
	// Moved has the present address of each resource that has been transferred since the last apply linked to it, by its address then.
	Moved map[string]ResourceID `json:"moved,omitempty"`
	// AfterApply is true once Sutler has found that a pending output is known only after its resource has been applied.
	AfterApply bool `json:"after_apply,omitempty"`
}

// Present returns the links with the addresses that their resources have now.
func (l Linking) Present(links []Link) []Link {
	links = slices.Clone(links)
	for i, link := range links {
		links[i].To = cmp.Or(l.Moved[link.To.String()], link.To)
	}
	return links
}

// Output returns the output of that name.
func (r Resource) Output(name string) (Output, bool) { return FindOutput(r.Outputs, name) }

// FindOutput returns the output of that name. One that is null counts as missing, as it does for the engine.
func FindOutput(outputs []Output, name string) (Output, bool) {
	i := slices.IndexFunc(outputs, func(o Output) bool { return o.Name == name && string(o.Value) != "null" })
	if i < 0 {
		return Output{}, false
	}
	return outputs[i], true
}

// SameJSON reports whether two outputs have the same value, however their JSON is spaced or escaped.
func SameJSON(a, b json.RawMessage) bool {
	canonical := func(text json.RawMessage) string {
		written, _ := json.Marshal(text) // What is no JSON gives nothing.
		return string(written)
	}
	return canonical(a) == canonical(b)
}

// HeldLinks lists the links that the request keeps others from deleting: those that it asks for, and those that it may have applied.
func (r *Request) HeldLinks() []Link {
	if r.Closed != nil {
		return nil
	}
	links := r.Current.Edit.After.Links()
	for _, rev := range r.Past {
		if rev.Apply != nil || rev.MayHaveRun {
			links = append(links, rev.Edit.After.Links()...)
		}
	}
	return links
}

// HasLinks reports whether any of the request's revisions has a link.
func (r *Request) HasLinks() bool {
	return slices.ContainsFunc(r.Revisions(), func(rev Revision) bool { return len(rev.Edit.After.Links()) > 0 })
}
