// Package policy judges a plan by the Rego policies of the platform repo, which are written as for
// Conftest. Where Conftest would let a plan pass because it cannot read a rule, this is an error.
//
// A policy sees the plan's secrets in clear, and its messages hold whatever it puts in them.
package policy

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
)

// Dir is where a platform repo keeps its policies.
const Dir = "policies"

const (
	defaultNamespace = "main"
	defaultTimeout   = 10 * time.Second
)

// Options says how policies are read and run. The zero value is Rego v1, "main" and ten seconds.
type Options struct {
	// OldSyntax reads Rego v0.
	OldSyntax bool
	// Namespaces names the packages whose rules count. "*" means all.
	Namespaces []string
	// Timeout limits one check, and each test.
	Timeout time.Duration
}

// Set is a repo's policies, compiled. It is safe for concurrent use. A nil Set allows everything.
type Set struct {
	modules  map[string]*ast.Module
	data     document
	compiler *ast.Compiler
	rules    []rule
	timeout  time.Duration
}

// Load compiles the policies under Dir. It returns nil where there are none.
func Load(repo fs.FS, o Options) (*Set, error) {
	policies, dataFiles, err := readFiles(repo)
	if err != nil || len(policies) == 0 {
		return nil, err
	}
	s := &Set{timeout: cmp.Or(o.Timeout, defaultTimeout)}
	if s.modules, err = parse(policies, o.OldSyntax); err != nil {
		return nil, err
	}
	if s.data, err = mergeData(dataFiles); err != nil {
		return nil, err
	}
	if err := s.compile(); err != nil {
		return nil, err
	}
	if len(o.Namespaces) == 0 {
		o.Namespaces = []string{defaultNamespace}
	}
	if s.rules, err = findRules(s.modules, o.Namespaces); err != nil {
		return nil, err
	}
	return s, nil
}

// compile refuses data at the path of a rule, because the data would silently win.
func (s *Set) compile() error {
	ctx, store := context.Background(), inmem.NewFromObject(s.data)
	err := storage.Txn(ctx, store, storage.TransactionParams{}, func(txn storage.Transaction) error {
		s.compiler = newCompiler().WithPathConflictsCheck(storage.NonEmpty(ctx, store, txn))
		s.compiler.Compile(s.modules)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the data in %s/: %w", Dir, err)
	}
	return explain(s.compiler.Errors)
}

func (s *Set) tooSlow() string {
	return fmt.Sprintf("timed out: the limit is %s", s.timeout)
}
