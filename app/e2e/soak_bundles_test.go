package e2e

import (
	"fmt"
	"slices"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// In this bundle, the part "user" takes an output of the part "used", and the part "apart" waits for neither.
var withTrio = scaffold.Files{"sutler.hcl": slices.Concat(Company["sutler.hcl"], []byte(`
bundle "trio" {
  part "used" { kind = "note" }
  part "user" {
    kind   = "note"
    values = { text = part.used.outputs.text }
  }
  part "apart" { kind = "note" }
}`))}

// soakedBundle is one bundle of a soak.
type soakedBundle struct {
	parts []*soaked
	// last is its latest request.
	last api.Bundle
}

// askForBundle requests a new bundle or, now and then, the deletion of one. It counts as a request for each part.
func (s *soak) askForBundle() {
	s.asked += 3
	standing := slices.IndexFunc(s.bundles, func(b *soakedBundle) bool { return b.last.Phase == "done" && b.last.Action == "create" })
	if standing >= 0 && s.random.IntN(2) == 0 {
		b := s.bundles[standing]
		removal := api.BundleRemoval{Reason: "For a test", Confirm: b.last.Name}
		b.last = Decode[api.Bundle](s.DecideBundle(Alpha, "delete", b.last, removal).Expect(201))
		for _, part := range b.parts {
			part.text = ""
		}
		return
	}
	name, text := fmt.Sprint("trio-", s.asked), fmt.Sprint("text-", s.asked, "-end")
	values := fmt.Sprintf(`{"used": {"text": %q}, "apart": {"text": %[1]q}}`, text)
	b := &soakedBundle{last: s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/trio/"+name, values))}
	for _, r := range b.last.Requests {
		b.parts = append(b.parts, &soaked{name: r.Name, text: text, inBundle: true})
	}
	s.bundles, s.lives = append(s.bundles, b), append(s.lives, b.parts...)
}

// advanceBundles is advance for bundles. It counts each open bundle once.
func (s *soak) advanceBundles() (open int) {
	for _, b := range s.bundles {
		if b.last.Phase == "done" {
			continue
		}
		b.last = s.GetBundle(b.last)
		s.checkOrder(b.last)
		switch b.last.Phase {
		case "done":
			continue
		case "in_review":
			s.approvals++
			s.DecideBundle(Reviewer2, "approve", b.last, api.Consent{Seal: b.last.Seal, Confirm: b.last.Name}).Expect(200)
		case "planning", "approved", "applying":
		default:
			s.T.Fatalf("%s is %s: %s", b.last.Title, PhasesOf(b.last), b.last.WaitingFor)
		}
		open++
	}
	return open
}

// checkOrder fails if a part has begun to land before the one that it has to wait for is done. A deletion goes backwards.
func (s *soak) checkOrder(b api.Bundle) {
	phases := map[string]string{}
	for _, r := range b.Requests {
		phases[r.Part] = r.Phase
	}
	Equal(s.T, "the parts of "+b.Title, len(phases), 3)
	earlier, later := phases["used"], phases["user"]
	if b.Action == "delete" {
		earlier, later = later, earlier
	}
	if earlier != "done" && (later == "applying" || later == "done") {
		s.T.Errorf("%s is out of order: %s", b.Title, PhasesOf(b))
	}
}

func (s *soak) checkBundles() {
	effects, decided := s.Effects(), 0
	for _, b := range s.bundles {
		decided++
		used, user := b.last.Name+"-used", b.last.Name+"-user"
		Equal(s.T, used+" took effect before "+user, slices.Index(effects, used) < slices.Index(effects, user), true)
		if b.last.Action == "delete" {
			decided++
			continue
		}
		s.Call(Alpha, "POST", "/requests", s.deletionOf(used)).Expect(409)
	}
	Equal(s.T, "approvals of bundles", s.approvals, decided)
}

func (s *soak) deletionOf(name string) api.Submission {
	submission := s.Submission("delete", "dev/alpha/note/"+name, `{}`)
	submission.Confirm = name
	return submission
}
