package requestviews

import (
	"net/url"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/widgets"
)

func (v Detail) transfer() widgets.Transfer {
	t := widgets.Transfer{From: v.Resource, To: v.Move.To, Names: v.Current.Names, Leases: v.Leases, Counted: len(v.Pools) > 0}
	if p := v.Current.Plan; p != nil {
		t.Cost = p.Cost
	}
	return t
}

// filesOfEdit returns where the values are before the current revision, and where after it. Only a transfer has two files.
func (v Detail) filesOfEdit() (from, to request.Slot) {
	from, to = v.Slot, v.Slot
	if v.Current.Edit.Before.Moved {
		from = v.Move.Slot
	}
	if v.Current.Edit.After.Moved {
		to = v.Move.Slot
	}
	return from, to
}

// transferAgainPath is the form of a transfer, filled in from one that was turned down.
func (v Detail) transferAgainPath() string {
	query := url.Values{"to_team": {v.Move.To.Team}}
	if v.Move.To.Name != v.Resource.Name {
		query.Set("to_name", v.Move.To.Name)
	}
	return paths.Transfer(v.Resource) + "?" + query.Encode()
}
