package request_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/forgeword"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// privateWord matches the code's own terms, which an engineer does not know. The requests here are on a forge that says pull request.
var privateWord = regexp.MustCompile(`(?i)\b(seal(s|ed)?|lanes?|slots?|roots?|forge|applier|engine|gate|land(s|ed|ing)?|` +
	`amend\w*|mend|lease[sd]?|forget|kinds?|drift(ed)?|void|merge requests?)\b`)

// reading collects what an engineer can read about requests.
type reading struct {
	sentences map[string]bool
	phases    map[request.Phase]bool
}

func newReading() reading { return reading{map[string]bool{}, map[request.Phase]bool{}} }

func (g reading) add(sentences ...string) {
	for _, sentence := range sentences {
		g.sentences[sentence] = true
	}
}

func (g reading) addRefusals(refusals ...error) {
	for _, err := range refusals {
		if err != nil {
			g.add(err.Error())
		}
	}
}

// read takes in the request's page, its new events with their notices, and the answers to the buttons that do not work now.
func (g reading) read(r *request.Request) {
	g.phases[r.Phase()] = true
	words, author := r.Wording(), by("author").By
	g.add(words.WaitingFor(), words.Caution().String(), words.CautiousHeadline(), r.Source.Caveat())
	for _, event := range r.NewEvents {
		g.add(event.ActorInWords()+" "+event.Text, event.Note)
		if event.Topic != "" {
			notice := words.Notice(event)
			g.add(notice.Headline(), notice.Next)
		}
		if notice := words.LeaseNotice(event); notice != nil {
			g.add(notice.Headline(), notice.Words)
		}
	}
	rework, review := r.Rework(), r.Review()
	g.addRefusals(rework.CanAmend(), rework.CanRetry(), rework.CanRevert(), rework.CanCancel(), rework.CanImportInstead(),
		rework.CanForgetInstead(), rework.CanUnlock(), review.CanApprove(author, asReviewer), review.CanRequestChanges(author), review.CanReject(),
		review.CanOrderApply(), review.CanAccept(author), review.CanWaive(author), review.CheckSeen(request.Seen{Seal: "an old one"}))
}

// check also fails for a walk that has seen too little to prove anything.
func (g reading) check(t *testing.T, leastSentences int, phases ...request.Phase) {
	t.Helper()
	for sentence := range g.sentences {
		if word := privateWord.FindString(sentence); word != "" {
			t.Errorf("an engineer reads %q in: %s", word, sentence)
		}
	}
	missed := slices.DeleteFunc(slices.Clone(phases), func(phase request.Phase) bool { return g.phases[phase] })
	if len(g.sentences) < leastSentences || len(missed) > 0 {
		t.Errorf("the walk has read only %d sentences, and missed the phases %v", len(g.sentences), missed)
	}
}

func TestNoStateOfARequestIsToldInPrivateWords(t *testing.T) {
	g := newReading()
	sources := []request.Source{{}, {}, {Environment: "dev"}, {Request: "req-0"}, {Drift: true}, {Expiry: "req-0"}, {Extension: true}}
	proptest.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		w.Request.ForgeWord, w.Request.Source = forgeword.PullRequest, rapid.SampledFrom(sources).Draw(t, "source")
		for range 8 {
			g.read(&w.Request)
			for _, m := range slices.Concat(remedies, mishaps) {
				if after := w.clone(); w.Request.Closed == nil && m.do(after) == nil {
					g.read(&after.Request)
				}
			}
			for _, end := range []request.Result{request.Succeeded, request.Errored, request.Unseen} {
				for on := w.clone(); on.work(luck{End: end}) || on.approve() == nil; on.Request.EventsSaved() {
					g.read(&on.Request)
				}
			}
			stumble(t, w)
		}
	})
	g.check(t, 150, request.Phases...)
}

func TestNoStoryOfAnExternalApplierIsToldInPrivateWords(t *testing.T) {
	g := newReading()
	for seed := range uint64(100) {
		st, _ := tell(seed)
		s := newSite(st.setUp, st.action, st.rules)
		s.r.ForgeWord = forgeword.PullRequest
		for _, name := range st.names {
			s.play(name)
			g.read(&s.r)
			s.r.EventsSaved()
		}
	}
	g.check(t, 100, request.OpenPhases()...)
}

// The worker words most holds itself, so their sentences are read from its source.
func TestNoHoldOfTheWorkerIsExplainedInPrivateWords(t *testing.T) {
	g := newReading()
	readHold := func(node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			return true
		}
		callee, named := call.Fun.(*ast.SelectorExpr)
		if !named || !slices.Contains([]string{"Hold", "NotAllowed", "RetryOrHold", "holdIfEngineFailed"}, callee.Sel.Name) {
			return true
		}
		for part := range ast.Preorder(call) {
			if text, ok := part.(*ast.BasicLit); ok {
				g.add(text.Value)
			}
		}
		return false
	}
	err := filepath.WalkDir("../../reconcile", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return err
		}
		ast.Inspect(file, readHold)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	g.check(t, 25)
}

func TestNoWaitOrCauseIsExplainedInPrivateWords(t *testing.T) {
	g := newReading()
	for _, wait := range []func(*request.Request){freeze, giveGrace, putMergeOff, awaitRepair, failNextStep} {
		r := changes{}.made(t)
		r.ForgeWord = forgeword.PullRequest
		r.EventsSaved()
		wait(r)
		g.read(r)
	}
	for _, cause := range []request.FailureCause{
		request.Protected, request.NotEmpty, request.HasTables, request.Exists, request.Missing, request.Locked,
		request.NotPrepared, request.NoAccess, request.NoBackend, request.BrokenModule,
	} {
		g.add(cause.Explanation())
	}
	for _, extra := range []request.Extra{request.ExtraCode, request.ExtraHandEdit, request.ExtraImport, request.ExtraDrift} {
		g.add(extra.Sentence())
	}
	for _, lease := range []request.Lease{{Until: noon}, {Until: noon, Raises: []request.Raise{{Field: "gpus", By: "2"}}}} {
		warning := lease.Warning(request.ResourceID{}, noon)
		g.add(lease.Ending(), warning.Headline(), warning.Words)
	}
	g.check(t, 30, request.Approved)
}
