package request

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// EngineWarning is something that the engine has warned of in a run that went through. It is scrubbed of secrets.
type EngineWarning struct {
	Summary string `json:"summary"`
	Detail  string `json:"detail,omitempty"`
	// Where names the object, or the file and line.
	Where string `json:"where,omitempty"`
	// FailedCheck is true for a check block that does not pass. Where is then its address.
	FailedCheck bool `json:"failed_check,omitempty"`
	// Restricted is true where it may tell of the rest of a shared root.
	Restricted bool `json:"restricted,omitempty"`
}

// Words is the warning on one line. The message of a check is the module's own, and needs no summary.
func (w EngineWarning) Words() string {
	text := strings.TrimSuffix(w.Summary+": "+w.Detail, ": ")
	if w.FailedCheck {
		text = cmp.Or(w.Detail, w.Summary)
	}
	return strings.Join(strings.Fields(text), " ")
}

// EngineWarnings are those of one run, failed checks first. They are nil for a plan that was made before Sutler kept them.
type EngineWarnings []EngineWarning

// FailedChecks counts the checks among them.
func (ws EngineWarnings) FailedChecks() int {
	n := 0
	for _, w := range ws {
		if w.FailedCheck {
			n++
		}
	}
	return n
}

// String quotes no message, since one may hold a value.
func (ws EngineWarnings) String() string {
	checks := ws.FailedChecks()
	var parts []string
	if checks > 0 {
		parts = append(parts, english.Plural(checks, "failed check", ""))
	}
	if others := len(ws) - checks; others > 0 {
		parts = append(parts, english.Plural(others, "warning", ""))
	}
	return cmp.Or(strings.Join(parts, " and "), "no warnings")
}

// ForTeam returns them as someone may read them who sees only their own part of a shared root.
func (ws EngineWarnings) ForTeam() EngineWarnings {
	shown := slices.Clone(ws)
	for i, w := range shown {
		if w.Restricted {
			shown[i] = EngineWarning{
				Summary:     "This message may concern other teams",
				Detail:      "This resource is managed together with other infrastructure, so only the platform reviewers can read the message.",
				FailedCheck: w.FailedCheck,
				Restricted:  true,
			}
		}
	}
	return shown
}

// FailMoreThan reports a failed check that seen did not have. Messages are not compared, since one may quote the time.
// Approvals of a plan whose warnings were not kept stay as they are.
func (ws EngineWarnings) FailMoreThan(seen EngineWarnings) bool {
	if seen == nil {
		return false
	}
	unseen := map[string]int{}
	for _, w := range seen {
		if w.FailedCheck {
			unseen[w.Where]--
		}
	}
	for _, w := range ws {
		if !w.FailedCheck {
			continue
		}
		unseen[w.Where]++
		if unseen[w.Where] > 0 {
			return true
		}
	}
	return false
}

// A plan's warnings are read and written with its request, so they are kept few and short.
const (
	// MaxWarnings bounds the failed checks of one run, and likewise its other warnings.
	MaxWarnings     = 20
	maxWarningBytes = 1000
)

// Clipped returns the warning with each text cut to the length that is stored.
func (w EngineWarning) Clipped() EngineWarning {
	for _, text := range []*string{&w.Summary, &w.Detail, &w.Where} {
		if len(*text) > maxWarningBytes {
			*text = strings.ToValidUTF8((*text)[:maxWarningBytes], "") + " […]"
		}
	}
	return w
}
