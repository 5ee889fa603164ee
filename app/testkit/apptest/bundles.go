package apptest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// BundleSubmission builds a submission for ENV/TEAM/BUNDLE/NAME. values is a JSON object with an object for each part.
func (c *Client) BundleSubmission(address, values string) api.BundleSubmission {
	c.T.Helper()
	part := strings.Split(address, "/")
	s := api.BundleSubmission{Environment: part[0], Team: part[1], Bundle: part[2], Name: part[3]}
	s.Reason = "For a test"
	Must(c.T, json.Unmarshal([]byte(values), &s.Values))
	return s
}

// SubmitBundle makes a request for a bundle, which has to be accepted.
func (c *Client) SubmitBundle(who string, submission api.BundleSubmission) api.Bundle {
	c.T.Helper()
	return Decode[api.Bundle](c.Call(who, "POST", "/bundles", submission).Expect(201))
}

// GetBundle returns the request as it is now.
func (c *Client) GetBundle(b api.Bundle) api.Bundle {
	c.T.Helper()
	return Decode[api.Bundle](c.Call(Admin, "GET", "/bundles/"+b.ID, nil).Expect(200))
}

// AwaitBundle waits until Sutler has done what it can, and checks where that leaves the request.
func (c *Client) AwaitBundle(b api.Bundle, phase string) api.Bundle {
	c.T.Helper()
	Eventually(c.T, b.Title+" is "+phase, func() bool {
		b = c.GetBundle(b)
		return !slices.Contains([]string{"planning", "approved", "applying"}, b.Phase) || strings.Contains(b.WaitingFor, "press Apply")
	})
	if b.Phase != phase {
		c.T.Fatalf("%s is %s, want %s: %s\n%s", b.Title, b.Phase, phase, b.WaitingFor, c.SignIn(Admin).Text("/bundles/"+b.ID))
	}
	return b
}

// DecideBundle posts a verb, such as "cancel", to a request for a bundle.
func (c *Client) DecideBundle(who, verb string, b api.Bundle, body any) Reply {
	c.T.Helper()
	return c.Call(who, "POST", "/bundles/"+b.ID+"/"+verb, body)
}

// LandBundle approves a request for a bundle in dev, and checks where that leads.
func (c *Client) LandBundle(b api.Bundle, phase string) api.Bundle {
	c.T.Helper()
	c.DecideBundle(Reviewer2, "approve", b, api.Consent{Seal: b.Seal, Confirm: b.Name}).Expect(200)
	return c.AwaitBundle(b, phase)
}

// PhasesOf lists a request's parts in their order, each as PART:PHASE.
func PhasesOf(b api.Bundle) string {
	var parts []string
	for _, r := range b.Requests {
		parts = append(parts, r.Part+":"+r.Phase)
	}
	return strings.Join(parts, " ")
}
