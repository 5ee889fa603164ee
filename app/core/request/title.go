package request

import (
	"cmp"
	"regexp"
)

// The verbs that start a title. Commits carry titles, so these are a stored format.
const (
	// AssignVerb and Release are an admin's giving an entry to a team, and taking it back.
	AssignVerb  = "Claim"
	ReleaseVerb = "Release"
)

// Title names the request in a line. It holds no free text, so it is safe anywhere.
func (r *Request) Title() string {
	if r.Action.Traits().Moves {
		return r.Resource.TransferTitle(r.Move.To)
	}
	return r.Resource.Title(r.Action.Traits().Verb) + r.Slot.targetSuffix()
}

// TransferTitle names in a line the transfer of the resource to that address.
func (id ResourceID) TransferTitle(to ResourceID) string {
	text := traits[Transfer].Verb + " " + id.Kind + " " + id.Name + " in " + id.Environment + " from " + id.Team + " to " + to.Team
	if to.Name != id.Name {
		text += " as " + to.Name
	}
	return text
}

var transferTitle = regexp.MustCompile(`(Revert: )?Transfer ([a-z0-9-]+) ([a-z0-9-]+) in ([a-z0-9-]+) from ([a-z0-9-]+) to ([a-z0-9-]+)` +
	`(?: as ([a-z0-9-]+))?`)

// readTransferTitle returns the address that the resource has after the commit.
func readTransferTitle(line string) (id ResourceID, found bool) {
	match := transferTitle.FindStringSubmatch(line)
	if match == nil {
		return id, false
	}
	id = ResourceID{Kind: match[2], Name: match[3], Environment: match[4], Team: match[5]}
	if reverted := match[1] != ""; !reverted {
		id.Team, id.Name = match[6], cmp.Or(match[7], id.Name)
	}
	return id, true
}

// Title names in a line something that is done to the resource.
func (id ResourceID) Title(verb string) string {
	return verb + " " + id.Kind + " " + id.Name + " for " + id.Team + " in " + id.Environment
}

var title = regexp.MustCompile(`(Revert: )?(Create|Change|Delete|Import|Stop managing|Claim|Release) ` +
	`([a-z0-9-]+) ([a-z0-9-]+) for ([a-z0-9-]+) in ([a-z0-9-]+)`)

// ReadTitle finds a title in a commit's first line. owned reports whether the team had the resource afterwards.
func ReadTitle(line string) (id ResourceID, owned, found bool) {
	if moved, found := readTransferTitle(line); found {
		return moved, true, true
	}
	match := title.FindStringSubmatch(line)
	if match == nil {
		return id, false, false
	}
	verb, reverted := match[2], match[1] != ""
	gone := verb == ReleaseVerb
	for _, action := range traits {
		if action.Verb == verb {
			gone = action.Ends && !reverted || action.Begins && reverted
		}
	}
	return ResourceID{Environment: match[6], Team: match[5], Kind: match[3], Name: match[4]}, !gone, true
}
