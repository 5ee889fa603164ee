package accountviews

import (
	"github.com/sutler-portal/sutler/app/portal/identity"
	"github.com/sutler-portal/sutler/app/portal/listing"
	"github.com/sutler-portal/sutler/views/widgets"
)

// Tokens is the view model of the page of API tokens.
type Tokens struct {
	List listing.Paged[identity.ListedToken]
	// Secret is that of a token which has just been made.
	Secret string
	// Form has a new nonce. If a form was refused, it also has what was typed, and Problems say why.
	Form     identity.TokenForm
	Problems widgets.FormProblems
	// Barred says why this person can make no token, or is nil.
	Barred error
}
