package accountviews

import "github.com/sutler-portal/sutler/app/portal"

// Tokens is the view model of the page of API tokens.
type Tokens struct {
	List portal.Paged[portal.ListedToken]
	// Secret is that of a token which has just been made.
	Secret string
	// Wish is a form that was refused, and Problem the reason.
	Wish    portal.TokenWish
	Problem string
	// Barred says why this person can make no token, or is nil.
	Barred error
}
