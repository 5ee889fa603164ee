package bounded

import (
	"math/bits"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// What things cost, in steps.
const (
	nodeSteps  = 4
	callSteps  = 20
	errorSteps = 40
	// bytesPerStep is for text.
	bytesPerStep = 4
	// stepsPerPoll is how often the clock and the cancel channel are checked.
	stepsPerPoll = 10_000
)

// Budget is the work that some evaluations may do between them. Once it has ended, each of them fails at once. It is not
// safe for concurrent use.
type Budget struct {
	spent, nextPoll int64
	// worked is the time of the evaluations that have ended, and started that at which the current one began.
	worked  time.Duration
	started time.Time
	cancel  <-chan struct{}
	err     error
	// patterns remembers what regular expressions cost.
	patterns map[string]pattern
}

// NewBudget returns a full budget, which also ends when cancel is closed. cancel may be nil.
func NewBudget(cancel <-chan struct{}) *Budget { return &Budget{cancel: cancel} }

// Err is the *LimitError that ended the budget, or nil.
func (b *Budget) Err() error { return b.err }

// Spent is the number of steps so far.
func (b *Budget) Spent() int64 { return b.spent }

func (b *Budget) end(limit error) {
	if b.err == nil {
		b.err = limit
	}
}

// startClock starts timing an evaluation, and returns the function that stops the clock.
func (b *Budget) startClock() func() {
	b.started, b.nextPoll = time.Now(), 0
	return func() { b.worked += time.Since(b.started) }
}

// spend charges the steps to the budget, and reports whether the work may go on.
func (b *Budget) spend(steps int64) bool {
	b.spent += min(steps, maxSteps+1)
	if b.spent > maxSteps {
		b.end(errWork)
	}
	if b.spent >= b.nextPoll {
		b.nextPoll = b.spent + stepsPerPoll
		b.poll()
	}
	return b.err == nil
}

// poll ends the budget if the caller has cancelled or the time is up.
func (b *Budget) poll() {
	select {
	case <-b.cancel:
		b.end(errCanceled)
	default:
	}
	if b.worked+time.Since(b.started) > maxTime {
		b.end(errTime)
	}
}

// weigh spends what it takes to go through v once, and returns that. Values share their parts, so one that was cheap to
// build can be far too heavy to compare, convert or print.
func (b *Budget) weigh(v cty.Value) int64 {
	before := b.spent
	b.walk(v, 0)
	return b.spent - before
}

func (b *Budget) walk(v cty.Value, depth int) {
	if depth > MaxDepth {
		b.end(ErrDepth)
	}
	if !b.spend(2) {
		return
	}
	switch ty := v.Type(); {
	case !v.IsKnown() || v.IsNull():
		b.walkType(ty, depth)
	case ty == cty.String:
		b.spendText(int64(len(v.AsString())))
	case ty == cty.Number:
		n := v.AsBigFloat()
		if !inRange(n) {
			b.end(ErrNumber)
			return
		}
		b.spend(numberSteps(n))
	case v.CanIterateElements():
		b.walkElements(v, depth)
	}
}

func (b *Budget) walkElements(v cty.Value, depth int) {
	ty, before := v.Type(), b.spent
	if v.LengthInt() == 0 {
		b.walkType(ty, depth)
	}
	for key, element := range v.Elements() {
		if ty.IsMapType() || ty.IsObjectType() {
			b.walk(key, depth)
		}
		b.walk(element, depth+1)
		if b.err != nil {
			return
		}
	}
	if ty.IsSetType() {
		b.spend((b.spent - before) * sortFactor(v.LengthInt())) // cty sorts a set each time that it goes through it.
	}
}

func sortFactor(n int) int64 { return int64(bits.Len(uint(max(n, 0)))) }

func (b *Budget) walkType(ty cty.Type, depth int) {
	if depth > MaxDepth {
		b.end(ErrDepth)
	}
	for _, part := range typeParts(ty) {
		if !b.spend(1) {
			return
		}
		b.walkType(part, depth+1)
	}
}

func typeParts(ty cty.Type) (parts []cty.Type) {
	switch {
	case ty.IsCollectionType():
		return []cty.Type{ty.ElementType()}
	case ty.IsTupleType():
		return ty.TupleElementTypes()
	case ty.IsObjectType():
		for _, part := range ty.AttributeTypes() {
			parts = append(parts, part)
		}
	}
	return parts
}

func (b *Budget) spendText(length int64) {
	if length > maxText {
		b.end(errText)
	}
	b.spend(length / bytesPerStep)
}
