package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// soaked is one resource of a soak.
type soaked struct {
	name string
	// text is what its last request asked for, and "" if that was its deletion.
	text string
	open *api.Request
	// inBundle is true for a part, which is requested only together with the others.
	inBundle bool
}

func (l *soaked) id() string { return "dev/alpha/note/" + l.name }

type soak struct {
	OnForge
	random               *rand.Rand
	lives                []*soaked
	bundles              []*soakedBundle
	asked, kills, faults int
	// approvals counts those of bundles.
	approvals int
}

// The seed fixes each draw, though not the moment that it meets. SUTLER_SOAK sets the number of requests, and SUTLER_SOAK_SEED the seed.
func TestSoakEndsWithGitStateAndDatabaseAgreeing(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	total, err := strconv.Atoi(cmp.Or(os.Getenv("SUTLER_SOAK"), "11"))
	Must(t, err)
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("SUTLER_SOAK_SEED"), "9"), 10, 64)
	Must(t, err)
	s := &soak{OnForge: NewOnForge(t, forgetest.StartGitHub, withTrio).Open(), random: rand.New(rand.NewPCG(seed, 0))}
	for s.asked < total {
		for s.advance() < 4 && s.asked < total {
			s.ask()
		}
		s.disturb(total > 50)
	}
	for range 3 {
		s.advance()
		s.disturb(false)
	}
	s.Site.Line.Mend()
	Eventually(t, "every request is done", func() bool { return s.advance() == 0 })
	t.Logf("%d requests on %d resources, %d bundles, %d kills, %d faults of the forge", s.asked, len(s.lives), len(s.bundles), s.kills, s.faults)
	s.checkAgreement()
	s.checkBundles()
}

// advance approves what can be, and counts the requests that are open. None may ever need a person for anything else.
func (s *soak) advance() (open int) {
	for _, l := range s.lives {
		if l.open == nil {
			continue
		}
		switch r := s.Get(*l.open); {
		case r.Phase == "done":
			l.open = nil
			continue
		case r.Phase == "in_review":
			s.Decide(Reviewer2, "approve", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).Expect(200)
		case r.Turn != "sutler":
			s.T.Fatalf("%s is %s: %s", r.ID, r.Phase, r.WaitingFor)
		}
		open++
	}
	return open + s.advanceBundles()
}

func (s *soak) ask() {
	if len(s.bundles) == 0 || s.random.IntN(8) == 0 {
		s.askForBundle()
		return
	}
	s.asked++
	idle := slices.DeleteFunc(slices.Clone(s.lives), func(l *soaked) bool { return l.open != nil || l.text == "" || l.inBundle })
	l, action, text := &soaked{name: fmt.Sprint("note-", s.asked)}, "create", fmt.Sprint("text-", s.asked, "-end")
	values := fmt.Sprintf(`{"text": %q}`, text)
	if draw := s.random.IntN(6); len(idle) == 0 || draw < 2 {
		s.lives = append(s.lives, l)
	} else if l, action = idle[s.random.IntN(len(idle))], "update"; draw == 5 {
		action, text, values = "delete", "", `{}`
	}
	submission := s.Submission(action, l.id(), values)
	submission.Confirm = l.name
	l.text, l.open = text, new(s.Submit(Alpha, submission))
}

// disturb lets a call hang, if it may, for as long as Sutler waits for one.
func (s *soak) disturb(mayHang bool) {
	line := s.Site.Line
	call := []string{forgetest.Pushing, forgetest.Opening, forgetest.Commenting, forgetest.Merging, forgetest.AnyAPI}[s.random.IntN(5)]
	switch draw := s.random.IntN(60); {
	case draw < 10:
		line.Lose(call)
	case draw < 20:
		line.Answer(call, 1, []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout}[draw%3], "trouble")
	case draw < 25:
		line.Cut(call, draw%2 == 0, func() { time.Sleep(2 * time.Second) })
	case draw == 25 && mayHang:
		hung := make(chan struct{})
		line.Cut(forgetest.Listing, true, func() { time.Sleep(65 * time.Second); close(hung) })
		<-hung
	default:
		s.faults--
	}
	s.faults++
	time.Sleep(time.Duration(s.random.IntN(2000)) * time.Millisecond)
	if s.random.IntN(2) == 0 {
		s.kills++
		s.Stop(syscall.SIGKILL)
		s.Start()
	}
}

func (s *soak) checkAgreement() {
	t, repo := s.T, s.Site.Clone(s.T)
	var names, living []string
	for _, l := range s.lives {
		names = append(names, l.name)
		values, missing := os.ReadFile(filepath.Join(repo.Dir, "environments/dev/alpha/note", l.name+".tfvars"))
		_, err := s.Command(s.Scratch, "state", "export", l.id(), "--out", l.name)
		Must(t, err)
		var state struct {
			Outputs   struct{ Text struct{ Value string } }
			Resources []json.RawMessage
		}
		Must(t, json.Unmarshal([]byte(s.Read(l.name)), &state))
		Equal(t, l.name+" in its state", state.Outputs.Text.Value, l.text)
		Equal(t, l.name+" is in git, and has objects", []bool{missing == nil, len(state.Resources) > 0}, []bool{l.text != "", l.text != ""})
		if l.text == "" {
			s.Call(Admin, "GET", "/resources/"+l.id()+"/outputs", nil).Expect(404)
			continue
		}
		living = append(living, l.name)
		Contains(t, string(values), l.text)
		Equal(t, l.name+" in the database", s.Output(l.id(), "text"), l.text)
	}
	Equal(t, "effects", slices.Sorted(slices.Values(s.Effects())), slices.Sorted(slices.Values(names)))
	Equal(t, "files in git", len(strings.Fields(repo.Git("ls-files", "environments/dev/alpha"))), len(living))
	Equal(t, "commits that wrote values", repo.Git("rev-list", "--count", "--no-merges", "--full-history", "HEAD", "--", "environments/dev/alpha"), strconv.Itoa(s.asked))
	Equal(t, "applies", s.Engine.Count("apply"), s.asked)
	Eventually(t, "the forge has been told of each outcome", func() bool { return repo.Git("ls-remote", "--heads", "origin", "sutler/*") == "" })
	Equal(t, "merge requests", len(s.Site.MRs()), s.asked)
	for _, mr := range s.Site.MRs() {
		Equal(t, mr.Title, []any{mr.State, len(mr.Comments)}, []any{forge.Merged, 1})
	}
	Contains(t, s.SignIn(Admin).Text("/operations"), "No request is being applied", "No state is locked")
	checkNoWorkDirectories(s.Server)
	repo.Git("fsck", "--strict")
}
