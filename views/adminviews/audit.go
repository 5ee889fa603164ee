package adminviews

import (
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/portal/admin"
	"github.com/sutler-portal/sutler/views/ui"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Audit is the view model of a page of the audit log.
type Audit struct {
	admin.AuditPage
	Query    audit.Query
	Problems widgets.FormProblems
}

// next is "" on the last page.
func (v Audit) next() string {
	if v.Next == 0 {
		return ""
	}
	return strconv.FormatInt(v.Next, 10)
}

func resultTone(result audit.Result) ui.Tone {
	switch result {
	case audit.OK:
		return ui.Good
	case audit.Started:
		return ui.Plain
	}
	return ui.Bad
}

// shortSeal cuts each part of a seal to four characters.
func shortSeal(seal string) string {
	parts := strings.Split(seal, ".")
	for i, part := range parts {
		parts[i] = part[:min(len(part), 4)]
	}
	return strings.Join(parts, ".")
}

func toStrings[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}
