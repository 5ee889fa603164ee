package doctor_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/layout"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/store/storetest"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/platform"
)

// repoWithTargets has the targets eu and us in prod. more are further names and contents, in pairs.
func repoWithTargets(more ...string) fstest.MapFS {
	repo := repoWithQueue(ownRootKind, needsToken, "cloud_queue")
	prod := "environment \"prod\" {\ntarget \"eu\" {}\ntarget \"us\" { teams = [\"beta\"] }\n}"
	repo["sutler.hcl"].Data = []byte(strings.Replace(string(repo["sutler.hcl"].Data), `environment "prod" {}`, prod, 1))
	for pair := range slices.Chunk(more, 2) {
		repo[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return repo
}

func TestDoctorChecksTheCredentialsOfEachTarget(t *testing.T) {
	token := map[string]string{"TOKEN": "hunter2"}
	var said strings.Builder
	report := doctor.Report{Out: &said}
	report.NeededCredentials(t.Context(), platform.Read(repoWithTargets()), doctor.Worker{Credentials: config.Credentials{
		{Environment: "dev", Secrets: token}, {Target: "EU", Secrets: token}, {Target: "usa", Secrets: token}, {Environment: "dev", Target: "us"},
	}})
	got := credentialFindings(said.String())
	want := []string{
		`FAIL A credentials block is for the target "usa", and so is never used: no environment has such a target.`,
		`FAIL A credentials block is for the target "us", and so is never used: dev has no such target.`,
		"warn In prod, no credentials block names the target us.",
		"FAIL Kind queue in prod (target us), to plan and apply: TOKEN is not set. To fix: Add them to the file that SUTLER_CONFIG names, " +
			`in a credentials block with environment = "prod", target = "us" and kind = "queue".`,
		"ok Kind queue has the variables that it needs to plan and apply in dev.",
	}
	if len(got) != len(want) {
		t.Fatalf("want %q in:\n%s", want, &said)
	}
	for i := range want {
		if !strings.HasPrefix(got[i], want[i]) {
			t.Errorf("got %q, want %q", got[i], want[i])
		}
	}
}

func TestCheckReadsTheFilesOfEachTarget(t *testing.T) {
	const resource = "environments/prod/alpha/queue/one.tfvars"
	for _, tt := range []struct {
		file, content, want string
		fails               bool
	}{
		{resource, "# sutler: target = us\n", "In prod (target us): a form with 0 fields, and 1 resource.", false},
		{resource, "# sutler: target = asia\n", `target "asia"`, true},
		{resource, "\n", resource + " is in no target", false},
		{"environments/prod/queue.us.tfvars", "size = 1\n", `In prod (target us): environments/prod/queue.us.tfvars sets "size"`, true},
		{"environments/prod/queue.usa.tfvars", "\n", `queue.usa.tfvars is not used, because prod has no target "usa"`, false},
	} {
		var said strings.Builder
		report := doctor.Report{Out: &said}
		report.Files(t.Context(), repoWithTargets(tt.file, tt.content))
		words := strings.Join(strings.Fields(said.String()), " ")
		if strings.Count(words, tt.want) != 1 || (report.Verdict() != nil) != tt.fails {
			t.Errorf("want %q once, and a failure: %t, in:\n%s", tt.want, tt.fails, &said)
		}
	}
}

func TestDoctorNamesAResourceWhoseFileNamesAnotherTarget(t *testing.T) {
	id := request.ResourceID{Environment: "prod", Team: "alpha", Kind: "queue", Name: "one"}
	resource := request.Resource{ID: id, Slot: layout.Slot(id)}
	resource.Slot.Target = "eu"
	db := storetest.Open(t, time.Now)
	if err := db.AssignEntry(t.Context(), resource, nil, audit.New(request.Act{}, audit.AssignEntry, audit.OK, "")); err != nil {
		t.Fatal(err)
	}
	for named, fails := range map[string]bool{"eu": false, "us": true} {
		var said strings.Builder
		report := doctor.Report{Out: &said}
		report.ResourceTargets(t.Context(), db, platform.Read(repoWithTargets(resource.Slot.File, "# sutler: target = "+named+"\n")))
		if strings.Contains(said.String(), id.String()+":") != fails || (report.Verdict() != nil) != fails {
			t.Errorf("with %s in the file, want a failure: %t, in:\n%s", named, fails, &said)
		}
	}
}
