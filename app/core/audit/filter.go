package audit

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Query is a filter as a person typed it. A blank field selects everything.
type Query struct {
	Actor  string `query:"actor" doc:"Words from a name or an email address, or a user's ID."`
	Target string `query:"target" doc:"Words from any part of an entry, such as its resource, request, ticket, seal or detail."`
	Team   string `query:"team"`
	Action string `query:"action"`
	Result string `query:"result"`
	From   string `query:"from" doc:"The first day or minute, in UTC, or an RFC 3339 time."`
	To     string `query:"to" doc:"The last day or minute, in UTC, or an RFC 3339 time."`
}

// Values holds the fields that are filled in, under their names in a URL.
func (q Query) Values() url.Values {
	values := url.Values{
		"actor": {q.Actor}, "target": {q.Target}, "team": {q.Team},
		"action": {q.Action}, "result": {q.Result}, "from": {q.From}, "to": {q.To},
	}
	maps.DeleteFunc(values, func(_ string, value []string) bool { return value[0] == "" })
	return values
}

// Filter selects entries. A zero field selects everything.
type Filter struct {
	// Actor and Target are words in lower case, each of which has to occur in Entry.ActorText or Entry.SearchText.
	Actor, Target, Team string
	Action              Action
	Result              Result
	// From and To are both included.
	From, To time.Time
}

// ActorText is what a filter on the actor looks in.
func (e Entry) ActorText() string {
	return strings.ToLower(e.Actor + "\n" + e.ActorEmail + "\n" + e.ActorID)
}

// TargetText names what the entry is about.
func (e Entry) TargetText() string { return e.Resource + "\n" + e.Request + "\n" + e.Seal }

// SearchText is what a filter on the target looks in.
func (e Entry) SearchText() string {
	parts := []string{e.TargetText(), string(e.Action), e.Actor, e.Ticket, e.RealNames}
	if e.Action != Export { // Its detail repeats the filter, so every export would find itself.
		parts = append(parts, e.Detail)
	}
	return strings.Join(parts, "\n")
}

const maxQueryField = 200

// Filter validates the query and turns it into a Filter. Its error lists every field that is wrong.
func (q Query) Filter(now time.Time) (Filter, error) {
	var problems []fault.Problem
	check := func(field string, ok bool, message string) {
		if !ok {
			problems = append(problems, fault.Problem{Field: field, Message: message})
		}
	}
	text := func(field, typed string) string {
		typed = strings.TrimSpace(typed)
		check(field, utf8.ValidString(typed) && len(typed) <= maxQueryField && !strings.ContainsFunc(typed, unicode.IsControl),
			"Keep this to one short line of text.")
		return request.CleanName(typed)
	}
	date := func(field, typed string) period {
		p, ok := parsePeriod(typed, now)
		check(field, ok, "Write the year first, as in 2026-03-31 or 2026-03-31 14:00, or name the month, as in 31 March 2026.")
		return p
	}
	f := Filter{
		Actor: text("actor", q.Actor), Target: text("target", q.Target), Team: text("team", q.Team),
		Action: Action(text("action", q.Action)), Result: Result(text("result", q.Result)),
		From: date("from", q.From).first, To: date("to", q.To).last,
	}
	check("action", f.Action == "" || slices.Contains(Actions, f.Action),
		"There is no such action. Actions have names such as request.approve.")
	check("result", f.Result == "" || slices.Contains(Results, f.Result), "Choose ok, refused, started, failed or unknown.")
	check("to", f.To.IsZero() || !f.To.Before(f.From), "This is before the start of the period. Choose a later date.")
	return f, fault.Invalid(problems...)
}
