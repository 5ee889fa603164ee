package paths

import (
	"net/url"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Transfer is the page on which a resource is given to another team.
func Transfer(id request.ResourceID) string { return Resource(id) + "/transfer" }

// TransferAll is the page on which all of a team's resources are given to another.
func TransferAll(team string) string { return Team(team) + "/transfer" }

// Moved is what a URL under a resource's former address has become, with the rest of its path and its query.
func Moved(former *url.URL, now request.ResourceID) string {
	const addressParts = 4
	_, address, _ := strings.Cut(former.EscapedPath(), "/resources/")
	parts := strings.Split(address, "/")
	path := strings.Join(append([]string{Resource(now)}, parts[min(addressParts, len(parts)):]...), "/")
	return strings.TrimSuffix(path+"?"+former.RawQuery, "?")
}
