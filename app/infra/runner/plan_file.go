package runner

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// sealedPlanFile is the saved plan of a protected directory.
const sealedPlanFile = "plan.sealed"

// newPlan is where the engine writes a plan that is not saved yet.
type newPlan struct {
	// in runs the commands that name the plan.
	in   *Workspace
	name string
	// memory is nil unless the directory is protected.
	memory *os.File
}

func (w *Workspace) newPlan() (newPlan, error) {
	p, err := w.protection()
	if err != nil {
		return newPlan{}, err
	}
	if p == nil {
		// The engine writes under a name of its own, so that one orphaned by a crash cannot overwrite a later plan.
		return newPlan{in: w, name: filepath.Join(w.path(homeDir), rand.Text()+".tfplan")}, nil
	}
	memory, err := memoryFile()
	if err != nil {
		return newPlan{}, err
	}
	with := *w
	with.files = []*os.File{memory}
	return newPlan{in: &with, name: PlanInMemory, memory: memory}, nil
}

// rewind lets the next command read the plan from its start, on systems where all who open it share one offset.
func (p newPlan) rewind() error {
	if p.memory == nil {
		return nil
	}
	_, err := p.memory.Seek(0, io.SeekStart)
	return err
}

// save makes it the directory's saved plan, and returns the name under which the apply finds it.
func (p newPlan) save() (string, error) {
	if p.memory == nil {
		return p.in.path(planFile), os.Rename(p.name, p.in.path(planFile))
	}
	content, err := contentOf(p.memory)
	if err != nil {
		return "", err
	}
	return PlanInMemory, p.in.writeRecord(sealedPlanFile, content)
}

func (p newPlan) close() {
	if p.memory != nil {
		discard(p.memory)
	}
}
