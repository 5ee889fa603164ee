package requests

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// repeatWindow is how long after a decision the same one counts as a double click, or as a form that was sent again.
const repeatWindow = time.Minute

// Press is one press of a button on a request's page.
type Press struct {
	// Event is the kind of event that the button leads to.
	Event request.EventKind
	// Seal is set for a button that says yes to a plan.
	Seal   string
	Reason string
}

// IsRepeat reports that the actor's latest decision on the request was this very one, and was made a moment ago.
// The second press is refused like any other that comes too late, but a page need not show that as a failure.
func (s *Service) IsRepeat(ctx context.Context, a access.Actor, id request.ID, press Press) (bool, error) {
	r, err := s.Get(ctx, a, id)
	if err != nil {
		return false, err
	}
	if press.Seal != "" && press.Seal != r.Seal().String() {
		return false, nil
	}
	events, err := s.store.Events(ctx, id)
	if err != nil {
		return false, fmt.Errorf("read the events of %s: %w", id, err)
	}
	for _, event := range slices.Backward(events) {
		if event.By.ID == a.ID && event.Kind != request.EventCommented {
			sameWords := slices.Equal(strings.Fields(event.Note), strings.Fields(press.Reason))
			return event.Kind == press.Event && sameWords && s.now().Sub(event.At) < repeatWindow, nil
		}
	}
	return false, nil
}
