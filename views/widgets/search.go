package widgets

import "github.com/sutler-portal/sutler/views/ui"

// offersFacet reports whether there is a choice to make, or one to take back.
func offersFacet(values []string, chosen string) bool {
	return len(values) > 1 || (len(values) == 1 && chosen != "")
}

// facetOptions starts with the option that chooses none, whose label is all.
func facetOptions(all string, values []string) []ui.Option {
	list := []ui.Option{{Label: all}}
	for _, value := range values {
		list = append(list, ui.Option{Value: value, Label: value})
	}
	return list
}
