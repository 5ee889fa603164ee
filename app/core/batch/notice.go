package batch

import (
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Told is what people have been notified of, so that they hear of a batch once and not once for each member.
type Told struct {
	// Seal is the one for which the Called were called.
	Seal string `json:"seal,omitempty"`
	// Called are the calls that stand.
	Called []string `json:"called,omitempty"`
	// Reminded is true once those people have had their reminder.
	Reminded bool `json:"reminded,omitempty"`
	// End is true once the authors know how the batch ends. A member that needs repair may still be open then.
	End bool `json:"end,omitempty"`
}

// Notices returns what people have yet to hear of the batch, and records that they have.
// remind is true if a member's reminder has become due.
func (g *Group) Notices(now time.Time, remind bool) []request.Notice {
	if g.Closed() || !g.Told.End && g.unfulfilled() != nil {
		return g.endNotices(now)
	}
	seal := g.SealText()
	if seal == "" || g.Released.IsZero() && (g.awaitingOwners() != nil || slices.ContainsFunc(g.Open(), isStopped)) {
		return nil // Nobody is called to a decision that cannot let anything land.
	}
	kind := request.EventPlanned
	switch {
	case seal != g.Told.Seal:
		g.Told = Told{Seal: seal, End: g.Told.End}
	case remind && !g.Told.Reminded:
		g.Told, kind = Told{Seal: seal, Reminded: true, End: g.Told.End}, request.EventReminded
	}
	return g.callNotices(kind, now)
}

func isStopped(r *request.Request) bool { return r.Membership().Stopped() }

// callNotices calls those whose turn it has become. Members that ask for the same people share one notice.
func (g *Group) callNotices(kind request.EventKind, now time.Time) (notices []request.Notice) {
	var standing []string
	for _, r := range g.Open() {
		topic, roles := g.turnOf(r)
		var spared []string
		for _, role := range roles {
			call := string(topic) + " " + role
			if role == request.RoleReviewers {
				call += " " + r.Part.Reviewers
			}
			if slices.Contains(g.Told.Called, call) || slices.Contains(standing, call) {
				spared = append(spared, role)
			}
			if !slices.Contains(standing, call) {
				standing = append(standing, call)
			}
		}
		if len(spared) == len(roles) {
			continue
		}
		n := g.notice(r, request.Event{Act: request.Act{At: now}, Kind: kind, Topic: topic})
		n.Excluded = append(n.Excluded, spared...)
		notices = append(notices, n)
		g.Told.Reminded = kind == request.EventReminded
	}
	g.Told.Called = standing
	return notices
}

// turnOf names the roles that a member waits for, and what it asks of them.
func (g *Group) turnOf(r *request.Request) (request.Topic, []string) {
	if !r.Membership().DecidedTogether() {
		return "", nil
	}
	if r.Review().CanOrderApply() == nil && g.FirstIn(request.InReview) == nil {
		return request.TopicApply, []string{request.RoleReviewers}
	}
	return request.TopicReview, r.Review().Called()
}

// endNotices tells the authors how the batch has ended. They know of an undo, which the next batch reports on.
func (g *Group) endNotices(now time.Time) []request.Notice {
	if g.Told.End || g.UndoneBy != "" {
		return nil
	}
	g.Told.End = true
	ended := g.unfulfilled()
	if ended == nil {
		last := g.Members[len(g.Members)-1]
		n := g.notice(last, request.Event{Act: request.Act{At: now}, Kind: request.EventDone, Topic: request.TopicDone})
		for _, r := range g.Members {
			if doubt := r.Wording().CautiousHeadline(); doubt != "" {
				n.Heading = doubt
			}
		}
		return []request.Notice{n}
	}
	event := request.Event{Act: ended.Closed.Act, Kind: request.EventCancelled, Topic: request.TopicCancelled, Note: ended.Closed.Reason}
	if ended.Closed.Outcome == request.Declined {
		event.Kind, event.Topic = request.EventRejected, request.TopicRejected
	}
	return []request.Notice{g.notice(ended, event)}
}

// notice is a member's notice of the event, made to speak of the whole.
func (g *Group) notice(r *request.Request, e request.Event) request.Notice {
	e.Revision = r.Current.Number
	n := r.Wording().Notice(e)
	n.Batch, n.Title = g.ID, g.Title
	if n.Plan != nil {
		n.Plan = new(g.Summary())
	}
	return n
}
