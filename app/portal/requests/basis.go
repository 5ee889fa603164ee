package requests

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// basis is what a form was opened on. It travels in the form, so that sending it cannot undo another person's change unseen.
type basis struct {
	// values is the digest of those that the form started from, and commit is main's at that time.
	values, commit string
	// revision is the one that the form amends, or 0.
	revision int
}

func (b basis) String() string { return fmt.Sprintf("%s.%s.%d", b.values, b.commit, b.revision) }

func parseBasis(text string) basis {
	values, rest, _ := strings.Cut(text, ".")
	commit, number, _ := strings.Cut(rest, ".")
	revision, _ := strconv.Atoi(number) // Anything else names no revision.
	return basis{values: values, commit: commit, revision: revision}
}

func errStaleForm() error {
	return fault.Conflict("This was changed by someone else, or by you in another form, after you opened this form. " +
		"Your values may undo that change. Compare both in the preview, and submit again if yours are right.")
}

// compareBasis sets v.Basis, and reports whether the form was opened on other values or terms. It then lists them in v.Meanwhile.
func (vr validator) compareBasis(seen string, v *Validation) (stale bool) {
	now := basis{values: vr.digest(v.base), commit: v.main.Commit}
	if v.amended != nil {
		now.revision = v.amended.Current.Number
	}
	v.Basis = now.String()
	if seen == "" {
		return false
	}

	then := parseBasis(seen)
	if then.values != now.values {
		stale = true
		v.ChangedMeanwhile = valuediff.Changed(v.Form, request.Edit{Before: vr.valuesAt(then, v), After: v.base})
	}
	if then.revision > 0 && then.revision < now.revision {
		rows := valuediff.Terms(v.amended.TermsOf(then.revision), v.amended.Terms())
		stale = stale || len(rows) > 0
		v.ChangedMeanwhile = append(v.ChangedMeanwhile, rows...)
	}
	return stale
}

func (vr validator) digest(base request.Content) string { return vr.keys.Digest("basis", base.Text) }

// valuesAt finds the values that a stale form was opened with, or returns none. Their digest proves that the person has had them.
func (vr validator) valuesAt(then basis, v *Validation) request.Content {
	var candidates []request.Content
	if committed, err := vr.source.ReadSlotAt(then.commit, v.Draft.Slot); err == nil {
		candidates = append(candidates, committed)
	}
	if v.amended != nil {
		for _, rev := range v.amended.Revisions() {
			candidates = append(candidates, rev.Values())
		}
	}
	for _, content := range candidates {
		if vr.digest(content) == then.values {
			return content
		}
	}
	return request.Content{}
}
