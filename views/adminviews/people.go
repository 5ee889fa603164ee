package adminviews

import (
	"strings"

	"github.com/sutler-portal/sutler/app/portal/identity"
)

func roleNames(p identity.Profile) string {
	if len(p.Grants) == 0 {
		return "No role"
	}
	names := make([]string, len(p.Grants))
	for i, grant := range p.Grants {
		names[i] = grant.Role
	}
	return strings.Join(names, " · ")
}
