package apptest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/infra/oidc/oidctest"
)

// Client uses a portal through its API and its pages, as any of the people whose tokens it has.
type Client struct {
	T   testing.TB
	URL string
	// Tokens are by account.
	Tokens map[string]string
	// SSO is nil unless people sign in through the fake identity provider.
	SSO *oidctest.Fake
}

// Call uses the API. body is sent as JSON unless it is nil.
func (c *Client) Call(who, method, path string, body any, headers ...string) Reply {
	c.T.Helper()
	var text []byte
	if body != nil {
		var err error
		text, err = json.Marshal(body)
		Must(c.T, err)
	}
	headers = append(headers, "Authorization", "Bearer "+c.Tokens[who], "Content-Type", "application/json")
	return Send(c.T, http.DefaultClient, method, c.URL+"/api/v1"+path, bytes.NewReader(text), headers...)
}

// Values parses a JSON object.
func (c *Client) Values(text string) (values map[string]json.RawMessage) {
	c.T.Helper()
	Must(c.T, json.Unmarshal([]byte(text), &values))
	return values
}

// Submission builds a submission for ENV/TEAM/KIND/NAME.
func (c *Client) Submission(action, resource, values string) api.Submission {
	part := strings.Split(resource, "/")
	return api.Submission{
		Action: action, Environment: part[0], Team: part[1], Kind: part[2], Name: part[3], Values: c.Values(values), Reason: "For a test",
	}
}

// Submit makes a request, which has to be accepted.
func (c *Client) Submit(who string, submission api.Submission) api.Request {
	c.T.Helper()
	return Decode[api.Request](c.Call(who, "POST", "/requests", submission).Expect(201))
}

// AskTo submits an action without values for team alpha, with the name typed to confirm it.
func (c *Client) AskTo(action, resource string) api.Request {
	c.T.Helper()
	submission := c.Submission(action, resource, `{}`)
	submission.Confirm = submission.Name
	return c.Submit(Alpha, submission)
}

// InReview submits a creation and returns it once it can be approved.
func (c *Client) InReview(resource, values string) api.Request {
	c.T.Helper()
	return c.Await(c.Submit(Alpha, c.Submission("create", resource, values)), "in_review")
}

// Get returns the request as it is now.
func (c *Client) Get(r api.Request) api.Request {
	c.T.Helper()
	return Decode[api.Request](c.Call(Admin, "GET", "/requests/"+r.ID, nil).Expect(200))
}

// Detail returns the request's values, plan and timeline, as that person sees them.
func (c *Client) Detail(who string, r api.Request) api.Detail {
	c.T.Helper()
	return Decode[api.Detail](c.Call(who, "GET", "/requests/"+r.ID+"/detail", nil).Expect(200))
}

// Await waits until Sutler has done what it can, and checks where that leaves the request.
func (c *Client) Await(r api.Request, phase string) api.Request {
	c.T.Helper()
	Eventually(c.T, r.Name+" is "+phase, func() bool {
		r = c.Get(r)
		return !slices.Contains([]string{"planning", "approved", "applying"}, r.Phase) || strings.Contains(r.WaitingFor, "press Apply")
	})
	if r.Phase != phase {
		c.T.Fatalf("%s is %s, want %s: %s\n%s", r.Name, r.Phase, phase, r.WaitingFor, c.SignIn(Admin).Text("/requests/"+r.ID))
	}
	return r
}

// AwaitNotice waits for Sutler to notice something that happened outside it.
func (c *Client) AwaitNotice(r api.Request, phase string) api.Request {
	c.T.Helper()
	Eventually(c.T, r.Name+" leaves "+r.Phase, func() bool { return c.Get(r).Phase != r.Phase })
	return c.Await(r, phase)
}

// AwaitPause waits until an approved request says that it has been put off.
func (c *Client) AwaitPause(r api.Request) api.Request {
	c.T.Helper()
	Eventually(c.T, r.Name+" is put off", func() bool { r = c.Get(r); return !r.NotBefore.IsZero() || r.Phase != "approved" })
	Equal(c.T, "the phase while it waits", r.Phase, "approved")
	return r
}

// Decide posts a verb, such as "cancel", to a request.
func (c *Client) Decide(who, verb string, r api.Request, body any) Reply {
	c.T.Helper()
	return c.Call(who, "POST", "/requests/"+r.ID+"/"+verb, body)
}

// Approve approves the seal that r has, which may be out of date.
func (c *Client) Approve(who string, r api.Request) Reply {
	c.T.Helper()
	return c.Decide(who, "approve", r, api.Consent{Seal: r.Seal})
}

// Amend changes some of a request's values.
func (c *Client) Amend(who string, r api.Request, values string) Reply {
	c.T.Helper()
	return c.Decide(who, "amend", r, api.Amendment{Values: c.Values(values)})
}

// Land approves a request in dev, and checks how it ends.
func (c *Client) Land(r api.Request, phase string) api.Request {
	c.T.Helper()
	c.Decide(Reviewer2, "approve", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).Expect(200)
	return c.Await(r, phase)
}

// LandInProd takes a request through two approvals and Apply.
func (c *Client) LandInProd(r api.Request, phase string) {
	c.T.Helper()
	c.Approve(Reviewer1, r).Expect(200)
	c.Approve(Reviewer2, r).Expect(200)
	c.Decide(Reviewer2, "apply", r, api.Consent{Seal: r.Seal}).Expect(200)
	c.Await(r, phase)
}

// GoOn takes one of the ways on from a stopped request, and waits for the plan.
func (c *Client) GoOn(verb string, r api.Request, phase string) api.Request {
	c.T.Helper()
	c.Decide(Alpha, verb, r, nil).Expect(200)
	return c.Await(r, phase)
}

// Output returns one output: a string as it is, anything else as JSON.
func (c *Client) Output(resource, name string) string {
	c.T.Helper()
	raw := Decode[map[string]json.RawMessage](c.Call(Admin, "GET", "/resources/"+resource+"/outputs", nil).Expect(200))[name]
	text := string(raw)
	_ = json.Unmarshal(raw, &text)
	return text
}

// Resource returns ENV/TEAM/KIND/NAME as an admin sees it.
func (c *Client) Resource(resource string) api.Resource {
	c.T.Helper()
	return Decode[api.Resource](c.Call(Admin, "GET", "/resources/"+resource, nil).Expect(200))
}

// CheckDrift asks for a drift check, and waits for it.
func (c *Client) CheckDrift(resource string) (r api.Resource) {
	c.T.Helper()
	c.Call(Alpha, "POST", "/resources/"+resource+"/refresh", nil).Expect(202)
	Eventually(c.T, "the check ends", func() bool { r = c.Resource(resource); return !r.Checking })
	return r
}

// AwaitHealth waits for the first health check of a resource, and checks its result.
func (c *Client) AwaitHealth(resource, health string) (r api.Resource) {
	c.T.Helper()
	Eventually(c.T, resource+" is probed", func() bool { r = c.Resource(resource); return r.HealthDetail != "It has not been checked yet." })
	Equal(c.T, "health, with "+r.HealthDetail, r.Health, health)
	return r
}

// Freeze has an admin freeze an environment or a resource.
func (c *Client) Freeze(covers, until string) api.Freeze {
	c.T.Helper()
	freeze := api.FreezeWish{Covers: covers, Until: until, Reason: "Moving <racks>"}
	return Decode[api.Freeze](c.Call(Admin, "POST", "/freezes", freeze).Expect(201))
}

// Operations returns the lanes, the locks and the freezes.
func (c *Client) Operations() api.Operations {
	c.T.Helper()
	return Decode[api.Operations](c.Call(Admin, "GET", "/operations", nil).Expect(200))
}

// AuditLog returns the entries that a query finds, oldest first.
func (c *Client) AuditLog(query string) (entries []audit.Entry) {
	c.T.Helper()
	for line := range strings.Lines(c.Call(Auditor, "GET", "/audit?"+query, nil).Expect(200).Body) {
		var e audit.Entry
		Must(c.T, json.Unmarshal([]byte(line), &e))
		entries = append(entries, e)
	}
	return entries
}

// AwaitMergeRequest returns the text of the embedded forge's page once it has those words.
func (c *Client) AwaitMergeRequest(r api.Request, words string) (text string) {
	c.T.Helper()
	b, page := c.SignIn(Alpha), "/merge-requests/"+strconv.Itoa(c.Get(r).MergeRequest.Number)
	Eventually(c.T, "the merge request says "+words, func() bool {
		text = b.Text(page)
		return strings.Contains(text, words)
	})
	return text
}

// EverythingAbout is all that someone can read of a request.
func (c *Client) EverythingAbout(who string, r api.Request) string {
	c.T.Helper()
	b := c.SignIn(who)
	page := b.Page("/requests/" + r.ID).Expect(200)
	all := page.Body + c.Call(who, "GET", "/requests/"+r.ID+"/detail", nil).Body
	all += b.Page(fmt.Sprintf("/merge-requests/%d", c.Get(r).MergeRequest.Number)).Expect(200).Body
	for _, path := range page.All(`href="(/requests/[^"]*/runs/[^"]*)"`) {
		all += b.Page(path).Expect(200).Body + b.Page(path+"/log?from=0").Expect(200).Body
	}
	return all
}
