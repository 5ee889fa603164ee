package catalog

import (
	"io/fs"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/ownroot"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/sharedroot"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Form is a kind as it is offered for one resource: its questions, and what sutler.hcl's guardrails make of the answers.
type Form struct {
	forms.Form
	Kind *Kind
	// Shared is the map that the resource is an entry of, or nil if it has a file of its own.
	Shared *sharedroot.Map
	// Target is the one that the resource is in, or nil.
	Target *settings.Target
	// Team is what the block of the resource's team gives the module.
	Team ownroot.TeamValues
}

// Form returns the form for a resource of the kind. at is its slot, or the zero Slot while it has none.
// Its error is for the platform team to fix.
func (k *Kind) Form(repo fs.FS, id request.ResourceID, at request.Slot) (*Form, error) {
	root, err := k.rootIn(id.Environment)
	if err != nil {
		return nil, err
	}
	target, err := k.settings.TargetOf(id, at.Target)
	if err != nil {
		return nil, err
	}
	slot, err := root.FormSlot(repo, id, at, k.settings.TargetName(id, at.Target))
	if err != nil {
		return nil, err
	}
	slot, team, err := k.withTeamValues(slot, id, at)
	if err != nil {
		return nil, err
	}
	return &Form{Form: forms.New(&k.definition, id, slot), Kind: k, Shared: k.Shared[id.Environment], Target: target, Team: team}, nil
}

// ModuleForm returns the form of the module in dir, with nothing set by a server or a platform team.
func ModuleForm(files fs.FS, dir string) (*Form, error) {
	k := &Kind{Dir: dir}
	if err := k.load(files); err != nil {
		return nil, err
	}
	return &Form{Form: forms.Standalone(&k.definition, k.own.StandaloneSlot()), Kind: k}, nil
}
