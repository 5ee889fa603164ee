package portal

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/platform"
)

// basis is what a form was opened on. It travels in the form, so that sending it cannot undo another person's change unseen.
type basis struct {
	// values digests those that the form started from, and commit is main's at that time.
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
	return fault.Conflict("This was changed by someone else while this form was open. " +
		"Check the change shown here, which may undo theirs, and submit again.")
}

// addBasis sets the preview's Basis. It reports whether the wish was written on another, and then lists what has changed.
func (p *Portal) addBasis(ctx context.Context, main *platform.Snapshot, w Wish, base request.Content, v *Preview) (stale bool, err error) {
	var amended request.Request
	if w.Amends != "" {
		amended, err = p.find(ctx, w.Amends)
		if err != nil {
			return false, err
		}
	}
	now := basis{values: p.digest(base), commit: main.Commit, revision: amended.Current.Number}
	v.Basis = now.String()
	if w.Seen == "" {
		return false, nil
	}

	then := parseBasis(w.Seen)
	if then.values != now.values {
		stale = true
		v.Meanwhile = changedRows(v.Form, request.Edit{Before: p.valuesAt(then, v.Draft.Slot, &amended), After: base})
	}
	if then.revision > 0 && then.revision < now.revision {
		rows := termRows(amended.TermsOf(then.revision), amended.Terms())
		stale = stale || len(rows) > 0
		v.Meanwhile = append(v.Meanwhile, rows...)
	}
	return stale, nil
}

func (p *Portal) digest(base request.Content) string { return p.Keys.Digest("basis", base.Text) }

// valuesAt finds the values that a stale form was opened with, or is empty. Their digest proves that the person has had them.
func (p *Portal) valuesAt(then basis, slot request.Slot, amended *request.Request) request.Content {
	var candidates []request.Content
	if committed, err := p.Source.SlotAt(then.commit, slot); err == nil {
		candidates = append(candidates, committed)
	}
	for _, rev := range amended.Revisions() {
		candidates = append(candidates, rev.Values())
	}
	for _, content := range candidates {
		if p.digest(content) == then.values {
			return content
		}
	}
	return request.Content{}
}

// termRows has a row for the lease and one for the ticket, each only if it differs.
func termRows(before, after request.Terms) []ValueRow {
	var rows []ValueRow
	if from, to := leaseText(before.Lease), leaseText(after.Lease); from != to {
		rows = append(rows, ValueRow{Field: "expires_at", Label: "Lease", Before: from, After: to, Changed: true})
	}
	if before.Ticket != after.Ticket {
		rows = append(rows, ValueRow{Field: "ticket", Label: "Ticket", Before: before.Ticket, After: after.Ticket, Changed: true})
	}
	return rows
}

func leaseText(lease *request.Lease) string {
	if lease == nil {
		return "none: it is for good"
	}
	if lease.Until.Second() != 0 { // Two ends may differ by no more than that.
		return lease.What() + ", until " + lease.Until.UTC().Format("2 Jan 2006, 15:04:05 MST")
	}
	return lease.What() + ", until " + request.Moment(lease.Until)
}
