package api

import (
	"net/url"
	"slices"

	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Filter is exported only so that huma can fill it in where it is embedded.
type Filter struct {
	Words       string `query:"q" doc:"Words that all have to occur."`
	Environment string `query:"environment"`
	Kind        string `query:"kind"`
}

func (f Filter) search(team string) listing.Search {
	return listing.Search{Text: f.Words, Environment: f.Environment, Team: team, Kind: f.Kind}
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
	query := Query(append(pairs, "q", f.Words, "environment", f.Environment, "kind", f.Kind)...)
	return "<" + s.guard.BaseURL + Prefix + path + "?" + query + `>; rel="next"`
}
