package widgets

import (
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/resources"
	"github.com/sutler-portal/sutler/views/ui"
)

// ResourceRow is a resource in a list.
type ResourceRow struct {
	resources.Resource
	// DriftCheckFailed is true if the last check for drift could not be made.
	DriftCheckFailed bool
}

// timeLabel says what the resource's AppliedAt stands for.
func (r ResourceRow) timeLabel() string {
	if r.Inputs == "" {
		return "given to the team"
	}
	return "applied"
}

// warnings returns a status for each thing that is wrong with the resource.
func (r ResourceRow) warnings() []ui.Status {
	var list []ui.Status
	if r.Gone.Team {
		list = append(list, ui.Status{Tone: ui.Wait, Label: "Its team is gone"})
	}
	switch {
	case r.Sync == resources.Drifted && r.Behind():
		list = append(list, SyncStatus(resources.Drifted), SyncStatus(resources.OutOfSync))
	case r.Sync == resources.Drifted || r.Sync == resources.OutOfSync:
		list = append(list, SyncStatus(r.Sync))
	case r.DriftCheckFailed || r.Lag == platform.Unreadable:
		list = append(list, ui.Status{Tone: ui.Plain, Label: "Could not be checked"})
	}
	if r.Health == resources.Unhealthy {
		list = append(list, HealthStatus(r.Health))
	}
	return list
}

var syncStatuses = map[resources.Sync]ui.Status{
	resources.Synced:      {Tone: ui.Good, Label: "Up to date"},
	resources.OutOfSync:   {Tone: ui.Wait, Label: "Not applied yet"},
	resources.Drifted:     {Tone: ui.Bad, Label: "Changed outside Sutler"},
	resources.SyncUnknown: {Tone: ui.Plain, Label: "Unknown"},
}

// SyncStatus says whether a resource is as git says.
func SyncStatus(sync resources.Sync) ui.Status { return syncStatuses[sync] }

var healthStatuses = map[resources.Health]ui.Status{
	resources.Healthy:       {Tone: ui.Good, Label: "Working"},
	resources.Unhealthy:     {Tone: ui.Bad, Label: "Not working"},
	resources.HealthUnknown: {Tone: ui.Plain, Label: "Unknown"},
}

// HealthStatus says whether a resource works.
func HealthStatus(health resources.Health) ui.Status { return healthStatuses[health] }
