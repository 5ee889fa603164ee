package listing

import (
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// narrowToTarget has a search find only what is in the typed target, which may be "". That includes what records no target and
// counts as being there.
func narrowToTarget(source *platform.Source, search *Search, typed string) error {
	search.Target = request.CleanName(typed)
	if search.Target == "" {
		return nil
	}
	if err := CheckLength(search.Target); err != nil {
		return err
	}
	main, err := source.Main()
	if err != nil {
		return err
	}
	for _, environment := range main.Catalog.Environments {
		for _, kind := range main.Catalog.Kinds {
			if environment.ImpliedTarget(kind.Name) == search.Target {
				search.ImpliedInTarget = append(search.ImpliedInTarget, request.ResourceID{Environment: environment.Name, Kind: kind.Name})
			}
		}
	}
	return nil
}

func checkTargetSpelling(main *platform.Snapshot, typed string) error {
	name := request.CleanName(typed)
	if name == "" || slices.ContainsFunc(main.Catalog.Environments, func(e settings.Environment) bool { return e.Target(name) != nil }) {
		return nil
	}
	return fault.InvalidField("target", "There is no such target. Check its spelling.")
}
