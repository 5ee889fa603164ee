// Package layout says where things live in the platform repo.
package layout

import (
	"path"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Settings is the file that declares teams, environments and kinds.
const Settings = "sutler.hcl"

// Slot returns where a new resource's values go. The slot is stored with the resource, so a
// change here moves nothing.
func Slot(id request.ResourceID) request.Slot {
	return request.Slot{File: path.Join("environments", id.Environment, id.Team, id.Kind, id.Name+".tfvars")}
}

// Root returns the root of a new resource: each has a state of its own.
func Root(id request.ResourceID) request.RootID { return request.RootID(id.String()) }

// PlatformValues returns the var file in which the platform team sets a kind's values for an environment.
func PlatformValues(environment, kind string) string {
	return path.Join("environments", environment, kind+".tfvars")
}

// Backend returns the file that configures an environment's state backend.
func Backend(environment string) string {
	return path.Join("environments", environment, "backend.hcl")
}
