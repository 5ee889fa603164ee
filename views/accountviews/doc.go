// Package accountviews renders the pages about the reader's own account: signing in, the profile, API tokens and
package accountviews

// notifications.
