package ownfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/catalog/tfmodule"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/plan"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// identityFile comes last among the var files, so that no file in git can rename a resource.
// It also has the values from the block of the resource's team.
const identityFile = "sutler.tfvars"

// root is the kind's module, run with one resource's values.
type root struct {
	form *catalog.Form
	at   request.Slot
	id   request.RootID
}

// Gather lets later var files win: the platform team's over the resource's, and the server's over both.
func (r root) Gather(files fs.FS, code *tfmodule.Code, builtInState bool) (slot.Layout, error) {
	kind, environment := r.form.Kind, r.form.Resource.Environment
	l := slot.Layout{Identity: identityFile, Block: fmt.Sprintf("in kind %q in sutler.hcl", kind.Name)}
	l.Dir = kind.Dir
	if !builtInState {
		backend, err := settings.Backend(files, environment, r.id)
		if err != nil {
			return l, err
		}
		l.Backend, l.State = backend, backend
	}
	for _, dir := range code.Dirs {
		if err := l.AddTree(files, dir, nil); err != nil {
			return l, err
		}
	}
	if err := l.Include(files, kind.Name, kind.Include); err != nil {
		return l, err
	}
	delete(l.Files, r.at.File) // An included folder may hold it, and the resource's values are no part of its code.
	l.VarFiles = []string{r.at.File}

	for _, platformValues := range layout.PlatformValueFiles(environment, kind.Name, r.form.TargetName()) {
		switch err := l.AddTree(files, platformValues, nil); {
		case err == nil:
			l.VarFiles = append(l.VarFiles, platformValues)
		case !errors.Is(err, fs.ErrNotExist):
			return l, err
		}
	}

	identity, err := tfvars.Write("", r.form.ServerValues(), nil)
	if err != nil {
		return l, err
	}
	l.Files[identityFile] = runner.File{Content: []byte(identity)}
	l.VarFiles = append(l.VarFiles, identityFile)
	return l, nil
}

// Deletion destroys the whole root. The engine needs values even for that.
func (root) Deletion(last request.Content) (request.Content, runner.Scope) {
	return last, runner.Scope{Destroy: true}
}

func (r root) Misread(values tfvars.Values, planJSON []byte) ([]string, error) {
	var planned struct {
		Variables map[string]struct {
			Value json.RawMessage `json:"value"`
		} `json:"variables"`
	}
	if err := json.Unmarshal(planJSON, &planned); err != nil {
		return nil, fmt.Errorf("read the plan's variables: %w", err)
	}
	read := map[string]json.RawMessage{}
	for name, variable := range planned.Variables {
		read[name] = variable.Value
	}
	return r.form.MisreadDefaults(values, read), nil
}

// Classifier is nil, which takes the whole plan for what was asked.
func (root) Classifier(*request.Request, []request.Request) plan.Classifier { return nil }

func (root) NothingMade(_ *request.Request, existing []string) bool { return len(existing) == 0 }

func (root) Outputs(state plan.State, _ string, _ request.Slot) plan.State { return state }

func (root) Kinds() []string { return nil }

func (root) SameNeighbours(slot.Root) bool { return true }
