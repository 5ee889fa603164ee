package access

import "github.com/sutler-portal/sutler/app/core/fault"

// CheckPersonal returns an error unless the actor is the person themselves: signed in, or using their personal token. A team's or an
// applier's token carries its maker's name, but others hold it, so it must not reach the maker's notifications and tokens.
// A service account is no person at all.
func (a Actor) CheckPersonal() error {
	if a.readOnly || a.Service != nil {
		return fault.Forbidden("This needs a personal token. The token that you used belongs to a team or to a pipeline.")
	}
	return nil
}
