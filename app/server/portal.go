package server

import (
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/portal/identity"
)

// newDirectory builds what finds a user's roles. It needs neither the portal nor the worker, and both use it.
func (s *Server) newDirectory(p *parts) *identity.Directory {
	return &identity.Directory{
		Store: p.Store, Source: p.source, Keys: p.Keys, Now: p.ext.Now, Logger: p.log,
		SSO: p.sso, Demo: p.ext.Accounts != nil, Lifetimes: s.settings.Lifetimes,
	}
}

// newPortal builds what people do. It hands an external applier's reports on to package reconcile.
func newPortal(p *parts, m *machine) *portal.Portal {
	return portal.New(portal.Config{
		Store: p.Store, Source: p.source, State: p.state, Keys: p.Keys, Directory: p.users,
		Forge: p.forge, ForgeWord: p.forge.Capabilities().Word, Embedded: p.embedded, Targets: p.config.Targets,
		ApplierReports: m.reports, ForgeFailure: m.watcher.Failure, CatchUp: m.mirror.CatchUp,
		Now: p.ext.Now, Logger: p.log,
	})
}
