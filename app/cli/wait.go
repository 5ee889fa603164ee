package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Following says how to report on a request, and whether to wait for its end first.
type Following struct {
	Wait    bool          `short:"w" help:"Wait until it is done, or needs its team, with a progress line on standard error."`
	Timeout time.Duration `placeholder:"DURATION" help:"Wait this long at most, such as 30m. The request goes on."`
	JSON    bool          `help:"Print JSON."`
}

// Ref names a request.
type Ref struct {
	Request string `arg:"" predictor:"request" help:"A request's ID, or the URL of its page."`
}

func (r Ref) path() (string, error) {
	text, _, _ := strings.Cut(strings.ReplaceAll(request.CleanName(r.Request), "#", "?"), "?")
	if id := path.Base(text); strings.HasPrefix(id, "req-") && request.ValidName(id) {
		return "/requests/" + id, nil
	}
	return "", fail(ExitInvalid, "%q is no request's ID, which looks like req-4kq7xw2mzt; `sutler list` finds them", r.Request)
}

// Validate is called by the parser.
func (f Following) Validate() error {
	if f.Timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	return nil
}

func (f Following) waits() bool { return f.Wait || f.Timeout > 0 }

// report prints the request as it last was, even where the wait did not end well.
func (f Following) report(ctx context.Context, c client, t Terminal, r api.Request) (ending error) {
	if f.waits() {
		r, ending = f.wait(ctx, c, t, r)
	}
	if f.JSON {
		return errors.Join(ending, printJSON(t.Out, r))
	}
	var s sheet
	if s.summary(r); r.Phase == string(request.Done) && !request.Action(r.Action).Ends() {
		s.line("  Outputs", "sutler outputs "+resourceOf(r))
	}
	return errors.Join(ending, s.print(t.Out))
}

// outage is how many failed polls in a row a wait sits out, a second apart: room for a restart of the server.
const outage = 300

func (f Following) wait(ctx context.Context, c client, t Terminal, r api.Request) (api.Request, error) {
	if f.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, f.Timeout, fail(ExitTimeout, "gave up waiting after %s; the request goes on", f.Timeout))
		defer cancel()
	}
	line := statusLine{Terminal: t}
	defer line.end()
	for line.show(r); r.Turn == string(request.SutlersTurn) || r.Turn == string(request.ReviewersTurn); line.show(r) {
		rest := 2 * time.Second
		if r.Turn == string(request.SutlersTurn) {
			rest = 300 * time.Millisecond
		}
		pause(ctx, rest)
		now, err := persist[api.Request](ctx, c, call{path: "/requests/" + r.ID}, outage)
		if timeout, ok := errors.AsType[*Failure](context.Cause(ctx)); ok {
			return r, timeout
		} else if ctx.Err() != nil {
			return r, fail(ExitError, "stopped waiting; the request goes on")
		} else if err != nil {
			return r, err
		}
		r = now
	}
	if r.Phase != string(request.Done) {
		return r, fail(ExitNotDone, "the request is %s; `sutler show %s` says more", r.Phase, r.ID)
	}
	return r, nil
}

// statusLine writes over itself on a terminal. In a log it takes a new line for each change.
type statusLine struct {
	Terminal
	last string
}

func (l *statusLine) show(r api.Request) {
	if l.last == "" {
		_, _ = fmt.Fprintln(l.Err, plain(r.URL))
	}
	text, news, erase := plain(progress(r)), strings.Join(strings.Fields(plain(r.WaitingFor)), " "), "\r\x1b[K"
	if !l.Redraws {
		news, erase = text+"  "+news, ""
	}
	if news != l.last {
		l.last = news
		_, _ = fmt.Fprintln(l.Err, erase+news)
	}
	if l.Redraws {
		_, _ = fmt.Fprintf(l.Err, "%s%s  %s", erase, text, age(r.WaitingSince))
	}
}

func (l *statusLine) end() {
	if l.Redraws {
		_, _ = fmt.Fprint(l.Err, "\r\x1b[K\n")
	}
}
