package apptest

import "github.com/sutler-portal/sutler/app/api"

// TransferOf builds a submission that gives ENV/TEAM/KIND/NAME to another team.
func (c *Client) TransferOf(resource, toTeam string) api.Submission {
	submission := c.Submission("transfer", resource, `{}`)
	submission.ToTeam = toTeam
	return submission
}

// AskToTransfer submits a transfer, and returns it once it can be approved.
func (c *Client) AskToTransfer(who, resource, toTeam string) api.Request {
	c.T.Helper()
	return c.Await(c.Submit(who, c.TransferOf(resource, toTeam)), "in_review")
}

// LandTransfer has the receiving team and then a reviewer approve a transfer in dev, and checks how it ends.
func (c *Client) LandTransfer(r api.Request, receiver, phase string) api.Request {
	c.T.Helper()
	c.Decide(receiver, "approve", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).Expect(200)
	return c.Land(r, phase)
}
