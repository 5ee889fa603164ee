package stories

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func accept(s *Server, r api.Request) api.Request {
	s.T.Helper()
	s.Decide(Reviewer2, "accept", r, api.Consent{Seal: r.Seal, Confirm: r.Name}).Expect(200)
	return s.Await(r, "in_review")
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

func TestAnEntryIsAddedChangedAndRemovedAndTheFileIsAsItWas(t *testing.T) {
	t.Parallel()
	s := StartStores(t)
	for environment, file := range map[string]string{"dev": StoresFile, "prod": "stacks/storage/prod.tfvars.json"} {
		resource, original := environment+"/alpha/store/logs", s.OnMainText(file)
		r := s.InReview(resource, `{"size": 5, "readers": ["ci"]}`)
		Equal(t, "what was asked for", addresses(s.Detail(Alpha, r), false), []string{
			`create module.label["logs"].terraform_data.label`, `create terraform_data.grant["logs/ci"]`, `create terraform_data.store["logs"]`,
		})
		s.Call(Beta, "POST", "/requests", s.Submission("create", environment+"/beta/store/logs", `{}`)).Expect(409, "The name logs is taken")
		s.Land(r, "done")
		added := s.OnMainText(file)
		s.Land(s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"size": 7}`)), "in_review"), "done")
		Equal(t, "the changed file", s.OnMainText(file), strings.Replace(added, "5", "7", 1))

		s.Call(Alpha, "POST", "/requests", s.Submission("delete", resource, `{}`)).Expect(422, "body.confirm")
		r = s.Await(s.AskTo("delete", resource), "in_review")
		s.Approve(Reviewer2, r).Expect(422, "Type logs to confirm")
		Equal(t, "the end", s.Land(r, "done").WaitingFor, "It is deleted.")
		Equal(t, "the file", s.OnMainText(file), original)
		s.Call(Alpha, "GET", "/resources/"+resource, nil).Expect(404)
	}
}

func TestAResourceWithAFileOfItsOwnIsDeleted(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Land(s.InReview(Note, `{}`), "done")
	r := s.Await(s.AskTo("delete", Note), "in_review")
	s.Amend(Alpha, r, `{"gpus": 1}`).Expect(409, "no values to edit")
	Equal(t, "the plan", *s.Land(r, "done").Plan, api.Plan{Destroy: 3})
	Equal(t, "the file is there", s.OnMain("environments/"+Note+".tfvars"), false)
	s.InReview(Note, `{}`)
}

func TestWhatAlsoHappensHoldsTheRequestAndOnlyReviewersSeeIt(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartStores(t, StoresFile, HandKept)
	s.Call(Alpha, "POST", "/requests", s.Submission("create", "dev/alpha/store/payroll", `{}`)).Expect(409, "The name payroll is taken")
	first := s.Await(s.Submit(Reviewer1, s.Submission("create", "dev/alpha/store/first", `{}`)), "held")
	second := s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/store/second", `{}`)), "held")
	Equal(t, "whose turn it is", second.Turn, "reviewers")
	Equal(t, "the counts", []api.Plan{*second.Plan, second.AlsoHappens.Plan}, []api.Plan{{Add: 2}, {Add: 2}})
	Equal(t, "what also happens", addresses(s.Detail(Reviewer2, second), true), []string{`create module.label["payroll"].terraform_data.label`, `create terraform_data.store["payroll"]`})
	Contains(t, s.SignIn(Reviewer2).Text("/inbox"), "Create store first", "2 more that this request did not ask for")

	s.Approve(Reviewer2, first).Expect(409, "accept")
	s.Decide(Reviewer1, "accept", first, api.Consent{Seal: first.Seal}).Expect(403, "another reviewer")
	s.Decide(Reviewer2, "accept", first, api.Consent{Seal: second.Seal}).Expect(409, "not the current plan")
	first, second = accept(s, first), accept(s, second)
	s.Land(second, "done")
	Contains(t, s.EverythingAbout(Reviewer2, second), "making payroll", Private)
	own := s.EverythingAbout(Alpha, second)
	Contains(t, own, "making second")
	Absent(t, own, "payroll", Private, "Not to be shown")
	s.Land(first, "done") // What it would also have done has happened meanwhile.

	late := s.InReview("dev/alpha/store/late", `{}`)
	repo := s.Clone()
	repo.Replace(StoresFile, "  payroll = {\n    note = \""+Private+"\"\n  }\n", "")
	repo.Push()
	late = s.Land(late, "held")
	Equal(t, "after an entry was removed by hand", []any{late.AlsoHappens.Destroy, len(late.ApprovedBy), strings.Contains(s.OnMainText(StoresFile), "late")}, []any{2, 0, false})
	s.Decide(Reviewer2, "accept", late, api.Consent{Seal: late.Seal}).Expect(422, "Type late to confirm")
}

func TestANeighboursFailureIsNeitherShownNorInherited(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartStores(t)
	s.Touch("fail-" + Private)
	failed := s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/store/"+Private, `{}`)), "in_review"), "failed")
	Contains(t, s.EverythingAbout(Beta, failed), "local-exec provisioner error")
	r := s.InReview("dev/alpha/store/mine", `{}`)
	s.Approve(Reviewer2, r).Expect(200)
	Eventually(t, "it is told why it waits", func() bool { return strings.Contains(s.Get(r).WaitingFor, "has stopped halfway") })
	s.Remove("fail-" + Private)
	s.Decide(Beta, "retry", failed, nil).Expect(200)
	s.Land(s.Await(failed, "in_review"), "done")
	Absent(t, s.EverythingAbout(Alpha, s.Await(r, "done")), Private)

	repo := s.Clone()
	repo.Replace(StoresFile, "stores = {\n", "stores = {\n  by-hand = {}\n")
	repo.Push()
	s.Touch("fail-by-hand")
	r = s.Land(accept(s, s.Await(s.Submit(Alpha, s.Submission("update", "dev/alpha/store/mine", `{"size": 2}`)), "held")), "failed")
	own := s.EverythingAbout(Alpha, r)
	Contains(t, own, "may concern other teams")
	Absent(t, own, "by-hand", "provisioner error")
	Contains(t, s.EverythingAbout(Reviewer2, r), "making by-hand")
}

func TestAPersonsChangeToTheMapIsAConflictOnlyForThatEntry(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartStores(t)
	s.Land(s.InReview("dev/alpha/store/one", `{"size": 2}`), "done")
	r, other := s.Await(s.Submit(Alpha, s.Submission("update", "dev/alpha/store/one", `{"size": 3}`)), "in_review"), s.InReview("dev/alpha/store/two", `{}`)
	repo := s.Clone()
	repo.Replace(StoresFile, "size = 2", "size = 2 # agreed with finance")
	repo.Write("stacks/storage/prod.tfvars.json", `{"stores": {"elsewhere": {}}}`)
	repo.Push()
	s.Land(r, "done")
	Contains(t, s.OnMainText(StoresFile), "size = 3 # agreed with finance")

	repo.Git("pull", "--quiet")
	repo.Git("checkout", "--quiet", "sutler/"+other.ID+"/1")
	repo.Replace(StoresFile, "size = 2", "size = 99")
	repo.Push()
	Contains(t, s.AwaitNotice(other, "held").WaitingFor, "Someone pushed their own commit")
	repo.Git("checkout", "--quiet", "main")
	repo.Replace(StoresFile, "stores = {\n", "stores = {\n  two = { note = \""+Private+"\" }\n")
	repo.Push()
	Absent(t, s.SignIn(Alpha).Page("/requests/"+other.ID+"/amend").Expect(409, "The name two is taken").Body, Private)
}

func TestAHandMadeChangeToANeighbourIsNeverTakenForOnesOwn(t *testing.T) {
	tier.Long(t)
	t.Parallel()
	s := StartStores(t)
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", "dev/beta/store/ml-payroll", `{"readers": ["ml"]}`)), "in_review"), "done")
	s.Land(s.InReview("dev/alpha/store/ml", `{"readers": ["ml-payroll"]}`), "done")
	repo := s.Clone()
	repo.Replace(StoresFile, `["ml"]`, "[]")
	repo.Push()
	r := s.Await(s.Submit(Alpha, s.Submission("update", "dev/alpha/store/ml", `{"readers": []}`)), "held")
	Equal(t, "also", addresses(s.Detail(Reviewer2, r), true), []string{`destroy terraform_data.grant["ml-payroll/ml"]`, `update terraform_data.store["ml-payroll"]`})
	Equal(t, "asked for", addresses(s.Detail(Alpha, r), false), []string{`destroy terraform_data.grant["ml/ml-payroll"]`, `update terraform_data.store["ml"]`})

	repo.Write(StoresFile, "stores = {\n  "+Private+" = {}\n  "+Private+" = {}\n}\n")
	repo.Push()
	refusal := s.Call(Alpha, "POST", "/requests", s.Submission("create", "dev/alpha/store/new", `{}`)).Expect(409, StoresFile+":3: ")
	Absent(t, refusal.Body+s.Land(accept(s, r), "held").WaitingFor, Private)
	Contains(t, s.SignIn(Admin).Text("/"), Private+`" is there twice`)
}

// samples offers each sample file as a kind, in a root of its own.
func samples(t *testing.T) (files scaffold.Files, kinds map[string]string) {
	const dir = "../core/tfvars/testdata"
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		Must(t, err)
		return content
	}
	files, kinds = scaffold.Files{}, map[string]string{}
	settings := "reviewers { groups = [\"platform\"] }\nadmins { groups = [\"platform-admins\"] }\nteam \"alpha\" { groups = [\"ml-alpha\"] }\nenvironment \"dev\" {}\n"
	names, err := filepath.Glob(dir + "/*.tfvars*")
	Must(t, err)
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
	tier.Exhaustive(t)
	t.Parallel()
	files, kinds := samples(t)
	s := StartNotes(t, files)
	var verdicts map[string]struct {
		Accept bool
		Values struct {
			Buckets map[string]map[string]json.RawMessage
		}
	}
	expected, err := os.ReadFile("../core/tfvars/testdata/expected.json")
	Must(t, err)
	Must(t, json.Unmarshal(expected, &verdicts))
	Equal(t, "samples", len(kinds), len(verdicts))
	for kind, name := range kinds {
		file, resource := kind+"/"+name, "dev/alpha/"+kind+"/added"
		submission := s.Submission("create", resource, `{"owner": "${ml}", "tags": {"for": "a"}}`)
		if !verdicts[name].Accept || kind == "for-expression" {
			refusal := s.Call(Alpha, "POST", "/requests", submission).Expect(409).Body
			Equal(t, file+" is named with a line in "+refusal, regexp.MustCompile(regexp.QuoteMeta(file)+`:\d+: `).MatchString(refusal), true)
			continue
		}
		r := s.Submit(Alpha, submission)
		if len(verdicts[name].Values.Buckets) > 0 {
			r = accept(s, s.Await(r, "held"))
		}
		s.Land(s.Await(r, "in_review"), "done")
		Equal(t, "what the engine read", s.Output(resource, "owner"), "${ml}")
		for key := range verdicts[name].Values.Buckets {
			s.Call(Admin, "POST", "/unclaimed/claim", api.Claim{Environment: "dev", Kind: kind, Key: key, Team: "alpha"}).Expect(200)
		}
		s.Land(s.Await(s.AskTo("delete", resource), "in_review"), "done")
		Equal(t, file, s.OnMainText(file), string(files[file]))
		for key, want := range verdicts[name].Values.Buckets {
			got := s.Call(Alpha, "GET", "/resources/dev/alpha/"+kind+"/"+key+"/outputs", nil).Expect(200)
			text, err := json.Marshal(Decode[map[string]json.RawMessage](got))
			Must(t, err)
			wanted, err := json.Marshal(want)
			Must(t, err)
			Equal(t, "what the engine read of "+key, string(text), string(wanted))
		}
	}
	Contains(t, s.SignIn(Admin).Text("/"), "Kind map-twice is not on offer in dev: map-twice/map-twice.tfvars:5")
}
