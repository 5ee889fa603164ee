package web

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/views"
)

// formOpener says what a form is about. One form serves new requests, changes and amendments.
type formOpener func(echo.Context, access.Actor) (views.Form, error)

func (s *server) openNew(c echo.Context, a access.Actor) (views.Form, error) {
	offer, err := s.portal.Offer(a)
	if err != nil {
		return views.Form{}, err
	}
	id := request.ResourceID{Environment: c.FormValue("environment"), Team: c.FormValue("team"), Kind: c.Param("kind"), Name: c.FormValue("name")}
	i := slices.IndexFunc(offer.Kinds, func(k portal.KindOffer) bool { return k.Name == id.Kind })
	if i < 0 {
		return views.Form{Wish: portal.Wish{Resource: id}}, fault.NotFound("The catalog has no such kind on offer to you.")
	}
	v := views.Form{Places: offer.Kinds[i].Places}
	id.Team = cmp.Or(request.CleanName(id.Team), v.Places[0].Team)
	if j := slices.IndexFunc(v.Places, func(p portal.Place) bool { return p.Team == id.Team }); j >= 0 {
		// Another of the person's teams may have an environment that this one lacks. The form goes on
		// in one that it has, so that nothing typed is lost.
		open := v.Places[j].Environment.Name
		id.Environment = cmp.Or(request.CleanName(id.Environment), open)
		if v.Misplaced = a.Check(access.Ask, id); v.Misplaced != nil {
			id.Environment = open
		}
	}
	v.Wish = portal.Wish{Action: request.Create, Resource: id}
	return v, nil
}

func (s *server) openChange(c echo.Context, _ access.Actor) (views.Form, error) {
	return views.Form{Wish: portal.Wish{Action: request.Update, Resource: resourceID(c)}}, nil
}

func (s *server) openImport(c echo.Context, a access.Actor) (views.Form, error) {
	v, err := s.openNew(c, a)
	v.Wish.Action = request.Import
	return v, err
}

func (s *server) openPromotion(c echo.Context, a access.Actor) (views.Form, error) {
	wish, err := s.portal.Promotion(c.Request().Context(), a, resourceID(c))
	return views.Form{Wish: wish}, err
}

func (s *server) openRollBack(c echo.Context, _ access.Actor) (views.Form, error) {
	return views.Form{Wish: portal.Wish{Action: request.Update, Resource: resourceID(c), Source: request.Source{Request: requestID(c)}}}, nil
}

func (s *server) openKeeping(c echo.Context, _ access.Actor) (views.Form, error) {
	return views.Form{Wish: portal.Wish{Action: request.Update, Resource: resourceID(c), Source: request.Source{Drift: true}}}, nil
}

func (s *server) openAmendment(c echo.Context, a access.Actor) (views.Form, error) {
	return views.Form{Wish: s.portal.Amendment(c.Request().Context(), a, requestID(c))}, nil
}

// fill opens the form and previews it with what was posted, if anything.
func (s *server) fill(c echo.Context, a access.Actor, open formOpener) (views.Form, error) {
	v, err := open(c, a)
	if err != nil {
		return v, err
	}
	posted := c.Request().PostForm
	v.URL, v.Nonce, v.Typed = c.Request().URL.EscapedPath(), rand.Text(), typedValues(posted)
	if err := v.Typed.Check(); err != nil {
		return v, err
	}
	v.Wish.Answers, v.Wish.Reason, v.Wish.Seen = v.Typed, posted.Get("reason"), posted.Get("seen")
	for name, text := range map[string]*string{"ticket": &v.Wish.Ticket, "expires_at": &v.Wish.Until} {
		if posted.Has(name) {
			*text = posted.Get(name)
		}
	}
	// The same form sent twice is one request. Sent again with other values, it is another.
	v.Wish.Key = posted.Encode()
	v.Preview, err = s.portal.Preview(c.Request().Context(), a, v.Wish)
	return v, err
}

// typedValues takes the last value of each input, since a ticked box follows the hidden one that says "false".
func typedValues(posted url.Values) catalog.Typed {
	typed := catalog.Typed{}
	for key, values := range posted {
		if name, ok := strings.CutPrefix(key, views.ValuePrefix); ok {
			typed[name] = values[len(values)-1]
		}
	}
	return typed
}

func (s *server) showForm(open formOpener) handler {
	return func(c echo.Context, a access.Actor) error {
		v, err := s.fill(c, a, open)
		if err != nil {
			return err
		}
		return s.reshape(c, a, v, "")
	}
}

// reshape shows the form after a move, and previews what it would then send.
func (s *server) reshape(c echo.Context, a access.Actor, v views.Form, move catalog.Move) (err error) {
	typed, focus := v.Form.Reshape(v.Base, v.Typed, move)
	refusal := typed.Check()
	if refusal == nil {
		v.Typed, v.Wish.Answers, v.Focus = typed, typed, focus
	}
	if v.Preview, err = s.portal.Preview(c.Request().Context(), a, v.Wish); err != nil {
		return err
	}
	if v.Shown = early(v); refusal != nil {
		v.Shown = append(v.Shown, problemsOf(refusal)...)
	}
	return render(c, http.StatusOK, views.FormPage(s.frame(c), v))
}

func (s *server) postForm(open formOpener) handler {
	return func(c echo.Context, a access.Actor) error {
		v, err := s.fill(c, a, open)
		if err != nil && c.FormValue("intent")+c.FormValue("move") == "" {
			return s.portal.Refuse(c.Request().Context(), a, v.Wish, err)
		}
		if err != nil {
			return err
		}
		if move := c.FormValue("move"); move != "" {
			return s.reshape(c, a, v, catalog.Move(move))
		}
		switch v.Shown = early(v); c.FormValue("intent") {
		case "check":
			return render(c, http.StatusOK, views.FormCheck(v))
		case "preview":
			if c.Request().Header.Get("HX-Request") != "" && c.FormValue("layout") == v.Layout() {
				return c.NoContent(http.StatusNoContent) // Replacing the same fields would only interrupt typing.
			}
			return s.reshape(c, a, v, "") // It drops the inputs of another environment's form.
		}
		wish := v.Wish
		if v.Misplaced != nil {
			wish.Resource.Environment = c.FormValue("environment") // What was chosen, so that it is refused.
		}
		r, err := s.portal.Submit(c.Request().Context(), a, wish)
		if err == nil {
			return c.Redirect(http.StatusSeeOther, views.RequestPath(r.ID))
		}
		if fault.Is(err, fault.KindInternal) {
			s.log.ErrorContext(c.Request().Context(), "submission failed", "error", err)
		}
		v.Shown = problemsOf(err)
		return render(c, fault.From(err).Status(), views.FormPage(s.frame(c), v))
	}
}

// early leaves out complaints about fields that the person has not reached yet. It adds the engine's about those that
// they have not changed yet.
func early(v views.Form) []fault.Problem {
	problems := slices.DeleteFunc(slices.Clone(v.Problems), func(p fault.Problem) bool {
		text, isControl := v.Typed[p.Field+p.Part]
		if p.Field == "name" && !p.InValues {
			text, isControl = v.Wish.Resource.Name, true
		}
		return isControl && strings.TrimSpace(text) == ""
	})
	for _, in := range v.Form.Inputs(v.Base, v.Typed) {
		for _, p := range v.Blamed {
			if p.Field == in.Name && !in.Touched() {
				problems = append(problems, p)
			}
		}
	}
	if obstacle := cmp.Or(v.Misplaced, v.Obstacle); obstacle != nil {
		problems = append(problems, problemsOf(obstacle)...)
	}
	return problems
}

func problemsOf(err error) []fault.Problem {
	f := fault.From(err)
	if len(f.Problems) == 0 {
		return []fault.Problem{{Message: f.Message}}
	}
	return f.Problems
}
