package doctor_test

import (
	"os"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

func expectFault(t *testing.T, dir, want string) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = root.Close() }()
	files, err := gitrepo.WorkTree(root)
	if err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	report := doctor.Report{Out: &said}
	report.Files(t.Context(), files)
	if report.Verdict() == nil || !strings.Contains(said.String(), want) {
		t.Errorf("want a fault with %q in:\n%s", want, &said)
	}
}

func TestCheckFindsAModuleInASubmoduleWhetherOrNotThatIsCheckedOut(t *testing.T) {
	work := testrepo.Clone(t, testrepo.New(t, nil))
	work.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", testrepo.New(t, nil), "vendor")
	work.Write("modules/note/more.tf", `module "lib" { source = "../../vendor/modules/note" }`)
	work.Git("add", "--all")
	work.Git("commit", "--quiet", "--message", "Call a module in a submodule")
	expectFault(t, work.Dir, "git submodule")
	expectFault(t, testrepo.Clone(t, work.Dir).Dir, "git submodule")
}

func TestCheckFindsAReadOutsideTheModulesFolder(t *testing.T) {
	work := testrepo.Clone(t, testrepo.New(t, nil))
	work.Write("guards/deny.json", "{}")
	work.Write("modules/note/more.tf", `locals { guards = fileset("${path.module}/../../guards", "*.json") }`)
	expectFault(t, work.Dir, `modules/note/more.tf:1: This reads guards/deny.json`)
}
