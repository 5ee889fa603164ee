package request

import (
	"slices"
	"strings"
	"time"
)

// ServiceAccountPrefix starts the ID of every service account, and of no user. It is a stored format.
const ServiceAccountPrefix = "svc"

// IsServiceAccount reports whether this is a team's service account. It goes by the ID, because people choose their own names.
func (p Person) IsServiceAccount() bool { return strings.HasPrefix(p.ID, ServiceAccountPrefix+"-") }

// authorship starts the sentence that tells an author why they cannot decide on the request.
func (r *Request) authorship(author Person) string {
	inPerson := func(rev Revision) bool { return rev.Purpose != Retry && rev.Made.By.ID == author.ID }
	if slices.ContainsFunc(r.Revisions(), inPerson) {
		return "You wrote or edited this request"
	}
	return "A service account wrote or edited this request with a token that you made. That makes you one of its authors"
}

// callTeamOfServiceAccount gives a notice to the whole team if a service account's request needs a person. The account reads no
// notices, and the maker of its token may have left.
func (r Wording) callTeamOfServiceAccount(n *Notice) {
	needsPerson := slices.Contains([]Topic{TopicFailed, TopicChanges, TopicRejected, TopicComment}, n.Topic)
	if needsPerson && r.Asked.By.IsServiceAccount() {
		n.Recipients = append(n.Recipients, RoleMembers(r.Resource.Team))
	}
}

// TokenNotice tells a team about a token of one of its service accounts. words are Sutler's.
func TokenNotice(team, account, words string, at time.Time) Notice {
	return Notice{
		Topic:    TopicToken,
		At:       at,
		Resource: ResourceID{Team: team, Name: account},
		Heading:  "Token expires soon",
		Title:    "service account " + team + "/" + account,
		Words:    words,
	}
}

// ServiceAccount returns TEAM/NAME for a notice that is about a service account and about no resource, and otherwise "".
func (n Notice) ServiceAccount() string {
	if n.Topic != TopicToken {
		return ""
	}
	return n.Resource.Team + "/" + n.Resource.Name
}
