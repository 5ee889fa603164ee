package formviews

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
)

// wrongInputs lists the inputs that have a problem, from the top down.
func (v *Form) wrongInputs() []input {
	return slices.DeleteFunc(v.controls(), func(in input) bool { return in.problem() == "" })
}

// generalProblems lists the problems that belong to no control on the page.
func (v *Form) generalProblems() (messages []string) {
	controls := v.controls()
	for _, p := range v.Shown {
		if !slices.ContainsFunc(controls, func(in input) bool { return in.owns(p) }) {
			messages = append(messages, v.withLabel(p))
		}
	}
	return messages
}

// withLabel puts the name of a problem's field before its message. A form that does not ask for the name has no such field.
func (v *Form) withLabel(p fault.Problem) string {
	if p.Field == "name" && !p.InValues || IsAboutTarget(p) {
		return p.Message
	}
	return strings.TrimPrefix(p.Field+p.Part+": "+p.Message, ": ")
}

// blockerLink leads to the request or the resource that a message is about. It is nil for any other message.
func (v *Form) blockerLink(message string) *page.Link {
	switch {
	case v.Refusal == nil || fault.From(v.Refusal).Message != message:
		return nil
	case v.Blocker.Request != "":
		return &page.Link{Label: "Go to that request", Path: paths.Request(v.Blocker.Request)}
	case v.Blocker.Exists:
		return &page.Link{Label: "Go to that resource", Path: paths.Resource(v.Draft.Resource)}
	}
	return nil
}

// anchor is the ID of the element that a link to the input leads to. An input that holds others has no control of its own.
func (in input) anchor() string {
	if in.isBox() || in.Locked {
		return in.id("problem")
	}
	return in.id("input")
}
