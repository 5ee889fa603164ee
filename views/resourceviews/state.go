package resourceviews

import (
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/views/widgets"
)

// States is the view model of the page of a root's state versions.
type States struct {
	Resource request.Resource
	Versions []StateVersion
	// Latest is the version in use, and Next the one that the next page starts after. Each is 0 if there is none.
	Latest, Next int64
	// HasSecrets is true for a state with a team's secrets, which cannot be downloaded.
	HasSecrets bool
	// Typed is a restore that was refused, and Problems say why.
	Typed    admin.RestoreForm
	Problems widgets.FormProblems
}

// StateVersion is one saved state.
type StateVersion struct {
	Version int64
	Saved   time.Time
	Bytes   int
	// Request saved it, unless an admin did, by restoring the version RestoredFrom.
	Request      request.ID
	RestoredFrom int64
}

func (v StateVersion) size() string { return humanize.Bytes(uint64(max(v.Bytes, 0))) }

// restorable lists the versions to choose from. One that was chosen on another page of the list stays among them.
func (v States) restorable() []int64 {
	var versions []int64
	for _, version := range v.Versions {
		if version.Version != v.Latest {
			versions = append(versions, version.Version)
		}
	}
	if chosen := v.Typed.Version; chosen > 0 && chosen < v.Latest && !slices.Contains(versions, chosen) {
		versions = append(versions, chosen)
	}
	return versions
}

// next is "" on the last page.
func (v States) next() string {
	if v.Next == 0 {
		return ""
	}
	return strconv.FormatInt(v.Next, 10)
}
