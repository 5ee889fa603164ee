// Package dashboard builds the pages that sum up offers, requests and resources together: the start page, and each team's.
package dashboard

import (
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// Service combines the other services. Each of them limits what it returns to what the actor may see.
type Service struct {
	store     *store.Store
	source    *platform.Source
	offers    *offers.Service
	requests  *requests.Service
	resources *resources.Service
}

// New returns the service.
func New(db *store.Store, source *platform.Source, o *offers.Service, req *requests.Service, res *resources.Service) *Service {
	return &Service{store: db, source: source, offers: o, requests: req, resources: res}
}
