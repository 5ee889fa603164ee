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
	"slices"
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

// Set is a repo's policies as text, which can be sent to another process. It is safe for concurrent use. A nil Set allows everything.
//
// Check and Test compile it first, and nothing bounds their memory. A server calls them through package isolated.
type Set struct {
	Policies, Data []File
	// Options has the defaults filled in.
	Options Options
}

// Load reads the policies under Dir. It returns nil where there are none.
func Load(repo fs.FS, o Options) (*Set, error) {
	s, err := readFiles(repo)
	if err != nil || len(s.Policies) == 0 {
		return nil, err
	}
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	if len(o.Namespaces) == 0 {
		o.Namespaces = []string{defaultNamespace}
	}
	s.Options = o
	return s, nil
}

// Size is the length of all its files.
func (s *Set) Size() int {
	size := 0
	for _, f := range slices.Concat(s.Policies, s.Data) {
		size += len(f.Text)
	}
	return size
}

// compiled is a Set that is ready to run.
type compiled struct {
	modules  map[string]*ast.Module
	data     document
	compiler *ast.Compiler
	rules    []rule
	timeout  time.Duration
}

func (s *Set) compile() (*compiled, error) {
	modules, err := parse(s.Policies, s.Options.OldSyntax)
	if err != nil {
		return nil, err
	}
	data, err := mergeData(s.Data)
	if err != nil {
		return nil, err
	}
	c := &compiled{modules: modules, data: data, timeout: s.Options.Timeout}
	if err := c.link(); err != nil {
		return nil, err
	}
	c.rules, err = findRules(modules, s.Options.Namespaces)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// link compiles the modules against the data. It refuses data at the path of a rule, because the data would silently win.
func (s *compiled) link() error {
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

func (s *compiled) tooSlow() string {
	return fmt.Sprintf("timed out: the limit is %s", s.timeout)
}
