package sharedroot

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Engine says which engine a root has to be run with. The zero Engine takes any.
type Engine struct {
	// Command is "tofu", "terraform" or "", and Version a constraint or "".
	Command, Version string
}

var engineCommands = map[string]string{"tofu": "tofu", "opentofu": "tofu", "terraform": "terraform"}

// parseEngine reads an engine's name, which a version or a constraint may follow, as in "tofu ~> 1.10".
func parseEngine(text string) (Engine, error) {
	name, constraint, _ := strings.Cut(request.CleanName(text), " ")
	e := Engine{Command: engineCommands[name], Version: strings.TrimSpace(constraint)}
	_, err := version.NewConstraint(e.Version)
	badName := name != "" && e.Command == ""
	badVersion := e.Version != "" && err != nil
	if badName || badVersion {
		return Engine{}, fmt.Errorf(`engine is %q, and must be like "tofu", "terraform 1.5.7" or "tofu ~> 1.10"`, text)
	}
	return e, nil
}

func (e Engine) String() string { return strings.TrimSpace(e.Command + " " + e.Version) }

// Accepts reports whether an installed engine will do.
func (e Engine) Accepts(command, installed string) bool {
	if e.Command != "" && e.Command != command {
		return false
	}
	if e.Version == "" {
		return true
	}
	constraint, err := version.NewConstraint(e.Version)
	if err != nil {
		return false
	}
	have, err := version.NewVersion(installed)
	return err == nil && constraint.Check(have)
}

// pinnedEngine reads the nearest file in which tofuenv, tfenv or tenv pins a version for dir.
// Their words, such as latest, pin nothing.
func pinnedEngine(repo fs.FS, dir string) Engine {
	for ; ; dir = path.Dir(dir) {
		for _, name := range []string{"opentofu", "terraform"} {
			pin, err := fs.ReadFile(repo, path.Join(dir, "."+name+"-version"))
			if err != nil {
				continue
			}
			engine, err := parseEngine(name + " " + strings.TrimPrefix(string(pin), "\ufeff"))
			if err != nil {
				return Engine{}
			}
			return engine
		}
		if dir == "." {
			return Engine{}
		}
	}
}
