package platform

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/core/usage"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform/slot"
)

// PlainCommands returns the shell commands that plan the root in a checkout as Sutler does. They run in the root's directory.
// Where the state is Sutler's own, they use a local one. moreVarFiles are files outside the repo.
func (r *Root) PlainCommands(engine string, moreVarFiles ...string) string {
	var b strings.Builder
	if !r.OwnBackend {
		backend := r.Backend
		if r.BuiltInState() {
			backend = runner.LocalBackend
		}
		fmt.Fprintf(&b, "cat > %s <<'END_OF_BACKEND'\n%sEND_OF_BACKEND\n", usage.ShellWord(r.BackendFile()), backend)
	}
	if r.Workspace != "" {
		fmt.Fprintf(&b, "export TF_WORKSPACE=%s\n", usage.ShellWord(r.Workspace))
	}
	varFlags := r.Flags("-var-file", r.committedVarFiles()...)
	if !r.identityIsCommitted() {
		fmt.Fprintf(&b, "cat > %s <<'END_OF_IDENTITY'\n%sEND_OF_IDENTITY\n", r.Identity, r.Files[r.Identity].Content)
		varFlags = append(varFlags, "-var-file="+r.Identity)
	}
	for _, name := range moreVarFiles {
		varFlags = append(varFlags, "-var-file="+name)
	}
	b.WriteString(commandLine([]string{engine, "init"}, r.Flags("-backend-config", r.BackendConfig), varFlags))
	b.WriteString(commandLine([]string{engine, "plan"}, varFlags))
	return b.String()
}

func commandLine(parts ...[]string) string {
	words := slices.Concat(parts...)
	for i, word := range words {
		words[i] = usage.ShellWord(word)
	}
	return strings.Join(words, " ") + "\n"
}

func (r *Root) committedVarFiles() []string {
	return slices.DeleteFunc(slices.Clone(r.VarFiles), func(name string) bool { return name == r.Identity })
}

// identityIsCommitted is false if the files in git would give the resource another name, team or environment than Sutler does.
// One that was written by hand may leave them out, and the values of a team's block are in no var file.
func (r *Root) identityIsCommitted() bool {
	if r.Identity == "" {
		return true
	}
	committed := tfvars.Values{}
	for _, name := range r.committedVarFiles() {
		file, _ := slot.ReadFile(r.From.Files, name) // What cannot be read sets nothing.
		maps.Copy(committed, Values(file))
	}
	for name, value := range r.Form.ServerValues() {
		if given, set := committed[name]; !set || !tfvars.Same(given, value) {
			return false
		}
	}
	return true
}
