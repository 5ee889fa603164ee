package web

import (
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/widgets"
)

// freezeView is the view model of a freeze. It is nil if freeze is.
func freezeView(freeze *store.Freeze) *widgets.Freeze {
	if freeze == nil {
		return nil
	}
	return &widgets.Freeze{Until: freeze.Until, Reason: freeze.Reason}
}

func resourceRowView(r resources.Resource) widgets.ResourceRow {
	return widgets.ResourceRow{Resource: r, DriftCheckFailed: r.Drift.Failure != nil}
}

// convert returns the view of each item.
func convert[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

// convertPage is convert for one page of a list.
func convertPage[T, V any](list listing.Paged[T], view func(T) V) listing.Paged[V] {
	return listing.Paged[V]{Paging: list.Paging, Items: convert(list.Items, view)}
}
