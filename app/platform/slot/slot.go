// Package slot says what Sutler needs to know of a place that holds a resource's values. Each kind of slot is a package
// below this one, and package platform picks among them. Nothing else has to know which kind a resource has.
package slot

import (
	"io/fs"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/runner"
)

// Repo is the platform repo at one commit.
type Repo struct {
	Files fs.FS
	// Catalog is nil where sutler.hcl cannot be read at that commit, or has not been.
	Catalog *catalog.Catalog
}

// Kind is one way to keep resources' values in the platform repo.
type Kind interface {
	// Read returns what a slot holds, in a form that is the same for the same values as far as the kind can tell.
	// The error is a *tfvars.Refusal where the file is at fault.
	Read(repo Repo, at request.Slot) (request.Content, error)
	// Write returns the slot's whole file as it is once the slot holds values.
	Write(files fs.FS, at request.Slot, values request.Content) (request.Content, error)
	// MustRewrite reports that an edit which was made on base cannot be merged into main, and has to be made again there.
	// base is only called if it matters, since finding it takes a walk through the history.
	MustRewrite(base func() (fs.FS, error), main fs.FS, at request.Slot) (bool, error)

	// Place returns a resource that is yet to be made, with the slot and the root that it would get.
	Place(repo Repo, id request.ResourceID) request.Resource
	// Locate returns a resource with the slot and the root that it has by this catalog.
	Locate(c *catalog.Catalog, resource request.Resource) request.Resource
	// Adoptable lists what the repo holds for like's kind and environment without naming a team, as if each were applied as it stands.
	Adoptable(c *catalog.Catalog, like request.ResourceID) []request.Resource
	// Objects tells which of its root's objects the resource makes with any of those values.
	Objects(c *catalog.Catalog, id request.ResourceID, at request.Slot, versions ...request.Content) Objects

	// Root returns the root that the resource of that form is planned in.
	Root(form *catalog.Form, at request.Slot, id request.RootID) Root
}

// Root is a resource's root at one commit, as far as that depends on the kind of slot.
type Root interface {
	// Gather says what goes into the work directory. With builtInState it uses no backend that the repo configures.
	Gather(files fs.FS, code *tfmodule.Code, builtInState bool) (Layout, error)
	// Deletion says how the resource is planned away. last are its last values.
	Deletion(last request.Content) (held request.Content, scope runner.Scope)
	// Misread names the blank fields for which a plan has another value than the default that the form shows.
	Misread(values tfvars.Values, planJSON []byte) ([]string, error)

	// Classifier tells a request's own objects from the rest of a plan. passing are the requests that were landing while it was made.
	Classifier(r *request.Request, passing []request.Request) plan.Classifier
	// NothingMade reports that no apply has made any part of a new resource. existing are the objects in the state.
	NothingMade(r *request.Request, existing []string) bool
	// Outputs returns the state with only the outputs of the resource of that kind in that slot.
	Outputs(state plan.State, kind string, at request.Slot) plan.State

	// Kinds names the kinds whose resources are in this root beside the resource. There is none if it has the root to itself.
	Kinds() []string
	// SameNeighbours reports whether the root at another commit has the same values for all those other resources.
	SameNeighbours(other Root) bool
}

// Objects are those in a state or a plan that one resource makes.
type Objects interface {
	Owns(address string) bool
	OwnsAny(addresses []string) bool
	// Whole reports that they are all that the root has. Only then is what concerns no one object, such as a failed
	// check, certain not to be about another team.
	Whole() bool
}

// OwnAddresses picks the addresses of the resource's objects.
func OwnAddresses(objects Objects, addresses []string) []string {
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool { return !objects.Owns(address) })
}

// OwnChanges picks the changes to the resource's objects.
func OwnChanges(objects Objects, changes []plan.Change) []plan.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change plan.Change) bool { return !objects.Owns(change.Address) })
}
