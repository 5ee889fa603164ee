package views_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/sutler-portal/sutler/"

// An import is not the only way to depend on a package: a template can also reach its types through a field of one of
// the portal's results.
func TestViewsUseNothingFromInfra(t *testing.T) {
	const format = `{{.ImportPath}}|{{.Export}}|{{.Dir}}|{{join .GoFiles " "}}`
	out, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-f", format, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	fset, exports := token.NewFileSet(), map[string]string{}
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	for line := range strings.Lines(string(out)) { // A package comes after all that it imports.
		fields := strings.Split(line, "|")
		path, dir, names := fields[0], fields[2], strings.Fields(fields[3])
		exports[path] = fields[1]
		if !strings.HasPrefix(path, module+"views") {
			continue
		}
		var files []*ast.File
		for _, name := range names {
			file, err := parser.ParseFile(fset, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		if _, err := config.Check(path, fset, files, &info); err != nil {
			t.Fatal(err)
		}
		for name, object := range info.Uses {
			if object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), module+"app/infra/") {
				t.Errorf("%s uses %s of %s; give the page a view model", fset.Position(name.Pos()), name, object.Pkg().Path())
			}
		}
	}
}
