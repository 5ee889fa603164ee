package widgets

import (
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views/ui"
)

// ResourceRow is a resource in a list.
type ResourceRow struct {
	portal.Resource
	// DriftCheckFailed is true if the last check for drift could not be made.
	DriftCheckFailed bool
}

// timeLabel says what the resource's AppliedAt stands for.
func (r ResourceRow) timeLabel() string {
	if r.Inputs == "" {
		return "given to it"
	}
	return "applied"
}

// warnings returns a status for each thing that is wrong with the resource.
func (r ResourceRow) warnings() []ui.Status {
	var list []ui.Status
	switch {
	case r.Sync == portal.Drifted && r.Behind():
		list = append(list, SyncStatus(portal.Drifted), SyncStatus(portal.OutOfSync))
	case r.Sync == portal.Drifted || r.Sync == portal.OutOfSync:
		list = append(list, SyncStatus(r.Sync))
	case r.DriftCheckFailed || r.Lag == platform.Unreadable:
		list = append(list, ui.Status{Tone: ui.Plain, Label: "Sync unknown"})
	}
	if r.Health == portal.Unhealthy {
		list = append(list, HealthStatus(r.Health))
	}
	return list
}

var syncStatuses = map[portal.Sync]ui.Status{
	portal.Synced:      {Tone: ui.Good, Label: "Matches git"},
	portal.OutOfSync:   {Tone: ui.Wait, Label: "Behind git"},
	portal.Drifted:     {Tone: ui.Bad, Label: "Drifted"},
	portal.SyncUnknown: {Tone: ui.Plain, Label: "Unknown"},
}

// SyncStatus says whether a resource is as git says.
func SyncStatus(sync portal.Sync) ui.Status { return syncStatuses[sync] }

var healthStatuses = map[portal.Health]ui.Status{
	portal.Healthy:       {Tone: ui.Good, Label: "Working"},
	portal.Unhealthy:     {Tone: ui.Bad, Label: "Not working"},
	portal.HealthUnknown: {Tone: ui.Plain, Label: "Unknown"},
}

// HealthStatus says whether a resource works.
func HealthStatus(health portal.Health) ui.Status { return healthStatuses[health] }
