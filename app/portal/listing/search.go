// Package listing narrows and pages the portal's lists.
package listing

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/platform"
)

// Search narrows a list. Its fields are as typed.
type Search = store.Search

// MaxSearch is the most characters that a search may have.
const MaxSearch = 200

// CheckLength refuses search words that are too long.
func CheckLength(words string) error {
	if utf8.RuneCountInString(words) > MaxSearch {
		return fault.InvalidField("", "A search may have %d characters at most.", MaxSearch)
	}
	return nil
}

// Clean checks a search, and forgives spaces and capitals in its names. A team that the actor may not know of is not found.
func Clean(source *platform.Source, a access.Actor, typed Search) (Search, error) {
	search := Search{
		Text:        typed.Text,
		Environment: request.CleanName(typed.Environment),
		Team:        request.CleanName(typed.Team),
		Kind:        request.CleanName(typed.Kind),
	}
	if err := CheckLength(search.Text); err != nil {
		return Search{}, err
	}
	if err := CheckLength(search.Environment + search.Kind); err != nil {
		return Search{}, err
	}
	if err := narrowToTarget(source, &search, typed.Target); err != nil {
		return Search{}, err
	}
	if search.Team == "" && search.Text == "" {
		return search, nil
	}
	main, err := source.Main()
	if err != nil {
		return Search{}, err
	}
	knowsTeam := search.Team != "" && a.KnowsTeam(search.Team) && source.HadTeam(main, search.Team)
	if search.Team != "" && !knowsTeam {
		return Search{}, access.ErrNotFound()
	}
	search.KindTitles = map[string]string{}
	for _, kind := range main.Catalog.Kinds {
		search.KindTitles[kind.Name] = kind.Title
	}
	return search, nil
}

// CleanForTeam is Clean for a search that has to name a team.
func CleanForTeam(source *platform.Source, a access.Actor, typed Search) (Search, error) {
	if request.CleanName(typed.Team) == "" {
		return Search{}, access.ErrNotFound()
	}
	return Clean(source, a, typed)
}

// CheckSpelling explains a search that found nothing, if sutler.hcl lacks its environment or kind. A script
// would otherwise go on with an empty list.
func CheckSpelling(source *platform.Source, search Search) error {
	main, err := source.Main()
	if err != nil {
		return err
	}
	if name := request.CleanName(search.Environment); name != "" && main.Catalog.Environment(name) == nil {
		return fault.InvalidField("environment", "There is no such environment. Check its spelling.")
	}
	if err := checkTargetSpelling(main, search.Target); err != nil {
		return err
	}
	if name := request.CleanName(search.Kind); name != "" && main.Catalog.Kind(name) == nil {
		return fault.InvalidField("kind", "There is no such kind (type of resource). Check its spelling.")
	}
	return nil
}

// Scope limits a query to what the actor may see.
func Scope(a access.Actor) store.Scope {
	if a.Service != nil {
		return store.Scope{Areas: []settings.Area{a.Service.Area()}}
	}
	return store.Scope{All: a.Oversees(), Teams: a.Teams, Areas: a.Reviews, Roles: a.Roles()}
}

// StoppedPhases are the phases of a request that goes no further until a person acts.
var StoppedPhases = []request.Phase{request.Held, request.Failed, request.Interrupted}

// Matcher returns a test of whether each word of the text occurs in some part. It does for a list in memory what the
// store does for Search.Text.
func Matcher(text string) func(parts ...string) bool {
	words := strings.Fields(store.Fold(text))
	return func(parts ...string) bool {
		if len(words) == 0 {
			return true
		}
		all := store.Fold(parts...)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
	}
}

// Allows reports whether one of a search's names, such as its kind, lets that name through. A blank one lets all through.
func Allows(wanted, name string) bool { return wanted == "" || wanted == name }
