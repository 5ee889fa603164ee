package resourceviews

import (
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/admin"
)

// States is the view model of the page of a root's state versions.
type States struct {
	Resource request.Resource
	Versions []StateVersion
	// Latest is the version in use, and Next the one that the next page starts after. Each is 0 if there is none.
	Latest, Next int64
	// Typed is a restore that was refused, and Refusal the reason.
	Typed   admin.RestoreForm
	Refusal string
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

// next is "" on the last page.
func (v States) next() string {
	if v.Next == 0 {
		return ""
	}
	return strconv.FormatInt(v.Next, 10)
}
