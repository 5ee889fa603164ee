package platform

import (
	"maps"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/keys"
)

// Lag is how git is ahead of a resource's last apply.
type Lag int

// The ways in which git can be ahead.
const (
	NoLag Lag = iota
	// Unreadable means that git cannot say just now.
	Unreadable
	ValuesChanged
	Removed
	// Added is a file of values that no request has made, and that has never been applied.
	Added
	CodeChanged
	// Unfinished is an import that left out some of the module.
	Unfinished
)

// Comparable reports that git says what an applied resource should be, so that it can be checked for drift.
func (l Lag) Comparable() bool {
	return l == NoLag || l == ValuesChanged || l == CodeChanged || l == Unfinished
}

// Lag compares git with a resource, whose slot and root have to be those at this commit. It also returns the digest of the root's inputs.
func (s *Snapshot) Lag(ring *keys.Ring, resource request.Resource) (Lag, string) {
	slot, err := s.ReadSlot(resource.Slot)
	inputs := s.inputsOf(ring, resource)
	switch {
	case err != nil:
		return Unreadable, inputs
	case !slot.Present:
		return Removed, inputs
	case resource.AppliedAt.IsZero():
		return Added, inputs
	case !sameValues(slot.Text, resource.Applied):
		return ValuesChanged, inputs
	case inputs == "":
		return Unreadable, inputs
	case resource.Partial:
		return Unfinished, inputs
	case resource.Inputs != "" && inputs != resource.Inputs:
		return CodeChanged, inputs
	}
	return NoLag, inputs
}

// SameInputs reports whether two versions of a slot set the same values, and name the same secrets.
func SameInputs(a, b request.Content) bool {
	return tfvars.Equal(Values(a), Values(b)) && sameSecrets(a, b)
}

func sameSecrets(a, b request.Content) bool {
	return maps.Equal(a.Notes(request.SecretNote), b.Notes(request.SecretNote))
}

// sameValues reports whether two texts set the same values and name the same secrets, whatever their other comments and layout.
func sameValues(a, b string) bool {
	if a == b {
		return true
	}
	x, errX := tfvars.Parse("", []byte(a))
	y, errY := tfvars.Parse("", []byte(b))
	return errX == nil && errY == nil && tfvars.Equal(x, y) && sameSecrets(request.Holding(a), request.Holding(b))
}

// inputsKey is what a root's inputs depend on, besides the commit.
type inputsKey struct {
	root      request.RootID
	kind      string
	resource  request.ResourceID
	placement request.Placement
}

// inputsOf is "" where the root cannot be gathered.
func (s *Snapshot) inputsOf(ring *keys.Ring, resource request.Resource) (inputs string) {
	key := inputsKey{root: resource.Root, kind: resource.ID.Kind, placement: resource.Slot.Placement}
	if !resource.Slot.Traits().SharesRoot {
		key.resource = resource.ID // A transfer keeps the root, and changes the identity in its files.
	}
	if seen, found := s.inputs.Load(key); found {
		inputs, _ = seen.(string)
		return inputs
	}
	if root, err := s.Root(resource.ID, resource.Slot, resource.Root); err == nil {
		inputs = root.Inputs(ring)
	}
	s.inputs.Store(key, inputs)
	return inputs
}
