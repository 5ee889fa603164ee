package accountviews

import (
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/listing"
)

// Tokens is the view model of the page of API tokens.
type Tokens struct {
	List listing.Paged[identity.ListedToken]
	// Secret is that of a token which has just been made.
	Secret string
	// Form is a form that was refused, and Problem the reason.
	Form    identity.TokenForm
	Problem string
	// Barred says why this person can make no token, or is nil.
	Barred error
}
