package widgets

import (
	"cmp"

	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/views/ui"
)

var verbLooks = map[plan.Verb]ui.Look{
	plan.Create:  {Tone: ui.Good, Icon: "plus"},
	plan.Update:  {Tone: ui.Wait, Icon: "tilde"},
	plan.Replace: {Tone: ui.Bad, Icon: "swap"},
	plan.Destroy: {Tone: ui.Bad, Icon: "minus"},
}

func verbLook(verb plan.Verb) ui.Look {
	return cmp.Or(verbLooks[verb], ui.Look{Tone: ui.Wait, Icon: "arrow"})
}

// Destructive reports whether a change destroys or replaces its object.
func Destructive(change plan.Change) bool {
	return change.Verb == plan.Destroy || change.Verb == plan.Replace
}

// splitUnknown sets apart the attributes that are new and have no value yet, which are many and say little.
func splitUnknown(attrs []plan.Attribute) (known []plan.Attribute, later []string) {
	for _, attr := range attrs {
		if attr.Before == "" && attr.After == plan.Unknown {
			later = append(later, attr.Path)
		} else {
			known = append(known, attr)
		}
	}
	return known, later
}
