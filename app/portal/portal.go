// Package portal is what people do. Pages and the API reach requests and resources only through its services, each in a
// package of its own below this one. A method that takes an actor checks their rights, with package access, before it
// reveals or changes anything.
//
// This package only builds the services and puts them together.
package portal

import (
	"context"
	"log/slog"
	"time"

	"github.com/sutler-portal/sutler/app/core/forgeword"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/embedded"
	"github.com/sutler-portal/sutler/app/infra/keys"
	"github.com/sutler-portal/sutler/app/infra/notify"
	"github.com/sutler-portal/sutler/app/infra/oidc"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/infra/tfstate"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/app/portal/appliers"
	"github.com/sutler-portal/sutler/app/portal/bundles"
	"github.com/sutler-portal/sutler/app/portal/dashboard"
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/manualmrs"
	"github.com/sutler-portal/sutler/app/portal/notices"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/ownership"
	"github.com/sutler-portal/sutler/app/portal/repeats"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/app/portal/secrets"
)

// Portal is the set of services that packages web and api receive.
type Portal struct {
	Identity  *identity.Service
	Offers    *offers.Service
	Requests  *requests.Service
	Bundles   *bundles.Service
	Resources *resources.Service
	Dashboard *dashboard.Service
	Notices   *notices.Service
	Ownership *ownership.Service
	ManualMRs *manualmrs.Service
	Appliers  *appliers.Service
	Admin     *admin.Service
	Repeats   *repeats.Service
	Secrets   *secrets.Service

	// Source reads the platform repo.
	Source *platform.Source
	// ForgeWord is what the forge calls a merge request.
	ForgeWord forgeword.Word
	// Keys signs the tokens that forms carry.
	Keys *keys.Ring
	// SSO is nil on a demo that has no single sign-on.
	SSO *oidc.Provider
	// SessionLife is how long a sign-in lasts at most.
	SessionLife time.Duration
	// CatchUp, if set, fetches what other nodes have seen of main. It is called before each page and each call to the API.
	CatchUp func(context.Context)
	Now     func() time.Time
}

// Config is what the services are built from.
type Config struct {
	Store  *store.Store
	Source *platform.Source
	State  *tfstate.Backend
	Keys   *keys.Ring
	// Directory may be nil where nobody signs in, as in a test that makes its own actors.
	Directory *identity.Directory
	Forge     forge.Forge
	ForgeWord forgeword.Word
	// Embedded has the pages of the embedded forge. It is nil on an installation that never used that.
	Embedded *embedded.Forge
	// Targets are where notices go besides the portal.
	Targets []notify.Target

	// ApplierReports takes what external appliers report.
	ApplierReports appliers.Reports
	// ForgeFailure, if set, says why the forge cannot be read just now, or returns nil.
	ForgeFailure func() error
	// CatchUp, if set, fetches what other nodes have seen of main.
	CatchUp func(context.Context)

	Now    func() time.Time
	Logger *slog.Logger
}

// New builds the services.
func New(c Config) *Portal {
	users := c.Directory
	if users == nil {
		users = &identity.Directory{Store: c.Store, Source: c.Source, Keys: c.Keys, Now: c.Now, Logger: c.Logger}
	}
	p := &Portal{
		Identity:  identity.New(users),
		Offers:    offers.New(c.Source, c.ForgeFailure),
		Resources: resources.New(c.Store, c.Source, c.Keys),
		Notices:   notices.New(c.Store, c.Source, users, c.Targets, c.Now),
		Ownership: ownership.New(c.Store, c.Source, c.Forge, c.Now, c.Logger),
		ManualMRs: manualmrs.New(c.Store, c.ForgeWord, c.Now),
		Appliers:  appliers.New(c.Store, c.Source, c.ApplierReports, c.Now),
		Admin:     admin.New(c.Store, c.Source, c.State, c.Targets, c.Now),
		Repeats:   repeats.New(c.Store, c.Keys, c.Logger),
		Secrets:   secrets.New(c.Store, c.Source, c.Keys, c.Now),

		Source:      c.Source,
		ForgeWord:   c.ForgeWord,
		Keys:        c.Keys,
		SSO:         users.SSO,
		SessionLife: users.SessionLife,
		CatchUp:     c.CatchUp,
		Now:         c.Now,
	}
	p.Admin.Demo = users.Demo
	p.Requests = requests.New(requests.Config{
		Store: c.Store, Source: c.Source, Keys: c.Keys, Forge: c.Forge, Embedded: c.Embedded, Resources: p.Resources, Now: c.Now,
	})
	p.Bundles = bundles.New(bundles.Config{
		Store: c.Store, Source: c.Source, Keys: c.Keys, Requests: p.Requests, Resources: p.Resources, Now: c.Now,
	})
	p.Dashboard = dashboard.New(c.Store, c.Source, p.Offers, p.Requests, p.Resources)
	return p
}
