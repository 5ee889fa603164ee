package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
)

const (
	storesFile = "stacks/storage/dev.tfvars"
	// handKept has an entry that no state holds yet.
	handKept = "stores = {\n  # Not to be shown to other teams.\n  payroll = {\n    note = \"" + private + "\"\n  }\n}\n"
)

func startStores(t *testing.T, more ...string) *server {
	t.Helper()
	return startNotes(t, testrepo.Existing(t, more...))
}

// storeKind is the block that offers the hand-kept maps.
func storeKind(t *testing.T) string {
	_, block, _ := strings.Cut(string(testrepo.Existing(t)["sutler.hcl"]), `kind "store"`)
	return `kind "store"` + block
}

// onMainText returns a file's exact bytes.
func (s *server) onMainText(file string) string {
	s.t.Helper()
	out, err := run(s.t, s.Repo, nil, "git", "show", "main:"+file)
	must(s.t, err)
	return out
}

func (s *server) detail(who string, r api.Request) api.Detail {
	s.t.Helper()
	return decode[api.Detail](s.call(who, "GET", "/requests/"+r.ID+"/detail", nil).expect(200))
}

func (s *server) accept(r api.Request) api.Request {
	s.t.Helper()
	s.decide(reviewer2, "accept", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).expect(200)
	return s.await(r, "in_review")
}

// everythingAbout is all that someone can read of a request.
func (s *server) everythingAbout(who string, r api.Request) string {
	s.t.Helper()
	b := s.signIn(who)
	page := b.page("/requests/" + r.ID).expect(200)
	all := page.body + s.call(who, "GET", "/requests/"+r.ID+"/detail", nil).body + b.page(fmt.Sprintf("/merge-requests/%d", s.get(r).MergeRequest.Number)).expect(200).body
	for _, path := range page.all(`href="(/requests/[^"]*/runs/[^"]*)"`) {
		all += b.page(path).expect(200).body + b.page(path+"/log?from=0").expect(200).body
	}
	return all
}

func addresses(d api.Detail, also bool) (list []string) {
	changes := d.Changes
	if also {
		changes = d.Also
	}
	for _, change := range changes {
		list = append(list, string(change.Verb)+" "+change.Address)
	}
	return list
}

func TestTenRequestsOnOneMapAllLandOnTheirFirstApproval(t *testing.T) {
	t.Parallel()
	s := startStores(t)
	requests := make([]api.Request, 10)
	for i := range requests {
		requests[i] = s.submit(alpha, s.wish("create", fmt.Sprintf("dev/alpha/store/s%d", i), fmt.Sprintf(`{"size": %d, "readers": ["ci"]}`, 10+i)))
	}
	var clicks sync.WaitGroup
	for i, r := range requests {
		requests[i] = s.await(r, "in_review")
	}
	for _, r := range requests {
		clicks.Go(func() { s.approve(reviewer2, r).expect(200) })
	}
	clicks.Wait()
	for _, r := range requests {
		equal(t, "the plan of "+r.Name, *s.await(r, "done").Plan, api.Plan{Add: 3})
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "dev.tfvars"), []byte(s.onMainText(storesFile)), 0o600))
	_, err := run(t, dir, nil, engine, "fmt", "-check", "-diff")
	must(t, err)
	for i, r := range requests {
		resource := "dev/alpha/store/" + r.Name
		equal(t, "outputs", s.call(alpha, "GET", "/resources/"+resource+"/outputs?format=env", nil).body, fmt.Sprintf("SIZE=%d\nURI=store://research/s%d\n", 10+i, i))
		s.call(alpha, "GET", "/resources/"+resource, nil).expect(200, `"sync":"synced"`)
	}
	contains(t, s.planWithoutSutler("dev/alpha/store/s0"), "No changes.")
}

func TestAnEntryIsAddedChangedAndRemovedAndTheFileIsAsItWas(t *testing.T) {
	t.Parallel()
	s := startStores(t)
	for environment, file := range map[string]string{"dev": storesFile, "prod": "stacks/storage/prod.tfvars.json"} {
		resource, original := environment+"/alpha/store/logs", s.onMainText(file)
		r := s.inReview(resource, `{"size": 5, "readers": ["ci"]}`)
		equal(t, "what was asked for", addresses(s.detail(alpha, r), false), []string{
			`create module.label["logs"].terraform_data.label`, `create terraform_data.grant["logs/ci"]`, `create terraform_data.store["logs"]`,
		})
		s.call(beta, "POST", "/requests", s.wish("create", environment+"/beta/store/logs", `{}`)).expect(409, "The name logs is taken")
		s.land(r, "done")
		added := s.onMainText(file)
		s.land(s.await(s.submit(alpha, s.wish("update", resource, `{"size": 7}`)), "in_review"), "done")
		equal(t, "the changed file", s.onMainText(file), strings.Replace(added, "5", "7", 1))

		s.call(alpha, "POST", "/requests", s.wish("delete", resource, `{}`)).expect(422, "body.confirm")
		r = s.await(s.askTo("delete", resource), "in_review")
		s.approve(reviewer2, r).expect(422, "Type logs to confirm")
		equal(t, "the end", s.land(r, "done").WaitingFor, "It is deleted.")
		equal(t, "the file", s.onMainText(file), original)
		s.call(alpha, "GET", "/resources/"+resource, nil).expect(404)
	}
}

func TestAResourceWithAFileOfItsOwnIsDeleted(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.land(s.inReview(note, `{}`), "done")
	r := s.await(s.askTo("delete", note), "in_review")
	s.amend(alpha, r, `{"gpus": 1}`).expect(409, "no values to amend")
	equal(t, "the plan", *s.land(r, "done").Plan, api.Plan{Destroy: 3})
	equal(t, "the file is there", s.onMain("environments/"+note+".tfvars"), false)
	s.inReview(note, `{}`)
}

func TestWhatAlsoHappensHoldsTheRequestAndOnlyReviewersSeeIt(t *testing.T) {
	t.Parallel()
	s := startStores(t, storesFile, handKept)
	s.call(alpha, "POST", "/requests", s.wish("create", "dev/alpha/store/payroll", `{}`)).expect(409, "The name payroll is taken")
	first := s.await(s.submit(reviewer1, s.wish("create", "dev/alpha/store/first", `{}`)), "held")
	second := s.await(s.submit(alpha, s.wish("create", "dev/alpha/store/second", `{}`)), "held")
	equal(t, "whose turn it is", second.Turn, "reviewers")
	equal(t, "the counts", []api.Plan{*second.Plan, second.AlsoHappens.Plan}, []api.Plan{{Add: 2}, {Add: 2}})
	equal(t, "what also happens", addresses(s.detail(reviewer2, second), true), []string{`create module.label["payroll"].terraform_data.label`, `create terraform_data.store["payroll"]`})
	contains(t, s.signIn(reviewer2).text("/inbox"), "Create store first", "2 more that nobody asked for")

	s.approve(reviewer2, first).expect(409, "accept")
	s.decide(reviewer1, "accept", first, api.Consent{Seal: first.Seal}).expect(403, "another reviewer")
	s.decide(reviewer2, "accept", first, api.Consent{Seal: second.Seal}).expect(409, "not the current plan")
	first, second = s.accept(first), s.accept(second)
	s.land(second, "done")
	contains(t, s.everythingAbout(reviewer2, second), "making payroll", private)
	own := s.everythingAbout(alpha, second)
	contains(t, own, "making second")
	absent(t, own, "payroll", private, "Not to be shown")
	s.land(first, "done") // What it would also have done has happened meanwhile.

	late := s.inReview("dev/alpha/store/late", `{}`)
	repo := s.clone()
	repo.Replace(storesFile, "  payroll = {\n    note = \""+private+"\"\n  }\n", "")
	repo.Push()
	late = s.land(late, "held")
	equal(t, "after an entry was removed by hand", []any{late.AlsoHappens.Destroy, len(late.ApprovedBy), strings.Contains(s.onMainText(storesFile), "late")}, []any{2, 0, false})
	s.decide(reviewer2, "accept", late, api.Consent{Seal: late.Seal}).expect(422, "Type late to confirm")
}

func TestANeighboursFailureIsNeitherShownNorInherited(t *testing.T) {
	t.Parallel()
	s := startStores(t)
	s.hold("fail-" + private)
	failed := s.land(s.await(s.submit(beta, s.wish("create", "dev/beta/store/"+private, `{}`)), "in_review"), "failed")
	contains(t, s.everythingAbout(beta, failed), "local-exec provisioner error")
	r := s.inReview("dev/alpha/store/mine", `{}`)
	s.approve(reviewer2, r).expect(200)
	eventually(t, "it is told why it waits", func() bool { return strings.Contains(s.get(r).WaitingFor, "once that is repaired") })
	s.release("fail-" + private)
	s.decide(beta, "retry", failed, nil).expect(200)
	s.land(s.await(failed, "in_review"), "done")
	absent(t, s.everythingAbout(alpha, s.await(r, "done")), private)

	repo := s.clone()
	repo.Replace(storesFile, "stores = {\n", "stores = {\n  by-hand = {}\n")
	repo.Push()
	s.hold("fail-by-hand")
	r = s.land(s.accept(s.await(s.submit(alpha, s.wish("update", "dev/alpha/store/mine", `{"size": 2}`)), "held")), "failed")
	own := s.everythingAbout(alpha, r)
	contains(t, own, "may concern other teams")
	absent(t, own, "by-hand", "provisioner error")
	contains(t, s.everythingAbout(reviewer2, r), "making by-hand")
}

func TestAPersonsChangeToTheMapIsAConflictOnlyForThatEntry(t *testing.T) {
	t.Parallel()
	s := startStores(t)
	s.land(s.inReview("dev/alpha/store/one", `{"size": 2}`), "done")
	r, other := s.await(s.submit(alpha, s.wish("update", "dev/alpha/store/one", `{"size": 3}`)), "in_review"), s.inReview("dev/alpha/store/two", `{}`)
	repo := s.clone()
	repo.Replace(storesFile, "size = 2", "size = 2 # agreed with finance")
	repo.Write("stacks/storage/prod.tfvars.json", `{"stores": {"elsewhere": {}}}`)
	repo.Push()
	s.land(r, "done")
	contains(t, s.onMainText(storesFile), "size = 3 # agreed with finance")

	repo.Git("pull", "--quiet")
	repo.Git("checkout", "--quiet", "sutler/"+other.ID+"/1")
	repo.Replace(storesFile, "size = 2", "size = 99")
	repo.Push()
	contains(t, s.awaitNotice(other, "held").WaitingFor, "Someone pushed a commit")
	repo.Git("checkout", "--quiet", "main")
	repo.Replace(storesFile, "stores = {\n", "stores = {\n  two = { note = \""+private+"\" }\n")
	repo.Push()
	absent(t, s.signIn(alpha).page("/requests/"+other.ID+"/amend").expect(409, "The name two is taken").body, private)
}

func TestAHandMadeChangeToANeighbourIsNeverTakenForOnesOwn(t *testing.T) {
	t.Parallel()
	s := startStores(t)
	s.land(s.await(s.submit(beta, s.wish("create", "dev/beta/store/ml-payroll", `{"readers": ["ml"]}`)), "in_review"), "done")
	s.land(s.inReview("dev/alpha/store/ml", `{"readers": ["ml-payroll"]}`), "done")
	repo := s.clone()
	repo.Replace(storesFile, `["ml"]`, "[]")
	repo.Push()
	r := s.await(s.submit(alpha, s.wish("update", "dev/alpha/store/ml", `{"readers": []}`)), "held")
	equal(t, "also", addresses(s.detail(reviewer2, r), true), []string{`destroy terraform_data.grant["ml-payroll/ml"]`, `update terraform_data.store["ml-payroll"]`})
	equal(t, "asked for", addresses(s.detail(alpha, r), false), []string{`destroy terraform_data.grant["ml/ml-payroll"]`, `update terraform_data.store["ml"]`})

	repo.Write(storesFile, "stores = {\n  "+private+" = {}\n  "+private+" = {}\n}\n")
	repo.Push()
	refusal := s.call(alpha, "POST", "/requests", s.wish("create", "dev/alpha/store/new", `{}`)).expect(409, storesFile+":3: ")
	absent(t, refusal.body+s.land(s.accept(r), "held").WaitingFor, private)
	contains(t, s.signIn(admin).text("/"), private+`" is there twice`)
}

// samples offers each sample file as a kind, in a root of its own.
func samples(t *testing.T) (files scaffold.Files, kinds map[string]string) {
	const dir = "../core/tfvars/testdata"
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return content
	}
	files, kinds = scaffold.Files{}, map[string]string{}
	settings := "reviewers { groups = [\"platform\"] }\nadmins { groups = [\"platform-admins\"] }\nteam \"alpha\" { groups = [\"ml-alpha\"] }\nenvironment \"dev\" {}\n"
	names, err := filepath.Glob(dir + "/*.tfvars*")
	must(t, err)
	for _, name := range names {
		name = filepath.Base(name)
		kind, _, _ := strings.Cut(name, ".")
		kinds[kind], files[kind+"/"+name], files[kind+"/variables.tf"] = name, read(name), read("variables.tf")
		files[kind+"/main.tf"] = []byte("resource \"terraform_data\" \"bucket\" {\n  for_each = var.buckets\n  input    = each.value\n}\noutput \"buckets\" { value = var.buckets }\n")
		settings += fmt.Sprintf("kind %q {\nshared \"dev\" {\nroot = %[1]q\nfile = %q\nvariable = \"buckets\"\noutput = \"buckets\"\n}\n}\n", kind, name)
	}
	files["sutler.hcl"] = []byte(settings)
	return files, kinds
}

func TestEverySampleFileIsEditedOrRefusedAsTheEngineReadsIt(t *testing.T) {
	t.Parallel()
	files, kinds := samples(t)
	s := startNotes(t, files)
	var verdicts map[string]struct {
		Accept bool
		Values struct {
			Buckets map[string]map[string]json.RawMessage
		}
	}
	expected, err := os.ReadFile("../core/tfvars/testdata/expected.json")
	must(t, err)
	must(t, json.Unmarshal(expected, &verdicts))
	equal(t, "samples", len(kinds), len(verdicts))
	for kind, name := range kinds {
		file, resource := kind+"/"+name, "dev/alpha/"+kind+"/added"
		wish := s.wish("create", resource, `{"owner": "${ml}", "tags": {"for": "a"}}`)
		if !verdicts[name].Accept || kind == "for-expression" {
			refusal := s.call(alpha, "POST", "/requests", wish).expect(409).body
			equal(t, file+" is named with a line in "+refusal, regexp.MustCompile(regexp.QuoteMeta(file)+`:\d+: `).MatchString(refusal), true)
			continue
		}
		r := s.submit(alpha, wish)
		if len(verdicts[name].Values.Buckets) > 0 {
			r = s.accept(s.await(r, "held"))
		}
		s.land(s.await(r, "in_review"), "done")
		equal(t, "what the engine read", s.output(resource, "owner"), "${ml}")
		for key := range verdicts[name].Values.Buckets {
			s.call(admin, "POST", "/unclaimed/claim", api.Claim{Environment: "dev", Kind: kind, Key: key, Team: "alpha"}).expect(200)
		}
		s.land(s.await(s.askTo("delete", resource), "in_review"), "done")
		equal(t, file, s.onMainText(file), string(files[file]))
		for key, want := range verdicts[name].Values.Buckets {
			got := s.call(alpha, "GET", "/resources/dev/alpha/"+kind+"/"+key+"/outputs", nil).expect(200)
			text, err := json.Marshal(decode[map[string]json.RawMessage](got))
			must(t, err)
			wanted, err := json.Marshal(want)
			must(t, err)
			equal(t, "what the engine read of "+key, string(text), string(wanted))
		}
	}
	contains(t, s.signIn(admin).text("/"), "Kind map-twice is not on offer in dev: map-twice/map-twice.tfvars:5")
}
