package catalog

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

const (
	// maxLocalChain is how many locals may each depend on the next. One that lies deeper is unknown.
	maxLocalChain = 500
	// maxValues is the most bytes that a resource's values take in their file.
	maxValues = 512 << 10
	// maxStrangers is how many unknown names one answer is told of.
	maxStrangers = 100
)

// budget is the work that one or more scopes may do.
type budget struct {
	*bounded.Budget
	// endedAt is the expression that used it up, or nil.
	endedAt hcl.Expression
}

func newBudget(cancel <-chan struct{}) *budget { return &budget{Budget: bounded.NewBudget(cancel)} }

// within makes the scope spend from shared. If that is nil it gets a budget of its own, which ends when cancel is closed.
func (s *scope) within(shared *budget, cancel <-chan struct{}) *scope {
	s.budget = shared
	if shared == nil {
		s.budget = newBudget(cancel)
	}
	return s
}

// exhausted reports whether the scope's budget has ended, so that all it has said since is unknown.
func (s *scope) exhausted() bool { return s.budget != nil && s.budget.Err() != nil }

// refuseCostly refuses the values on which a budget has ended. It blames a field that the expression reads, a changed one before others.
func (f *Form) refuseCostly(v *Verdict, ended *budget, changed []*Field) {
	read := f.module.reads(ended.endedAt)
	var suspects []string
	for _, field := range changed {
		if slices.Contains(read, field.Name) || field.block.Tidy != nil && field.block.Tidy.Expr == ended.endedAt {
			suspects = append(suspects, field.Name)
		}
	}
	for _, name := range read {
		if f.field(name) != nil {
			suspects = append(suspects, name)
		}
	}
	field := ""
	if len(suspects) > 0 {
		field = suspects[0]
	}
	v.complain(field, ended.refusal())
}

func (b *budget) refusal() string {
	at := b.endedAt.Range()
	return fmt.Sprintf("Sutler cannot check this value against %s:%d: %v. Give a smaller value, or ask the platform team.",
		at.Filename, at.Start.Line, b.Err())
}

// checkTotalSize blames the largest changed field. A resource that is too large already may still shrink.
func checkTotalSize(v *Verdict, base tfvars.Values, changed []*Field) {
	size := v.Values.Size()
	if size <= maxValues || size <= base.Size() || len(changed) == 0 {
		return
	}
	sizeOf := func(field *Field) int {
		value, set := v.Values[field.Name]
		if !set {
			return 0
		}
		return tfvars.Values{field.Name: value}.Size()
	}
	largest := slices.MaxFunc(changed, func(a, b *Field) int { return sizeOf(a) - sizeOf(b) })
	v.complain(largest.Name, fmt.Sprintf("This is too long: all values together take %d KiB at most in their file.", maxValues>>10))
}
