package request

import "slices"

// OpenObjections picks from the request's timeline the requests for changes, and the rejections, that nothing has answered:
// the team still asks for the same, and the reviewer has not approved since. Each reviewer's latest counts.
func (r Review) OpenObjections(timeline []Event) []Event {
	if r.Closed != nil {
		return nil
	}
	var open []Event
	for _, event := range timeline {
		objects := event.Kind == EventChangesRequested || event.Kind == EventRejected
		if objects || event.Kind == EventApproved {
			open = slices.DeleteFunc(open, func(earlier Event) bool { return earlier.By.ID == event.By.ID })
		}
		// The timeline may have been read a moment after the request.
		if objects && event.Revision <= r.Current.Number && r.AsksTheSameAs(event.Revision) {
			open = append(open, event)
		}
	}
	return open
}
