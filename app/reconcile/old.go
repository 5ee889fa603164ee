package reconcile

import (
	"context"

	"github.com/sutler-portal/sutler/app/reconcile/applier/external"
	"github.com/sutler-portal/sutler/app/reconcile/replica"
)

// Desk is external.Reports.
type Desk struct{ *Worker }

type old struct {
	*external.Reports
	CatchUp func(context.Context)
}

// Connect is for Desk.
func (w *Worker) Connect(r *external.Reports, m *replica.Mirror) { w.old = old{r, m.CatchUp} }
