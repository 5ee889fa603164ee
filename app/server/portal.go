package server

import (
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/reconcile"
)

// newPortal builds what people do. It hands an external applier's reports on to the worker.
func (s *Server) newPortal(p *parts, worker *reconcile.Worker, forgeFailure func() error) *portal.Portal {
	return &portal.Portal{
		Store: p.Store, Source: p.source, State: p.state, Keys: p.Keys, Targets: p.config.Targets,
		Forge: p.forge, Embedded: p.embedded, ForgeFailure: forgeFailure, CatchUp: worker.CatchUp, Desk: reconcile.Desk{Worker: worker},
		SSO: p.sso, Demo: p.ext.Accounts != nil, Lifetimes: s.settings.Lifetimes,
		Now: p.ext.Now, Logger: p.log,
	}
}
