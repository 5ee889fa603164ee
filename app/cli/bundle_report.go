package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
)

// reportBundle prints a request for a bundle as it last was, even where the wait did not end well.
func (f Following) reportBundle(ctx context.Context, c client, t Terminal, b api.Bundle) error {
	var waitErr error
	if f.waits() {
		b, waitErr = f.waitForBundle(ctx, c, t, b)
	}
	return errors.Join(waitErr, f.show(t, b, func(s *sheet) { s.bundle(b) }))
}

// movingPhases are those from which a request goes on without its team.
var movingPhases = []request.Phase{request.Planning, request.InReview, request.Approved, request.Applying}

// waitForBundle polls until the request has ended or needs its team. It returns the request as it last was, also with an error.
func (f Following) waitForBundle(ctx context.Context, c client, t Terminal, b api.Bundle) (api.Bundle, error) {
	ctx, cancel := f.withTimeout(ctx)
	defer cancel()
	_, _ = fmt.Fprintln(t.Err, plain(b.URL))
	line := statusLine{Terminal: t}
	for slices.Contains(movingPhases, request.Phase(b.Phase)) {
		line.printIfNew("", plain(b.WaitingFor))
		interval := 300 * time.Millisecond
		if b.Phase == string(request.InReview) {
			interval = 2 * time.Second
		}
		latest, err := poll[api.Bundle](ctx, c, "/bundles/"+b.ID, interval)
		if err != nil {
			return b, err
		}
		b = latest
	}
	if b.Phase != string(request.Done) {
		return b, fail(ExitNotDone, "The request is not done. Its status is: %s. `sutler bundles show %s` says why.", withValue(b.Phase), b.ID)
	}
	return b, nil
}

func (s *sheet) bundle(b api.Bundle) {
	s.line(b.Title)
	s.line("  Request", b.ID+"  "+b.URL)
	s.line("  Status", withValue(b.Phase)+". "+b.WaitingFor)
	for _, r := range b.Requests {
		status := inWords(r.Phase)
		if slices.Contains(b.Later, r.Part) {
			status = "Planned and reviewed after an earlier part is applied"
		}
		s.line("  Part "+r.Part, r.ID+"  "+resourceOf(r)+"  "+status)
	}
	if b.Phase == string(request.Done) && (b.Action == "create" || b.Action == "promote") {
		s.line("  Outputs", "sutler bundles outputs "+b.ID)
	}
}

// bundleReview is a request for a bundle with all that a reviewer reads of its parts.
type bundleReview struct {
	api.Bundle
	parts []api.Detail
}

// readBundleReview refuses parts that have changed since the bundle was read, because its seal would not be for what is printed.
func readBundleReview(ctx context.Context, c client, b api.Bundle) (bundleReview, error) {
	review := bundleReview{Bundle: b}
	for _, r := range b.Requests {
		d, err := fetch[api.Detail](ctx, c, call{path: "/requests/" + r.ID + "/detail"})
		if err != nil {
			return bundleReview{}, err
		}
		if b.Seal != "" && d.Seal != r.Seal {
			return bundleReview{}, fail(ExitConflict, "The part %s has changed just now. Run the command again.", r.Part)
		}
		review.parts = append(review.parts, d)
	}
	return review, nil
}

// consent is the verb with which the caller can say yes to the plans now, or "".
func (r bundleReview) consent() string {
	for _, verb := range []string{"approve", "apply"} {
		if r.Seal != "" && slices.ContainsFunc(r.parts, func(d api.Detail) bool { return consents(d)[verb] }) {
			return verb
		}
	}
	return ""
}

func (r bundleReview) losesData() bool {
	return slices.ContainsFunc(r.parts, func(d api.Detail) bool { return d.LosesData && consents(d)[r.consent()] })
}

func (r bundleReview) confirmFlag() string {
	if r.losesData() {
		return " --confirm " + r.Name
	}
	return ""
}

func (s *sheet) bundleReview(r bundleReview) {
	s.bundle(r.Bundle)
	for _, d := range r.parts {
		s.heading("=== Part " + d.Part + " ===")
		s.detail(d)
	}
}
