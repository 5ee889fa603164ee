package platform

import (
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/commitstyle"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
)

// maxHistory bounds the search for owners, in commits.
const maxHistory = 50_000

// Owners reads from the titles of commits which team has each resource. The keys have no Team. assignments is the head of
// the branch of owners, or "".
func (s *Source) Owners(main, assignments string) (map[request.ResourceID]string, error) {
	owners, newest := map[request.ResourceID]string{}, map[request.ResourceID]time.Time{}
	for _, head := range []string{assignments, main} {
		read := 0
		for step, err := range s.repo.History(head) {
			if err != nil {
				return nil, err
			}
			read++
			joinedMain := head == assignments && !isMark(step)
			if read > maxHistory || joinedMain {
				break
			}
			id, owned, found := readStep(step)
			team := ""
			if owned {
				team = id.Team
			}
			id.Team = ""
			if found && step.At.After(newest[id]) {
				owners[id], newest[id] = team, step.At
			}
		}
	}
	return owners, nil
}

func isMark(step gitrepo.Step) bool {
	title := commitstyle.TitleIn(step.Messages[0])
	return strings.HasPrefix(title, request.AssignVerb+" ") || strings.HasPrefix(title, request.ReleaseVerb+" ")
}

func readStep(step gitrepo.Step) (id request.ResourceID, owned, found bool) {
	for _, message := range step.Messages {
		if id, owned, found := request.ReadTitle(commitstyle.TitleIn(message)); found {
			return id, owned, true
		}
	}
	return id, false, false
}

// CommitOwner writes a commit for the branch of owners on top of parent. That branch has a commit, which changes no file, for each
// entry that an admin has given to a team or taken back. The protected branch would need a review for each.
func (s *Source) CommitOwner(parent, verb string, id request.ResourceID, act request.Act) (string, error) {
	return s.repo.CommitEmpty(parent, s.Style.Commit(commitstyle.Change{Verb: verb, Resource: id}, act))
}

// Contains reports whether the commit is known to be tip, or to lie behind it.
func (s *Source) Contains(tip, commit string) bool { return s.repo.Contains(tip, commit) }

// Has reports whether this node's copy of the repo has the commit.
func (s *Source) Has(commit string) bool { return s.repo.Has(commit) }
