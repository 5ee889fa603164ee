package views

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/plan"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/request"
	"github.com/sutler-portal/sutler/views/ui"
)

// Request is a request's page.
type Request struct {
	portal.Detail
	// Refused is the action that was just refused, if any.
	Refused Refusal
}

// Refusal keeps what was typed into an action that did not go through.
type Refusal struct {
	Verb    string
	Message string
	Reason  string
}

func (v Request) actionPath(verb string) string { return RequestPath(v.ID) + "/" + verb }

// livePath asks for the page again once it has changed. A page that offers a decision also says
// which seal it shows, so that a different plan is never swapped in under the reviewer's cursor.
func (v Request) livePath() string {
	query := url.Values{"version": {strconv.FormatInt(v.Version, 10)}}
	if v.Can.Approve || v.Can.Apply {
		query.Set("seal", v.Current.Plan.Seal.String())
	}
	return v.actionPath("live") + "?" + query.Encode()
}

func (v Request) liveTrigger() string {
	if phaseStatus(v.Request).tone == ui.Busy {
		return "every 700ms"
	}
	return "every 2s"
}

func logPath(log portal.Log) string {
	return fmt.Sprintf("%s/runs/%s/log?from=%d", RequestPath(log.Request), log.ID, log.First+len(log.Lines))
}

// splitUnknown sets apart the attributes that are new and have no value yet, which are many and say little.
func splitUnknown(attrs []plan.Attribute) (known []plan.Attribute, later []string) {
	for _, attr := range attrs {
		if attr.Before == "" && attr.After == plan.Unknown {
			later = append(later, attr.Path)
		} else {
			known = append(known, attr)
		}
	}
	return known, later
}

// changesText writes changes one fact to a line, so that two plans can be compared.
func changesText(changes []plan.Change) string {
	var b strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&b, "%s %s\n", change.Verb, change.Address)
		for _, attr := range change.Attributes {
			fmt.Fprintf(&b, "  %s: %s\n", attr.Path, strings.TrimPrefix(attr.Before+" → "+attr.After, " → "))
		}
	}
	return b.String()
}

func actorName(p request.Person) string {
	if p.ID == "" {
		return "Sutler"
	}
	return p.Name
}
