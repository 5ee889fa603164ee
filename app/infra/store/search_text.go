package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// maxValueText is how many characters of a slot's values a search covers. It keeps a long list from slowing every search.
const maxValueText = 4000

// targetMark starts the search text of a row that records a target. Any other starts with an ID, so no user's text can pass for it.
const targetMark = "@"

func targetPrefix(target string) string {
	if target == "" {
		return ""
	}
	return targetMark + target + " "
}

// requestSearchText is what a search for requests goes through. It has the ticket of every revision, and the latest values.
func requestSearchText(r *request.Request) string {
	words := []string{string(r.ID), r.Resource.String(), r.Title(), r.Asked.By.Name, r.Reason, r.Ticket}
	if r.Move != nil {
		words = append(words, r.Move.To.String())
	}
	for _, rev := range r.Revisions() {
		if rev.FormerTicket != nil {
			words = append(words, *rev.FormerTicket)
		}
	}
	for _, name := range r.Current.Names {
		words = append(words, name.Name)
	}
	return targetPrefix(r.Slot.Target) + Fold(append(words, textValues(r.Current.Values().Text))...)
}

// searchText is what a search for resources goes through.
func searchText(resource request.Resource) string {
	words := []string{resource.ID.String(), resource.Slot.Key}
	for _, output := range resource.Outputs {
		words = append(words, output.Text())
	}
	return targetPrefix(resource.Slot.Target) + Fold(append(words, textValues(resource.Applied))...)
}

// textValues joins the strings among a slot's values, without names and comments. None is a secret: whoever sees a
// resource may read its slot, and a slot with a sensitive variable is refused before anything is stored.
func textValues(slot string) string {
	values, err := tfvars.Parse("", []byte(slot))
	if err != nil {
		return "" // It is still found by its name.
	}
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, value := range cty.DeepValues(values[name]) {
			if value.Type() == cty.String && !value.IsNull() {
				texts = append(texts, value.AsString())
			}
		}
	}
	return fmt.Sprintf("%.*s", maxValueText, strings.Join(texts, " "))
}
