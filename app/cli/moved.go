package cli

import (
	"context"
	"fmt"
	"net/http"
	"regexp"

	"github.com/sutler-portal/sutler/app/api"
)

// movedPath finds a resource's new path, and the address in it, in a Location header. Only the path is taken, so that the
// token goes to no other host than the one that was named.
var movedPath = regexp.MustCompile(api.Prefix + `(/resources/((?:[a-z0-9-]+/){3}[a-z0-9-]+).*)`)

// roundTrip makes a call. If that reads a resource which has been transferred, it says so and reads it at its new address.
func (c client) roundTrip(ctx context.Context, what call) (*http.Response, error) {
	resp, err := c.roundTripOnce(ctx, what)
	if err != nil {
		return nil, err
	}
	match := movedPath.FindStringSubmatch(resp.Header.Get("Location"))
	if resp.StatusCode != http.StatusTemporaryRedirect || what.body != nil || match == nil {
		return resp, nil
	}
	if err := resp.Body.Close(); err != nil {
		return nil, noAnswer(err)
	}
	_, _ = fmt.Fprintf(c.notes, "This resource has been transferred. Its address is now %s.\n", match[2])
	return c.roundTripOnce(ctx, call{path: match[1]})
}

func (c client) roundTripOnce(ctx context.Context, what call) (*http.Response, error) {
	req, err := c.newRequest(ctx, what)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, noAnswer(err)
	}
	return resp, nil
}
