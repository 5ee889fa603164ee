package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/resourceviews"
)

func (s resourceHandlers) ledger(c echo.Context, a access.Actor) error {
	ledger, err := s.portal.Resources.Ledger(c.Request().Context(), a)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, resourceviews.LedgerPage(s.frame(c), ledgerView(ledger, numberIn(c, "page"))))
}

func ledgerView(ledger resources.Ledger, page int) resourceviews.Ledger {
	v := resourceviews.Ledger{
		Pools:     ledger.Pools,
		TeamPools: ledger.TeamPools,
		Overdrawn: ledger.Overdrawn(),
		Holdings:  listing.Paginate(ledger.Holdings, page),
		Spending:  ledger.Spending,
	}
	for _, leased := range ledger.Leases {
		v.Leases = append(v.Leases, resourceviews.Lease{Lease: leased.Lease, Resource: leased.Resource})
	}
	return v
}
