package request

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// Consent is what a reviewer sends to approve, accept or apply.
type Consent struct {
	// Seal is the one that was on their screen.
	Seal string
	// Confirm is the resource's name, typed where the plan loses data.
	Confirm string
}

// Seen names the state of a request that a person acted on. A zero field is not checked.
type Seen struct {
	Seal string
	// Revision also identifies a request that has no plan yet, and so no seal.
	Revision int
}

// Seal is what people are shown, and send back with a decision. It is the zero Seal while there is nothing to decide on.
//
// It is the plan's seal, extended by what a reviewer reads beside the plan: the lease, the ticket, the messages of
// policy and the declared losses. Stored approvals need only the plan's seal, because they belong to one revision, whose
// lease and ticket never change, and because the final plan is judged afresh.
func (r *Request) Seal() Seal {
	plan := r.Current.Plan
	if r.AwaitsOwners() {
		owners := r.sealForOwners()
		owners.Edit = extend(owners.Edit, r.Terms().lines())
		return owners
	}
	if plan == nil {
		return Seal{}
	}
	seal := plan.Seal
	seal.Edit = extend(seal.Edit, r.Terms().lines())
	seal.Changes = extend(seal.Changes, plan.remarks())
	return seal
}

// extend returns a digest of the same length that also covers lines. With no lines it is unchanged.
func extend(digest string, lines []string) string {
	if len(lines) == 0 {
		return digest
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q", digest, lines)))
}

// remarks lists what policy, the kind's form and Sutler itself say of the plan. The same plan can meet other remarks later.
func (p *Plan) remarks() []string {
	var lines []string
	if p.Policy != nil {
		for _, message := range p.Policy.Denials {
			lines = append(lines, "denial "+message)
		}
		for _, message := range p.Policy.Warnings {
			lines = append(lines, "warning "+message)
		}
	}
	for _, loss := range p.Losses {
		lines = append(lines, "loss "+loss.Text)
	}
	for _, warning := range p.Warnings {
		if warning.FailedCheck {
			lines = append(lines, "failed check "+warning.Where)
		}
	}
	for _, output := range p.ChangesUsed {
		lines = append(lines, "changes used output "+output)
	}
	if p.MayRemain {
		lines = append(lines, "may remain")
	}
	return lines
}

// CheckSeen refuses a decision about a state that the request has left.
func (r Review) CheckSeen(seen Seen) error {
	if strings.TrimSpace(seen.Seal) != "" {
		if err := r.checkSeal(seen.Seal); err != nil {
			return err
		}
	}
	if seen.Revision != 0 && seen.Revision != r.Current.Number {
		return fault.Conflict("The request changed after you read it, and is now at revision %d. Read it again first.", r.Current.Number)
	}
	return nil
}

func (r Review) checkSeal(seen string) error {
	seen = strings.TrimSpace(seen)
	seal := r.Seal()
	switch {
	case r.Current.Plan == nil && !r.AwaitsOwners():
		return fault.Conflict("That is not the current plan. The request changed after you read it. Wait for the new plan, and review that.")
	case seen == seal.String():
		return nil
	case seen == seal.Short():
		return fault.InvalidField("seal", "That is only the short form of the seal, which identifies the plan that you read. "+
			"Send the whole value, as `sutler show` prints it.")
	}
	return fault.Conflict("That is not the current plan. Something changed after you read it: the plan itself, the end date, " +
		"the ticket or the result of the policy check. Review the request again.")
}

func (r Review) checkConsent(c Consent) error {
	if err := r.checkSeal(c.Seal); err != nil {
		return err
	}
	if p := r.Current.Plan; p != nil && p.LosesData() && CleanName(c.Confirm) != r.Resource.Name {
		return fault.InvalidField("confirm", "%s Type %s to confirm.", p.Warning(), r.Resource.Name)
	}
	return nil
}
