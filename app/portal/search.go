package portal

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/store"
)

// Search narrows a list. Its fields are as typed.
type Search = store.Search

// MaxSearch is the most characters that a search may have.
const MaxSearch = 200

func checkLength(words string) error {
	if utf8.RuneCountInString(words) > MaxSearch {
		return fault.InvalidField("", "A search may have %d characters at most.", MaxSearch)
	}
	return nil
}

// checkSearch forgives spaces and capitals. A team that the actor may not know of is not found.
func (p *Portal) checkSearch(a access.Actor, s Search) (Search, error) {
	s = Search{Text: s.Text, Environment: request.CleanName(s.Environment), Team: request.CleanName(s.Team), Kind: request.CleanName(s.Kind)}
	if err := cmp.Or(checkLength(s.Text), checkLength(s.Environment+s.Kind)); err != nil || s.Team == "" {
		return s, err
	}
	main, err := p.Source.Main()
	if err != nil {
		return s, err
	}
	for _, team := range main.Catalog.Teams {
		if team.Name == s.Team && a.KnowsTeam(s.Team) {
			return s, nil
		}
	}
	return s, access.ErrNotFound()
}

// Misspelt explains a search that found nothing, if sutler.hcl lacks its environment or kind. A script
// would otherwise go on with an empty list.
func (p *Portal) Misspelt(s Search) error {
	main, err := p.Source.Main()
	switch environment, kind := request.CleanName(s.Environment), request.CleanName(s.Kind); {
	case err != nil:
		return err
	case environment != "" && main.Catalog.Environment(environment) == nil:
		return fault.InvalidField("environment", "There is no such environment. Check its spelling.")
	case kind != "" && main.Catalog.Kind(kind) == nil:
		return fault.InvalidField("kind", "There is no such kind. Check its spelling.")
	}
	return nil
}

// matcher does for a list in memory what the store does for Search.Text.
func matcher(text string) func(parts ...string) bool {
	words := strings.Fields(store.Fold(text))
	return func(parts ...string) bool {
		if len(words) == 0 {
			return true
		}
		all := store.Fold(parts...)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
	}
}

// Facets are what a person can narrow a list by.
type Facets struct{ Environments, Teams, Kinds []string }

// Facets leaves out what the catalog keeps from the actor.
func (p *Portal) Facets(a access.Actor) (f Facets, err error) {
	main, err := p.Source.Main()
	if err != nil {
		return f, err
	}
	offers := offered(a, main.Catalog)
	for _, env := range main.Catalog.Environments {
		if a.Platform() || slices.ContainsFunc(offers, func(o KindOffer) bool { return slices.Contains(o.environmentNames(), env.Name) }) {
			f.Environments = append(f.Environments, env.Name)
		}
	}
	for _, team := range main.Catalog.Teams {
		if a.KnowsTeam(team.Name) {
			f.Teams = append(f.Teams, team.Name)
		}
	}
	for _, kind := range main.Catalog.Kinds {
		if a.Platform() || slices.ContainsFunc(offers, func(o KindOffer) bool { return o.Kind == kind }) {
			f.Kinds = append(f.Kinds, kind.Name)
		}
	}
	return f, nil
}

// PageSize is how many items a page of a list has.
const PageSize = 50

// Paging says which part of a list a page holds.
type Paging struct {
	// Page counts from 1, and Total counts the items on all pages.
	Page, Total int
}

// Pages is 1 for an empty list too.
func (p Paging) Pages() int { return max((p.Total+PageSize-1)/PageSize, 1) }

// Skipped counts the items on the pages before.
func (p Paging) Skipped() int { return (p.Page - 1) * PageSize }

// paging gives the nearest page that exists, since a list may have shrunk under a link.
func paging(page, total int) Paging {
	p := Paging{Total: total}
	p.Page = min(max(page, 1), p.Pages())
	return p
}

// Paged is one page of a list.
type Paged[T any] struct {
	Paging
	Items []T
}

func paged[T any](all []T, page int) Paged[T] {
	p := paging(page, len(all))
	return Paged[T]{p, all[p.Skipped():min(p.Skipped()+PageSize, len(all))]}
}
