// Package bounded parses and evaluates HCL and JSON within fixed limits of depth, size and work. The HCL and cty libraries
// have none: a few kilobytes can make them recurse, loop or allocate until the process dies.
//
// Work is counted in steps and not in seconds, so that a busy machine gives the same verdict as an idle one.
package bounded

import (
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/hcl/v2"
)

// The limits. docs/limits.md states them for users.
const (
	// MaxSource is the most bytes that are parsed at once, and maxTokens the most words and signs.
	MaxSource = 8 << 20
	maxTokens = 1_000_000
	maxBlocks = 20_000
	// MaxDepth is how deep brackets, templates and values nest.
	MaxDepth = 128
	// maxChain is how many operators one expression strings together.
	maxChain = 2_000
	// maxPieces is for one quoted text or heredoc, which the parser splits at each $, % and line end.
	maxPieces = 70_000
	// maxDigits is for a number as it is written, and maxExponent for its size: 2^3330 is just over 1e1000.
	maxDigits   = 1_100
	maxExponent = 3_330
	// maxText is the most bytes in a computed text, and maxPattern in a regular expression.
	maxText    = 4 << 20
	maxPattern = 16 << 10
	// maxSteps is one Budget. A step takes about a tenth of a microsecond, and keeps at most some 20 bytes.
	maxSteps = 10_000_000
	// maxTime stands behind the steps, for work that they underrate.
	maxTime = 30 * time.Second
)

// LimitError says which limit an input is past, in words for the person who wrote it.
type LimitError struct{ reason string }

func (e *LimitError) Error() string { return e.reason }

func limitf(format string, args ...any) *LimitError { return &LimitError{fmt.Sprintf(format, args...)} }

// The limits that a caller may have narrower ones for, and so other words.
var (
	ErrDepth  = limitf("this nests too deep: %d levels at most", MaxDepth)
	ErrNumber = limitf("a number is too long, too large or too close to zero")
)

var (
	errSource   = limitf("this is too large: %d MiB and %d words and signs at most", MaxSource>>20, maxTokens)
	errBlocks   = limitf("this has too many blocks: %d at most", maxBlocks)
	errChain    = limitf("this expression has too many operators: %d at most", maxChain)
	errPieces   = limitf("this text has too many lines, $ and %% signs")
	errText     = limitf("a text grows too long: %d MiB at most", maxText>>20)
	errPattern  = limitf("a regular expression is too long: %d KiB at most", maxPattern>>10)
	errWork     = limitf("this takes too much work")
	errTime     = limitf("this takes too much work: longer than %s", maxTime)
	errCanceled = limitf("the caller has left")
)

// Exceeded returns the *LimitError in err, or nil. err may be hcl.Diagnostics from this package.
func Exceeded(err error) error {
	if limit, is := errors.AsType[*LimitError](err); is {
		return limit
	}
	diags, _ := errors.AsType[hcl.Diagnostics](err)
	for _, diag := range diags {
		if limit, is := diag.Extra.(*LimitError); is {
			return limit
		}
	}
	return nil
}

// refusal reports a limit as a diagnostic, in which Exceeded finds it again.
func refusal(limit error, at hcl.Range) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "Past a limit", Detail: limit.Error() + ".", Subject: &at, Extra: limit}}
}
