package request

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// User is a resource that uses another's output, or that an open request is about to make do so.
type User struct {
	ID   ResourceID
	Link Link
	// Request is the open request that asks for the link. It is "" once the link has been applied.
	Request ID
	// Stale is true if the output has changed since the user took it.
	Stale bool
}

// UserIDs lists each of the users once.
func UserIDs(users []User) []ResourceID {
	var ids []ResourceID
	for _, user := range users {
		if !slices.Contains(ids, user.ID) {
			ids = append(ids, user.ID)
		}
	}
	return ids
}

// maxNamed is how many resources a sentence names.
const maxNamed = 10

// NameAll writes addresses as a series for a sentence.
func NameAll(ids []ResourceID) string {
	var names []string
	for _, id := range ids[:min(len(ids), maxNamed)] {
		names = append(names, id.String())
	}
	if more := len(ids) - maxNamed; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return english.WordSeries(names, "and")
}

// WhyInUse tells a resource's team why it cannot go yet.
func WhyInUse(id ResourceID, users []ResourceID) string {
	text := id.Name + " is used by " + NameAll(users) + ". Change or delete what uses it first."
	if slices.ContainsFunc(users, func(user ResourceID) bool { return user.Team != id.Team }) {
		text += " You can end another team's access on the resource's page."
	}
	return text
}

// OutOfSyncNotice tells a team that an output which its resource uses has changed. It holds no value.
func (id ResourceID) OutOfSyncNotice(link Link, at time.Time) Notice {
	words := "The output " + link.Output + " of " + link.To.String() + " has changed, and this resource still has the old value."
	n := id.Notice(TopicOutOfSync, words, at)
	n.Next = "Team " + id.Team + " can request the new value on the resource's page."
	return n
}

// ErrInUse refuses to end a resource that has those users.
func ErrInUse(id ResourceID, users []ResourceID) error {
	return fault.Conflict("%s", WhyInUse(id, users))
}

// WhyLeaving says why a resource can get no new user.
func WhyLeaving(target ResourceID) string {
	return "There is an open request to remove " + target.String() + ", so it cannot be used. Choose another resource."
}

// WhyCycle says why user cannot use target, which uses user itself.
func WhyCycle(user, target ResourceID) string {
	if user == target {
		return "A resource cannot use itself. Choose another one."
	}
	return target.String() + " uses this resource, directly or through others, so the two would depend on each other. Choose another one."
}

// KeptLeaseNotice tells a team, and the admins, that a temporary resource stays for now, because others use it.
func (id ResourceID) KeptLeaseNotice(users []ResourceID, at time.Time) Notice {
	n := id.Notice(TopicLease, "Its end date has passed, but it cannot be deleted yet. "+WhyInUse(id, users), at)
	n.Heading, n.Recipients = "Past its end date, still in use", []string{RoleAdmins}
	n.Next = "Sutler requests its deletion as soon as nothing uses it."
	return n
}

// WhyNoOutput says that a link's resource lacks the output.
func WhyNoOutput(link Link) string {
	return link.To.String() + " does not publish the output " + link.Output + ". " +
		"Its team can apply its latest configuration, or you can choose another resource."
}
