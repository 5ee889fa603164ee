// Package conflict has the refusals that more than one of the portal's services gives.
package conflict

import (
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Taken says that the team has a resource of that name, or an open request to create one.
func Taken(id request.ResourceID, requested bool) error {
	has := "already has"
	if requested {
		has = "has already asked for"
	}
	return fault.Taken("Team %s %s a resource of this type named %s in %s. Choose another name.", id.Team, has, id.Name, id.Environment)
}

// Busy says that the resource has an open request.
func Busy() error {
	return fault.Conflict("This resource has an open request, and can have only one at a time. Edit that request, or wait until it is closed.")
}

// Unreadable says that the resource's values in git do not parse.
func Unreadable(cause error) error {
	return fault.Conflict("The platform team has to fix the resource's file first: %s", cause)
}
