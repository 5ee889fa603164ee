// Package formviews renders the form with which a person makes or amends a request, and the preview beside it.
package formviews

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/bundles"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/paths"
	"github.com/sutler-portal/sutler/views/widgets"
)

// ValuePrefix starts the name of each input that holds a module's variable, which keeps those apart
// from the form's own inputs.
const ValuePrefix = "v."

// Form is the view model of a request's form, new or being changed.
type Form struct {
	requests.Preview
	// Freeze takes the place of the preview's. It is nil unless applies are frozen there.
	Freeze     *widgets.Freeze
	Submission requests.Submission
	// Part is nil unless this is one part of a BundleForm. OfBundle is true for what that form asks only once.
	Part     *bundles.PartSubmission
	OfBundle bool
	// URL is where the form posts.
	URL   string
	Nonce string
	// Places are where a new resource may go. Misplaced says why the one that was chosen is not among them.
	Places    []offers.Place
	Misplaced error
	// Typed is the text of each field that the browser sent.
	Typed forms.Typed
	// DroppedSecrets names the fields whose secret the person has entered before, and has to enter again.
	DroppedSecrets []string
	// Posted is true where the page answers a post, so that it holds what was typed. Refused is true once a submit has been refused.
	Posted, Refused bool
	// Shown are the problems to show now.
	Shown []fault.Problem
	// Focus is the key of the input that a move has made or changed.
	Focus string

	// These are worked out once, while the page is rendered.
	inputs  []forms.Input
	focused string
}

// isNew reports whether the person chooses the place and the name.
func (v *Form) isNew() bool {
	return v.Part == nil && v.Submission.Amends == "" && v.Draft.Action.Begins() && v.Draft.Source.Environment == ""
}

func (v *Form) isImport() bool { return v.Draft.Action == request.Import }

func (v *Form) isUpdate() bool { return v.Draft.Action == request.Update }

// teams are those that a new resource may be for.
func (v *Form) teams() (teams []string) {
	for _, place := range v.Places {
		teams = append(teams, place.Team)
	}
	return slices.Compact(teams)
}

// environments are those that any of these teams may ask in.
func (v *Form) environments() (list []settings.Environment) {
	for _, place := range v.Places {
		if !slices.ContainsFunc(list, func(e settings.Environment) bool { return e.Name == place.Environment.Name }) {
			list = append(list, place.Environment)
		}
	}
	return list
}

func (v *Form) title() string {
	id := v.Draft.Resource
	switch {
	case v.Submission.Amends != "":
		return "Edit the request for " + id.Name
	case v.isImport():
		return "Import: " + v.Form.Kind.Title
	case v.isNew():
		return v.Form.Kind.Title
	case v.Draft.Source.Environment != "":
		return "Promote " + id.Kind + " " + id.Name + " to " + id.Environment
	case v.Draft.Source.Request != "":
		return "Roll back " + id.Kind + " " + id.Name
	}
	return "Change " + id.Kind + " " + id.Name
}

// section is the navigation item that the form belongs under.
func (v *Form) section() string {
	switch {
	case v.Submission.Amends != "":
		return "Requests"
	case v.isNew():
		return "Home"
	}
	return "Resources"
}

// backPath is the page that the form was opened from.
func (v *Form) backPath() string {
	switch {
	case v.Submission.Amends != "":
		return paths.Request(v.Submission.Amends)
	case v.isNew():
		return "/"
	}
	from := v.Draft.Resource
	from.Environment = cmp.Or(v.Draft.Source.Environment, from.Environment)
	return paths.Resource(from)
}

// Layout digests what the fields look like, which may differ between environments, teams and targets.
func (v *Form) Layout() string {
	digest := sha256.New()
	for _, in := range v.controls() {
		_, _ = fmt.Fprintln(digest, in.Key, in.Control, in.Help, in.Choices) // A hash takes any bytes.
	}
	for _, word := range v.targetLayout() {
		_, _ = fmt.Fprintln(digest, word)
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}
