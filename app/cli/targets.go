package cli

import (
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

func targetNames(o api.Offering) (names []string) {
	for _, target := range o.Targets {
		names = append(names, target.Name)
	}
	return names
}

// inTarget returns the offerings that have the target, each with that target's own fields. It returns them all for "".
func inTarget(offerings []api.Offering, name string) (found []api.Offering) {
	if name == "" {
		return offerings
	}
	for _, o := range offerings {
		i := slices.Index(targetNames(o), name)
		if i < 0 {
			continue
		}
		target := o.Targets[i]
		if target.Schema != nil {
			o.Fields, o.Schema = target.Fields, target.Schema
		}
		target.Fields, target.Schema = nil, nil
		o.Targets = []api.OfferedTarget{target}
		found = append(found, o)
	}
	return found
}

// targetThatDiffers names a target that has another schema than its offering, or is "".
func targetThatDiffers(offerings []api.Offering) string {
	for _, o := range offerings {
		for _, target := range o.Targets {
			if target.Schema != nil {
				return target.Name
			}
		}
	}
	return ""
}

// targets adds the targets of each place that has any.
func (s *sheet) targets(offerings []api.Offering) {
	for _, o := range offerings {
		if len(o.Targets) > 0 {
			s.heading("Targets in " + o.Environment + " for team " + o.Team + " (choose with --target)")
		}
		for _, target := range o.Targets {
			s.line("  "+target.Name, targetText(target))
		}
	}
}

func targetText(target api.OfferedTarget) string {
	facts := []string{target.Title, firstLine(target.Description)}
	if target.Default {
		facts = append(facts, "the default")
	}
	if target.Schema != nil {
		facts = append(facts, "its fields or their limits are different")
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "; ")
}
