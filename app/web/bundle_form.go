package web

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/bundles"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/formviews"
	"github.com/sutler-portal/sutler/views/paths"
)

// bundleDraft is a bundle's form as it was opened or posted.
type bundleDraft struct {
	bundles.Submission
	places []offers.Place
	// misplaced says why the place that was chosen is not among them.
	misplaced error
	// typed has the text of each control, by part.
	typed map[string]forms.Typed
}

// bundleOpener says what a bundle's form is about.
type bundleOpener func(echo.Context, access.Actor) (bundleDraft, error)

// openNew starts in the first of the person's teams and environments, unless they have chosen others.
func (s bundleHandlers) openNew(c echo.Context, a access.Actor) (bundleDraft, error) {
	offer, err := s.portal.Offers.Offer(a)
	if err != nil {
		return bundleDraft{}, err
	}
	offered := offer.Bundle(c.Param("bundle"))
	if offered == nil {
		return bundleDraft{}, fault.NotFound("The catalog has no such bundle for your teams.")
	}
	d := bundleDraft{places: offered.Places}
	team := cmp.Or(request.CleanName(c.FormValue("team")), d.places[0].Team)
	environment := request.CleanName(c.FormValue("environment"))
	ofTeam := slices.IndexFunc(d.places, func(p offers.Place) bool { return p.Team == team })
	if ofTeam < 0 {
		return bundleDraft{}, fault.Forbidden("You cannot request this bundle for team %.40s.", team)
	}
	if !slices.ContainsFunc(d.places, func(p offers.Place) bool { return p.Team == team && p.Environment.Name == environment }) {
		if environment != "" { // The form goes on in one that the team has, so that nothing typed is lost.
			d.misplaced = fault.Forbidden("The platform team does not offer this bundle in %.40s to team %s.", environment, team)
		}
		environment = d.places[ofTeam].Environment.Name
	}
	d.Bundle = request.ResourceID{Environment: environment, Team: team, Kind: offered.Name, Name: c.FormValue("name")}
	return d, nil
}

func openBundlePromotion(c echo.Context, _ access.Actor) (bundleDraft, error) {
	return bundleDraft{Submission: bundles.Submission{PromoteFrom: batchID(c)}}, nil
}

// read adds what was posted, if anything.
func (d *bundleDraft) read(c echo.Context) error {
	posted := c.Request().PostForm
	all := typedValues(posted)
	if err := all.Check(); err != nil {
		return err
	}
	d.typed, d.Answers, d.Targets = map[string]forms.Typed{}, map[string]forms.Answers{}, map[string]string{}
	for key, text := range all {
		part, control, _ := strings.Cut(key, ".")
		if d.typed[part] == nil {
			d.answer(part, forms.Typed{})
		}
		d.typed[part][control] = text
	}
	for key := range posted {
		if part, ok := strings.CutPrefix(key, formviews.TargetPrefix); ok {
			d.Targets[part] = posted.Get(key)
		}
	}
	d.Reason, d.Ticket, d.Until, d.OnPage = posted.Get("reason"), posted.Get("ticket"), posted.Get("expires_at"), true
	d.Key = posted.Encode() // The same form sent twice is one request. Sent again with other values, it is another.
	return nil
}

func (d *bundleDraft) answer(part string, typed forms.Typed) {
	d.typed[part], d.Answers[part] = typed, typed
}

// form shows a bundle's form, and takes its posts. One with a move or an intent only asks for the form again.
func (s bundleHandlers) form(open bundleOpener) handler {
	return func(c echo.Context, a access.Actor) error {
		intent, move := c.FormValue("intent"), c.FormValue("move")
		d, err := open(c, a)
		if err != nil {
			return err
		}
		if err := d.read(c); err != nil {
			return err
		}
		if c.Request().Method == http.MethodPost && move == "" && intent != "check" && intent != "preview" {
			return s.submit(c, a, d)
		}
		v, err := s.preview(c, a, d, c.Request().PostForm.Get("refused") == "true")
		switch {
		case err != nil:
			return err
		case move == "" && intent == "check":
			return render(c, http.StatusOK, formviews.BundleCheck(v))
		case move == "" && fromHTMX(c) && c.FormValue("layout") == v.Shape():
			return c.NoContent(http.StatusNoContent) // Replacing the same fields would only interrupt typing.
		}
		return s.reshape(c, a, d, v, move)
	}
}

// submit leads to the request that the form makes, or shows the form again with what is wrong.
func (s bundleHandlers) submit(c echo.Context, a access.Actor, d bundleDraft) error {
	refusal := d.misplaced
	if refusal == nil {
		q, err := s.portal.Bundles.Submit(c.Request().Context(), a, d.Submission)
		if err == nil {
			return redirect(c, paths.Bundle(q.ID))
		}
		refusal = err
	}
	v, err := s.preview(c, a, d, true)
	if err != nil {
		return err
	}
	if fault.Is(refusal, fault.KindInternal) {
		s.log.ErrorContext(c.Request().Context(), "submission failed", "error", refusal)
	}
	// The preview looks at each part alone, and so misses what only all of them together overdraw.
	if len(v.Whole.Shown) == 0 && !slices.ContainsFunc(v.Forms, func(part *formviews.Form) bool { return len(part.Shown) > 0 }) {
		v.Whole.Shown = []fault.Problem{{Message: fault.From(refusal).Message}}
	}
	return render(c, fault.From(refusal).Status(), formviews.BundlePage(s.frame(c), v))
}

// reshape shows a form that has been previewed, after a move in one of its parts. It drops the inputs of another environment's form.
func (s bundleHandlers) reshape(c echo.Context, a access.Actor, d bundleDraft, before *formviews.BundleForm, move string) error {
	moved, own, _ := strings.Cut(move, ".")
	focus, dropped := map[string]string{}, map[string][]string{}
	for _, part := range before.Forms {
		var its forms.Move
		if part.Part.Name == moved {
			its = forms.Move(own)
		}
		typed, key := part.Form.ApplyMove(part.Base, part.Typed, its)
		if err := typed.Check(); err != nil {
			return err
		}
		d.answer(part.Part.Name, typed.Without(part.Part.Set))
		focus[part.Part.Name], dropped[part.Part.Name] = key, droppedSecrets(c, part)
	}
	v, err := s.preview(c, a, d, before.Whole.Refused)
	if err != nil {
		return err
	}
	for _, part := range v.Forms {
		part.Focus, part.DroppedSecrets = focus[part.Part.Name], dropped[part.Part.Name]
		v.Whole.Focus = cmp.Or(v.Whole.Focus, part.Focus)
	}
	return render(c, http.StatusOK, formviews.BundlePage(s.frame(c), v))
}

// preview makes the form's view model, with what its answers would lead to and the problems to show now.
func (s bundleHandlers) preview(c echo.Context, a access.Actor, d bundleDraft, refused bool) (*formviews.BundleForm, error) {
	p, err := s.portal.Bundles.Preview(c.Request().Context(), a, d.Submission)
	if err != nil {
		return nil, err
	}
	v := &formviews.BundleForm{Layout: p.Layout, Whole: formviews.Form{
		Preview:    p.Previews[0],
		Submission: requests.Submission{Resource: d.Bundle, Reason: d.Reason, Ticket: d.Ticket, Until: d.Until},
		URL:        c.Request().URL.EscapedPath(), Nonce: rand.Text(), Places: d.places, OfBundle: true,
		Posted: c.Request().Method == http.MethodPost, Refused: refused,
	}}
	if refused || strings.TrimSpace(d.Bundle.Name) != "" || d.PromoteFrom != "" {
		v.Whole.Shown = slices.Clone(p.Problems)
	}
	if d.misplaced != nil {
		v.Whole.Shown = append(v.Whole.Shown, problemsOf(d.misplaced)...)
	}
	named := request.ValidName(p.Bundle.ID.Name)
	for i := range p.Parts {
		part := &formviews.Form{
			Preview: p.Previews[i], Freeze: freezeView(p.Previews[i].Freeze), Part: &p.Parts[i],
			Submission: p.Parts[i].Submission, Typed: d.typed[p.Parts[i].Name], Refused: refused,
		}
		// Without the bundle's name, no part has one, and nothing can be said of what the bundle sets from names.
		v.Show(part, slices.DeleteFunc(problemsToShow(*part), func(problem fault.Problem) bool {
			return !named && (problem.Field == "name" && !problem.InValues || slices.Contains(part.Part.Set, problem.Field))
		}))
		v.Forms = append(v.Forms, part)
	}
	return v, nil
}
