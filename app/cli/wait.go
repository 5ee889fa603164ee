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
	Wait    bool          `short:"w" help:"Wait until the request is done, or until its team has to act. Progress is shown on standard error."`
	Timeout time.Duration `placeholder:"DURATION" help:"Wait, but no longer than this, such as 30m. A timeout does not cancel the request."`
	Output  `embed:""`

	// undoes is true if the request is being undone. It then closes as cancelled when all has gone well.
	undoes bool
}

// Ref names a request.
type Ref struct {
	Request string `arg:"" predictor:"request" help:"A request's ID, or the URL of its page."`
}

func (r Ref) id() (string, error) {
	text, _, _ := strings.Cut(strings.ReplaceAll(request.CleanName(r.Request), "#", "?"), "?")
	if id := path.Base(text); strings.HasPrefix(id, "req-") && request.ValidName(id) {
		return id, nil
	}
	return "", fail(ExitInvalid, "%q is not a request's ID. An ID looks like req-4kq7xw2mzt, and `sutler list` shows them.", r.Request)
}

func (r Ref) path() (string, error) {
	id, err := r.id()
	return "/requests/" + id, err
}

// Validate is called by the parser.
func (f Following) Validate() error {
	if f.Timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	return nil
}

func (f Following) waits() bool { return f.Wait || f.Timeout > 0 }

// post makes a call that answers with a request, and reports on that.
func (f Following) post(ctx context.Context, c client, t Terminal, path string, body any) error {
	r, err := fetch[api.Request](ctx, c, call{path: path, body: body})
	if err != nil {
		return err
	}
	return f.report(ctx, c, t, r)
}

// report prints the request as it last was, even where the wait did not end well.
func (f Following) report(ctx context.Context, c client, t Terminal, r api.Request) error {
	var waitErr error
	if f.waits() {
		r, waitErr = f.wait(ctx, c, t, r)
	}
	if f.JSON {
		return errors.Join(waitErr, printJSON(t.Out, r))
	}
	var s sheet
	s.summary(r)
	switch {
	case r.MovedTo != "":
		s.line("  New address", r.MovedTo)
	case r.Phase == string(request.Done) && !request.Action(r.Action).Ends():
		s.line("  Outputs", "sutler outputs "+resourceOf(r))
	}
	return errors.Join(waitErr, s.print(t.Out))
}

// pollRetries is how many failed polls in a row a wait sits out, a second apart: room for a restart of the server.
const pollRetries = 300

// wait polls until the request has ended or needs its team. It returns the request as it last was, also with an error.
func (f Following) wait(ctx context.Context, c client, t Terminal, r api.Request) (api.Request, error) {
	ctx, cancel := f.withTimeout(ctx)
	defer cancel()
	line := statusLine{Terminal: t}
	defer line.end()
	line.show(r)
	for r.Turn == string(request.SutlersTurn) || r.Turn == string(request.ReviewersTurn) {
		interval := 2 * time.Second
		if r.Turn == string(request.SutlersTurn) {
			interval = 300 * time.Millisecond
		}
		latest, err := poll[api.Request](ctx, c, "/requests/"+r.ID, interval)
		if err != nil {
			return r, err
		}
		r = latest
		line.show(r)
	}
	undone := f.undoes && r.Phase == string(request.Cancelled)
	if r.Phase != string(request.Done) && !undone {
		return r, fail(ExitNotDone, "The request is not done. Its status is: %s. `sutler show %s` says why.", withValue(r.Phase), r.ID)
	}
	return r, nil
}

// withTimeout returns a context that ends with the Failure of a timeout, if there is one.
func (f Following) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if f.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, f.Timeout, fail(ExitTimeout, "Stopped waiting after %s. The request is still open.", f.Timeout))
}

// poll pauses, and then reads a request again.
func poll[T any](ctx context.Context, c client, path string, interval time.Duration) (T, error) {
	pause(ctx, interval)
	latest, err := fetchRetrying[T](ctx, c, call{path: path}, pollRetries)
	if timeout, ok := errors.AsType[*Failure](context.Cause(ctx)); ok {
		return latest, timeout
	}
	if ctx.Err() != nil {
		return latest, fail(ExitError, "Stopped waiting. The request is still open.")
	}
	return latest, err
}

// statusLine writes over itself on a terminal. In a log it takes a new line for each change.
type statusLine struct {
	Terminal
	last string
}

// eraseLine moves the cursor to the start of the line, and clears the line.
const eraseLine = "\r\x1b[K"

func (l *statusLine) show(r api.Request) {
	if l.last == "" {
		_, _ = fmt.Fprintln(l.Err, plain(r.URL))
	}
	steps := plain(progress(r))
	waitingFor := strings.Join(strings.Fields(plain(r.WaitingFor)), " ")
	if !l.CanRedraw {
		l.printIfNew("", steps+"  "+waitingFor)
		return
	}
	l.printIfNew(eraseLine, waitingFor)
	_, _ = fmt.Fprintf(l.Err, "%s%s  %s", eraseLine, steps, age(r.WaitingSince))
}

func (l *statusLine) printIfNew(prefix, text string) {
	if text != l.last {
		l.last = text
		_, _ = fmt.Fprintln(l.Err, prefix+text)
	}
}

func (l *statusLine) end() {
	if l.CanRedraw {
		_, _ = fmt.Fprint(l.Err, eraseLine+"\n")
	}
}
