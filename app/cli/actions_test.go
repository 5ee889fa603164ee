package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/infra/forge/forgetest"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// says runs a command line that has to succeed, checks that it printed each of parts, and returns what it printed with single spaces.
func says(s *Server, who, line string, parts ...string) string {
	s.T.Helper()
	out, err := s.CLI(who, strings.Fields(line)...)
	Must(s.T, err)
	out = strings.Join(strings.Fields(out), " ")
	Contains(s.T, out, parts...)
	return out
}

// answer runs a command line with --json.
func answer[T any](s *Server, who, line string) T {
	s.T.Helper()
	out, err := s.CLI(who, strings.Fields(line+" --json")...)
	Must(s.T, err)
	return Decode[T](Reply{T: s.T, Body: out})
}

func refused(t *testing.T, s *Server, who, line string, code int, parts ...string) {
	t.Helper()
	_, err := s.CLI(who, strings.Fields(line)...)
	exits(t, err, code, parts...)
}

func TestADryRunShowsTheRequestAndExitsAsSubmittingWould(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	says(s, Alpha, "catalog", "note", "dev, prod")
	says(s, Alpha, "catalog Note -e dev", "gpus number; default")
	says(s, Alpha, "catalog dev/alpha/note --schema", `"$schema": "https://json-schema.org/draft/2020-12/schema"`)
	refused(t, s, Alpha, "catalog notes", 4, "sutler catalog")

	says(s, Alpha, "request "+Note+" gpus=2 --dry-run --wait", "Nothing was submitted", "Full name one", "1 approval", "+gpus = 2")
	refused(t, s, Alpha, "request "+Note+" gpus=many --until never --dry-run", 2, "gpus: ", "--until: ")
	refused(t, s, Beta, "request "+Note+" --dry-run", 3)
	Equal(t, "requests after the dry runs", len(answer[[]api.Request](s, Alpha, "list")), 0)

	s.Submit(Alpha, s.Submission("create", Note, `{}`))
	refused(t, s, Alpha, "request "+Note+" --dry-run --json", 5, `"valid": false`)
}

func TestTheCommandsEditStopAndUndoARequest(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	r := s.InReview(Note, `{}`)
	says(s, Reviewer2, "comment "+r.ID+" What is it for?")
	refused(t, s, Reviewer2, "request-changes "+r.ID+" -r Two --seal old", 5)
	says(s, Reviewer2, "request-changes "+r.ID+" -r Two --seal "+r.Seal, "On hold")
	says(s, Alpha, "notifications --unread", r.ID)
	says(s, Alpha, "notifications read", "Unread notifications: 0")
	Equal(t, "unread notifications", len(answer[[]api.Notification](s, Alpha, "notifications --unread")), 0)

	refused(t, s, Alpha, "amend "+r.ID+" gpus=2 --revision 7", 5)
	says(s, Alpha, "amend "+r.ID+" gpus=2 --ticket OPS-1")
	s.Touch("fail-apply")
	s.Land(s.Await(r, "in_review"), "failed")
	says(s, Alpha, "show "+r.ID, "What is it for?", "gpus 2", "OPS-1")
	says(s, Alpha, "retry "+r.ID)
	s.Land(s.Await(r, "in_review"), "failed")
	s.Remove("fail-apply")
	says(s, Alpha, "revert "+r.ID)
	s.Land(s.Await(r, "in_review"), "cancelled")

	says(s, Reviewer2, "reject "+s.InReview("dev/alpha/note/two", `{}`).ID+" -r No", "Rejected")
	says(s, Alpha, "cancel "+s.InReview("dev/alpha/note/two", `{}`).ID, "Cancelled")
}

func TestTheCommandsChangeAResourceInEveryWay(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartNotes(t, nil)
	first := s.Land(s.InReview(Note, `{"gpus": 2}`), "done")
	refused(t, s, Alpha, "extend "+Note, 5, "no end date")
	s.Land(s.Await(answer[api.Request](s, Alpha, "change "+Note+" gpus=3 --until 30d -r Test"), "in_review"), "done")
	says(s, Alpha, "history "+Note, "yes gpus: 2 → 3")
	says(s, Alpha, "capacity", "gpus raised by 1, until")

	says(s, Alpha, "roll-back "+Note+" --dry-run --to "+first.URL, "gpus 3 → 2")
	refused(t, s, Alpha, "keep-drift "+Note+" --dry-run", 5)
	refused(t, s, Alpha, "delete "+Note+" --confirm two -r Test", 2, "--confirm: ")
	for line, action := range map[string]string{
		"sync " + Note: "sync", "extend " + Note: "update",
		"delete " + Note + " --confirm one -r Test": "delete", "forget " + Note + " --confirm one -r Test": "forget",
	} {
		r := answer[api.Request](s, Alpha, line)
		Equal(t, "the action of "+line, r.Action, action)
		says(s, Alpha, "cancel "+s.Await(r, "in_review").ID)
	}
}

func TestTheCommandsAdministerAPortal(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	hook := NewReceiver(t, 200)
	s := NewNotes(t, nil).AddWebhook("hook", hook).Start()
	says(s, Admin, "notification-targets test hook", "accepted")
	Equal(t, "what the target got", hook.Types(t, 1), []string{"test"})
	says(s, Admin, "notification-targets resend hook")
	says(s, Admin, "notification-targets", "hook webhook")

	freeze := answer[api.Freeze](s, Admin, "freeze start Prod --until 4h -r Launch")
	says(s, Admin, "operations", freeze.ID, "Launch")
	says(s, Alpha, "request prod/alpha/note/one --dry-run", "Frozen", "Launch")
	says(s, Admin, "freeze lift "+freeze.ID)
	Equal(t, "freezes", len(answer[[]api.Freeze](s, Admin, "freeze list")), 0)

	s.Land(s.InReview(Note, `{}`), "done")
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", Note, `{"gpus": 1}`)), "in_review"), "done")
	latest := strings.Fields(says(s, Admin, "state versions "+Note))[3]
	refused(t, s, Alpha, "state download "+Note+" 1 --out state", 3)
	says(s, Admin, "state download "+Note+" 1 --out state")
	Contains(t, s.Read("state"), `"lineage"`)
	file, err := os.Stat(filepath.Join(s.Scratch, "state"))
	Must(t, err)
	Equal(t, "the file's mode", file.Mode(), 0o600)
	refused(t, s, Admin, "state download "+Note+" 1 --out state", 2, "exists already")
	says(s, Admin, "state restore "+Note+" 1 --confirm one -r Test --latest "+latest)
	says(s, Admin, "state versions "+Note, "a restore of version 1")

	refused(t, s, Alpha, "tokens revoke "+s.Tokens[Alpha], 2, "not its name or its secret")
	says(s, Alpha, "tokens revoke "+answer[[]api.Token](s, Alpha, "tokens")[0].ID)
	refused(t, s, Alpha, "list", 3)
	says(s, Admin, "people revoke "+answer[[]api.Person](s, Admin, "people -q "+Beta)[0].ID)
	refused(t, s, Beta, "list", 3)
	Absent(t, says(s, Admin, "audit --format csv --actor admin", "Launch"), "request.approve")
}

func TestTheCommandsGiveAnEntryToATeamAndTakeItBack(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartStores(t, StoresFile, "stores = {\n  spare = {}\n}\n")
	says(s, Admin, "unclaimed", "dev store spare")
	says(s, Admin, "unclaimed claim dev store spare --team beta", "dev/beta/store/spare")
	says(s, Beta, "status dev/beta/store/spare")
	says(s, Admin, "unclaimed release dev/beta/store/spare")
	refused(t, s, Beta, "status dev/beta/store/spare", 4)
	says(s, Admin, "unclaimed recover", ": 0")
}

func TestTheCommandsReleaseAHandWrittenChangeAndApplyItOnceMerged(t *testing.T) {
	tier.Long(t)
	OnAnyForge(t, func(t *testing.T, start forgetest.Start) {
		s := NewOnForge(t, start, nil).Open()
		s.Land(s.InReview(Note, `{}`), "done")
		clone := s.Site.Clone(t)
		clone.Git("checkout", "--quiet", "-b", "by-hand")
		clone.Write("modules/note/more.tf", `resource "terraform_data" "more" {}`)
		commit := clone.Push()
		mr := api.Request{MergeRequest: &api.MergeRequest{Number: s.Site.OpenMR(forgetest.Colleague, "by-hand")}}
		s.AwaitComment(mr, Note)

		number := strings.Fields(says(s.Server, Reviewer2, "hand-written", "by-hand 1 Not planned"))[5]
		says(s.Server, Reviewer2, "hand-written show #"+number, "sutler hand-written release "+number+" --commit "+commit)
		refused(t, s.Server, Reviewer2, "hand-written release "+number+" --commit "+strings.Repeat("0", 40), 5)
		refused(t, s.Server, Alpha, "hand-written release "+number+" --commit "+commit, 3)
		says(s.Server, Reviewer2, "hand-written release "+number+" --commit "+commit, "Released by "+Reviewer2)
		s.AwaitComment(mr, "1 to update")
		says(s.Server, Reviewer2, "hand-written show "+number, "create terraform_data.more")

		s.Site.Protect(forgetest.Rules{})
		Equal(t, "merged", s.Site.MergeMR(mr.MergeRequest.Number), true)
		Eventually(t, "the resource needs attention", func() bool { return len(answer[[]api.Listed](s.Server, Alpha, "attention")) == 1 })
		opened := answer[api.Rollout](s.Server, Reviewer2, "sync-all note").Opened
		Equal(t, "the requests that were opened", len(opened), 1)
		s.Await(opened[0], "in_review")
	})
}
