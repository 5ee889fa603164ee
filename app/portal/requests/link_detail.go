package requests

import (
	"context"
	"slices"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Affected are the resources that use a request's resource, and that the request matters to.
type Affected struct {
	// Count is how many there are. Users lists them only for a reader who may see the resource, or is to be given it.
	Count int
	Users []request.User
}

// addAffected says whom an open request would put out of sync or, for a transfer, who goes on using the resource.
func (s *Service) addAffected(ctx context.Context, a access.Actor, d *Detail) error {
	var changed []string
	if p := d.Current.Plan; p != nil {
		changed = p.ChangesUsed
	}
	if d.Closed != nil || len(changed) == 0 && !d.Transfers() {
		return nil
	}
	users, err := s.store.Users(ctx, d.Resource)
	if err != nil {
		return err
	}
	if d.Transfers() {
		d.Users = affected(a, d, users)
	}
	d.OutOfSync = affected(a, d, slices.DeleteFunc(slices.Clone(users), func(user request.User) bool {
		return !slices.Contains(changed, user.Link.Output)
	}))
	return nil
}

func affected(a access.Actor, d *Detail, users []request.User) Affected {
	all := Affected{Count: len(request.UserIDs(users))}
	if a.Can(access.See, d.Resource) || a.Can(access.See, d.Destination()) {
		all.Users = users
	}
	return all
}
