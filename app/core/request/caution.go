package request

import (
	"slices"
	"strings"
)

// Caution says where a plan falls short of what its request's title promises. The zero Caution is none.
type Caution struct {
	Title string
	Text  string
}

func (c Caution) String() string {
	if c.Title == "" {
		return ""
	}
	return c.Title + ". " + c.Text
}

// Caution is for reviewers before they approve, and stays once the plan has been applied. It quotes no value and no person.
func (r Wording) Caution() Caution {
	p := r.Current.Plan
	if p == nil || r.Closed != nil && r.Current.Apply == nil {
		return Caution{}
	}
	switch {
	case r.MayRemain():
		return Caution{
			Title: "All or part of the resource may remain",
			Text:  r.whyItMayRemain() + " Nothing manages what is left. Ask the platform team to look for it, and to remove or import it.",
		}
	case r.Current.Reverts && r.Forgets():
		return Caution{
			Title: "The real resource is left as it is",
			Text:  "This revert only removes the configuration and Sutler's record of the resource. Whatever exists stays, and nothing manages it.",
		}
	case r.Current.Reverts && p.Summary.Add > 0:
		return Caution{
			Title: "A revert brings back no data",
			Text:  "The revert creates the missing parts of the resource again. They will not contain the data that they had before.",
		}
	case r.KeepsDrift() && p.Summary != Summary{}:
		text := "The plan changes the real resource."
		if len(p.NotKept) > 0 {
			text = "The plan changes " + strings.Join(p.NotKept, "; ") + "."
		}
		return Caution{Title: "Not everything is kept", Text: text}
	}
	return Caution{}
}

// KeepsDrift reports that the current revision is meant to write a drift into git, and to change nothing real.
func (r *Request) KeepsDrift() bool { return r.Source.Drift && !r.Current.Reverts }

// MayRemain reports that the current plan is no proof that the resource, or all that the request has made, is gone.
func (r *Request) MayRemain() bool {
	p := r.Current.Plan
	if p == nil || r.Closed != nil && r.Current.Apply == nil {
		return false
	}
	if p.Unread {
		return r.Deletes() && slices.ContainsFunc(r.Past, Revision.endUnseen)
	}
	return p.MayRemain || r.Deletes() && p.Summary.Forget > 0
}

// CautiousHeadline stands in for the headline "Deleted", "Reverted" or "Done" where that would claim too much. Otherwise it is "".
func (r Wording) CautiousHeadline() string {
	switch {
	case r.Closed == nil || r.Current.Apply == nil:
		return ""
	case r.Forgets() && r.Current.Reverts:
		return "Only the configuration is reverted"
	case r.MayRemain():
		return "Closed, something may remain"
	case r.KeepsDrift() && r.Current.Plan.Summary != Summary{}:
		return "Done, not everything was kept"
	}
	return ""
}

// ChangesNoObject reports that the current plan is known to touch nothing real.
func (r *Request) ChangesNoObject() bool {
	p := r.Current.Plan
	return p != nil && !p.Unread && p.Total() == Summary{}
}

func (r Wording) whyItMayRemain() string {
	const onlyTheState = " Only what is in that record can be removed."
	switch {
	case r.Current.Plan.Summary.Forget > 0:
		return "The platform team's module says that some parts are kept, and not destroyed."
	case slices.ContainsFunc(r.Past, Revision.endUnseen):
		return "An earlier apply was interrupted. It may have created parts that are missing from the record of what exists " +
			"(the Terraform state)." + onlyTheState
	}
	return "Some parts are missing from the record of what exists (the Terraform state). " +
		"That happens when an admin restores an older copy of the record." + onlyTheState
}

// ending says how a closed request ended.
func (r Wording) ending() string {
	switch c := r.Closed; {
	case c.Outcome == Completed || c.Outcome == Reverted:
		return strings.TrimSpace(r.result() + " " + r.Caution().String())
	case c.Outcome == Declined:
		return c.By.Name + " rejected it."
	case c.By.ID == "":
		return c.Reason
	default:
		return c.By.Name + " cancelled it."
	}
}

// result says what the last apply has proved.
func (r Wording) result() string {
	p, reverts := r.Current.Plan, r.Current.Reverts
	switch {
	case reverts && (r.MayRemain() || r.Forgets()):
		return "The configuration in the repository is back as it was."
	case reverts && p.Unread:
		return "The platform team's pipeline reports that the revert is applied. Sutler has not seen what it changed."
	case reverts:
		return "It was reverted."
	case r.Action == Delete && r.MayRemain():
		return "Sutler no longer manages the resource, and cannot confirm that it is gone."
	case r.Action == Delete && p.Unread:
		return "The platform team's pipeline reports that the resource is deleted. Sutler has not seen what it removed."
	case r.Action == Delete:
		return "It is deleted."
	case r.Action == Forget && p.Unrelated != nil:
		return "Sutler no longer manages it. The real resource is unchanged. The plan shows what else was changed."
	case r.Current.ForgetsInstead:
		return "Sutler no longer manages it. The real resource stays as the last apply left it."
	case r.Action == Forget:
		return "Sutler no longer manages it. The real resource is unchanged."
	case r.Transfers():
		return "It is transferred to team " + r.Move.To.Team + "."
	case p.Partial:
		return "It is imported, so Sutler now manages it. Some parts that a new one would have are still missing. " +
			"You can request them on the resource's page."
	}
	return "It is applied and ready to use."
}
