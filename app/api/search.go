package api

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Filter is exported only so that huma can fill it in where it is embedded.
type Filter struct {
	Words       string `query:"q" doc:"Words to search for. A result has all of them."`
	Environment string `query:"environment"`
	Target      string `query:"target"`
	Kind        string `query:"kind"`
}

func (f Filter) search(team string) listing.Search {
	return listing.Search{Text: f.Words, Environment: f.Environment, Target: f.Target, Team: team, Kind: f.Kind}
}

// Query encodes names and values, and leaves out the blank ones.
func Query(pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return query.Encode()
}

// nextLink returns the Link header for a list's next page. pairs are more names and values of its query.
func (s *server) nextLink(path string, f Filter, pairs ...string) string {
	query := Query(append(pairs, "q", f.Words, "environment", f.Environment, "target", f.Target, "kind", f.Kind)...)
	return "<" + s.guard.BaseURL + Prefix + path + "?" + query + `>; rel="next"`
}

// pageLink returns a function that gives the Link header for a page of a list, by its number.
func (s *server) pageLink(path string, f Filter, pairs ...string) func(page int) string {
	return func(page int) string { return s.nextLink(path, f, append(pairs, "page", strconv.Itoa(page))...) }
}

// numberedPage answers with the page of a list that was asked for by its number.
func numberedPage[Item, Out any](list listing.Paged[Item], asked int, convert func(Item) Out, link func(page int) string) *pageOutput[Out] {
	out := &pageOutput[Out]{Body: []Out{}}
	if list.Page != asked {
		return out // A program that counts past the end must not get the last page again.
	}
	for _, item := range list.Items {
		out.Body = append(out.Body, convert(item))
	}
	if list.Page < list.Pages() {
		out.Link = link(list.Page + 1)
	}
	return out
}
