package web

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/offers"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/views/formviews"
	"github.com/sutler-portal/sutler/views/page"
	"github.com/sutler-portal/sutler/views/paths"
)

// formOpener says what a form is about. One form serves new requests, changes and amendments.
type formOpener func(echo.Context, access.Actor) (formviews.Form, error)

func (s formHandlers) showForm(open formOpener) handler {
	return s.orMissing(func(c echo.Context, a access.Actor) error {
		v, err := readForm(c, a, open)
		if err != nil {
			return withWayBack(a, v, err)
		}
		if err := s.preview(c, a, &v); err != nil {
			return err
		}
		return s.reshape(c, a, v, "")
	})
}

// postForm takes every post of a form. One with a move or an intent only asks for the form again, and any other submits it.
func (s formHandlers) postForm(open formOpener) handler {
	return s.orMissing(func(c echo.Context, a access.Actor) error {
		intent, move := c.FormValue("intent"), forms.Move(c.FormValue("move"))
		v, err := readForm(c, a, open)
		if err != nil && intent == "" && move == "" {
			return withWayBack(a, v, s.portal.Requests.RecordRefusal(c.Request().Context(), a, v.Submission, err))
		}
		if err != nil {
			return err
		}
		if move == "" && intent != "check" && intent != "preview" {
			return s.submit(c, a, v)
		}
		if err := s.preview(c, a, &v); err != nil {
			return err
		}
		switch {
		case move != "":
			return s.reshape(c, a, v, move)
		case intent == "check":
			v.Shown = problemsToShow(v)
			return render(c, http.StatusOK, formviews.Check(v))
		case fromHTMX(c) && c.FormValue("layout") == v.Layout():
			return c.NoContent(http.StatusNoContent) // Replacing the same fields would only interrupt typing.
		}
		return s.reshape(c, a, v, "") // It drops the inputs of another environment's form.
	})
}

// orMissing answers the form of a resource that is gone, or is yet to be made, as that resource's own page would.
func (s formHandlers) orMissing(next handler) handler {
	return func(c echo.Context, a access.Actor) error {
		err := next(c, a)
		if err == nil || c.Param("name") == "" {
			return err
		}
		return resourceHandlers(s).showMissing(c, a, err)
	}
}

// submit leads to the request that the form makes, or shows the form again with what is wrong.
func (s formHandlers) submit(c echo.Context, a access.Actor, v formviews.Form) error {
	ctx, submission := c.Request().Context(), v.Submission
	if v.Misplaced != nil {
		submission.Resource.Environment = c.FormValue("environment") // What was chosen, so that it is refused.
	}
	sent := s.portal.Now()
	r, refusal := s.portal.Requests.Submit(ctx, a, submission)
	if refusal != nil {
		return s.showRefusal(c, a, v, refusal)
	}
	if r.Current.Made.At.Before(sent) {
		// The form was sent before. It leads to the same request only for as long as it can still be opened.
		if err := s.preview(c, a, &v); err != nil {
			return s.portal.Requests.RecordRefusal(ctx, a, v.Submission, err)
		}
	}
	return redirect(c, paths.Request(r.ID))
}

func (s formHandlers) showRefusal(c echo.Context, a access.Actor, v formviews.Form, refusal error) error {
	if err := s.preview(c, a, &v); err != nil {
		return err // There is no form to show. Submit has met the same error, and has put it in the audit log.
	}
	if fault.Is(refusal, fault.KindInternal) {
		s.log.ErrorContext(c.Request().Context(), "submission failed", "error", refusal)
	}
	v.Refused = true
	v.Shown = withObstacle(v, problemsOf(refusal))
	return render(c, fault.From(refusal).Status(), formviews.Page(s.frame(c), v))
}

// reshape shows a form that has been previewed, after a move such as adding a row. It previews what the form would then send.
func (s formHandlers) reshape(c echo.Context, a access.Actor, v formviews.Form, move forms.Move) error {
	typed, focus := v.Form.ApplyMove(v.Base, v.Typed, move)
	v.DroppedSecrets = append(v.DroppedSecrets, droppedSecrets(c, &v)...)
	refusal := typed.Check()
	if refusal == nil {
		v.Typed, v.Submission.Answers, v.Focus = typed, typed, focus
	}
	if err := s.preview(c, a, &v); err != nil {
		return err
	}
	v.Shown = problemsToShow(v)
	if refusal != nil {
		v.Shown = append(v.Shown, problemsOf(refusal)...)
	}
	return render(c, http.StatusOK, formviews.Page(s.frame(c), v))
}

// droppedSecrets names the fields that lose their secret when the form is shown again. The page's script fills them in by itself.
func droppedSecrets(c echo.Context, v *formviews.Form) []string {
	if fromHTMX(c) {
		return nil
	}
	return v.Form.SecretsTyped(v.Typed)
}

// preview adds the fields to the form, and what its answers would lead to.
func (s formHandlers) preview(c echo.Context, a access.Actor, v *formviews.Form) error {
	preview, err := s.portal.Requests.Preview(c.Request().Context(), a, v.Submission)
	if err != nil {
		return withWayBack(a, *v, err)
	}
	v.Preview, v.Freeze = preview, freezeView(preview.Freeze)
	return nil
}

// withWayBack lets the page that says why there is no form link to the request or the resource that the form is for.
func withWayBack(a access.Actor, v formviews.Form, err error) error {
	sub := v.Submission
	id := sub.Resource
	id.Environment = cmp.Or(sub.Source.Environment, id.Environment)
	switch {
	case fault.Is(err, fault.KindNotFound):
		return err
	case sub.Amends != "":
		return page.WithLinks(err, page.Link{Label: "Go to the request", Path: paths.Request(sub.Amends)})
	case id.Valid() && a.Can(access.See, id) && (!sub.Action.Begins() || sub.Source.Environment != ""):
		return page.WithLinks(err, page.Link{Label: "Go to the resource", Path: paths.Resource(id)})
	}
	return err
}

// readForm opens the form and adds what was posted, if anything. Even with an error, its Submission says what it was about.
func readForm(c echo.Context, a access.Actor, open formOpener) (formviews.Form, error) {
	v, err := open(c, a)
	if err != nil {
		return v, err
	}
	posted := c.Request().PostForm
	v.URL = c.Request().URL.EscapedPath()
	v.Nonce = rand.Text()
	v.Posted = c.Request().Method == http.MethodPost
	v.Refused = posted.Get("refused") == "true"
	v.Typed = typedValues(posted)
	if err := v.Typed.Check(); err != nil {
		return v, err
	}
	v.Submission.Answers = v.Typed
	v.Submission.OnPage = true
	v.Submission.Target = chosenTarget(c, v)
	v.Submission.Reason = posted.Get("reason")
	v.Submission.Seen = posted.Get("seen")
	if posted.Has("ticket") {
		v.Submission.Ticket = posted.Get("ticket")
	}
	if posted.Has("expires_at") {
		v.Submission.Until = posted.Get("expires_at")
	}
	// The same form sent twice is one request. Sent again with other values, it is another.
	v.Submission.Key = posted.Encode()
	return v, nil
}

// typedValues takes the last value of each input, since a ticked box follows the hidden one that says "false".
func typedValues(posted url.Values) forms.Typed {
	typed := forms.Typed{}
	for key, values := range posted {
		if name, ok := strings.CutPrefix(key, formviews.ValuePrefix); ok {
			typed[name] = values[len(values)-1]
		}
	}
	return typed
}

// openNew starts in the first of the person's teams and environments, unless they have chosen others.
func (s formHandlers) openNew(c echo.Context, a access.Actor) (formviews.Form, error) {
	offer, err := s.portal.Offers.Offer(a)
	if err != nil {
		return formviews.Form{}, err
	}
	id := request.ResourceID{
		Environment: c.FormValue("environment"),
		Team:        c.FormValue("team"),
		Kind:        c.Param("kind"),
		Name:        c.FormValue("name"),
	}
	kind := slices.IndexFunc(offer.Kinds, func(k offers.KindOffer) bool { return k.Name == id.Kind })
	if kind < 0 {
		missing := fault.NotFound("The catalog has no such type of resource for your teams.")
		return formviews.Form{Submission: requests.Submission{Resource: id}}, missing
	}
	v := formviews.Form{Places: offer.Kinds[kind].Places}
	id.Team = cmp.Or(request.CleanName(id.Team), v.Places[0].Team)
	if place := slices.IndexFunc(v.Places, func(p offers.Place) bool { return p.Team == id.Team }); place >= 0 {
		// Another of the person's teams may have an environment that this one lacks. The form goes on
		// in one that it has, so that nothing typed is lost.
		fallback := v.Places[place].Environment.Name
		id.Environment = cmp.Or(request.CleanName(id.Environment), fallback)
		v.Misplaced = a.Check(access.Ask, id)
		if v.Misplaced != nil {
			id.Environment = fallback
		}
	}
	v.Submission = requests.Submission{Action: request.Create, Resource: id}
	return v, nil
}

func (s formHandlers) openImport(c echo.Context, a access.Actor) (formviews.Form, error) {
	v, err := s.openNew(c, a)
	v.Submission.Action = request.Import
	return v, err
}

func (s formHandlers) openAmendment(c echo.Context, a access.Actor) (formviews.Form, error) {
	return formviews.Form{Submission: s.portal.Requests.NewAmendment(c.Request().Context(), a, requestID(c))}, nil
}

func (s formHandlers) openChange(c echo.Context, _ access.Actor) (formviews.Form, error) {
	return updateForm(c, request.Source{}), nil
}

func (s formHandlers) openRollBack(c echo.Context, _ access.Actor) (formviews.Form, error) {
	return updateForm(c, request.Source{Request: requestID(c)}), nil
}

func (s formHandlers) openKeepDrift(c echo.Context, _ access.Actor) (formviews.Form, error) {
	return updateForm(c, request.Source{Drift: true}), nil
}

// updateForm changes the resource of the URL, and is filled in from source.
func updateForm(c echo.Context, source request.Source) formviews.Form {
	return formviews.Form{Submission: requests.Submission{Action: request.Update, Resource: resourceID(c), Source: source}}
}

func (s formHandlers) openPromotion(c echo.Context, a access.Actor) (formviews.Form, error) {
	submission, err := s.portal.Requests.NewPromotion(c.Request().Context(), a, resourceID(c))
	return formviews.Form{Submission: submission}, err
}
