package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

const oldSyntaxHint = "If these policies use the older syntax, set `rego = \"v0\"` in the `policy` block of sutler.hcl"

// withheld lists the built-ins that reach the network or the host. The two for JSON schemas
// follow a $ref to a URL or a file.
var withheld = []string{"http.send", "net.lookup_ip_addr", "opa.runtime", "json.match_schema", "json.verify_schema"}

func newCompiler() *ast.Compiler {
	allowed := ast.CapabilitiesForThisVersion()
	allowed.Builtins = slices.DeleteFunc(slices.Clone(allowed.Builtins), func(b *ast.Builtin) bool {
		return slices.Contains(withheld, b.Name)
	})
	allowed.AllowNet = []string{} // Nil would allow every host.
	return ast.NewCompiler().WithCapabilities(allowed).WithEnablePrintStatements(false)
}

func parse(files []File, oldSyntax bool) (map[string]*ast.Module, error) {
	version := ast.RegoV1
	if oldSyntax {
		version = ast.RegoV0
	}
	modules := map[string]*ast.Module{}
	for _, f := range files {
		module, err := parseAs(f, version)
		if err != nil {
			return nil, explainSyntax(f, err)
		}
		if module.Package.Path[1].Equal(ast.StringTerm(factsKey)) {
			return nil, fmt.Errorf("%s: data.%s is set by Sutler. Give the package another name", where(module.Package.Location), factsKey)
		}
		modules[f.Name] = module
	}
	return modules, nil
}

func parseAs(f File, version ast.RegoVersion) (*ast.Module, error) {
	return ast.ParseModuleWithOpts(f.Name, f.Text, ast.ParserOptions{RegoVersion: version, ProcessAnnotation: true})
}

func explainSyntax(f File, err error) error {
	if !strings.Contains(err.Error(), f.Name+":") {
		err = fmt.Errorf("%s:1: %w", f.Name, err)
	}
	if _, asOld := parseAs(f, ast.RegoV0); asOld == nil {
		return fmt.Errorf("%w\n%s", err, oldSyntaxHint)
	}
	return err
}

func explain(problems ast.Errors) error {
	var errs []error
	for _, problem := range problems {
		var err error = problem
		name, undefined := strings.CutPrefix(problem.Message, "undefined function ")
		switch {
		case undefined && slices.Contains(withheld, name):
			err = fmt.Errorf("%s: %s is not available, because policies may not reach the network or the host. "+
				"Keep what the rule needs in a data file in %s/", where(problem.Location), name, Dir)
		case strings.Contains(problem.Message, "deprecated built-in"):
			err = fmt.Errorf("%w\n%s", problem, oldSyntaxHint)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func where(l *ast.Location) string {
	if l == nil {
		return Dir
	}
	return fmt.Sprintf("%s:%d", l.File, l.Row)
}
