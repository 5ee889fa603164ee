package cli_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// exits checks a command's exit code, and that it said each of parts.
func exits(t *testing.T, err error, code int, parts ...string) {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != code {
		t.Errorf("got %v, want exit code %d", err, code)
	}
	Contains(t, fmt.Sprint(err), parts...)
}

func TestTheCommandsCarryARequestToItsOutputsAcrossARestart(t *testing.T) {
	t.Parallel()
	s := StartCompany(t)
	s.Write("values.json", "\ufeff{\"text\": \"it's \\u001b[2Jhere\", \"gpus\": 2}\r\n")
	waited, env := make(chan error, 1), s.ClientEnv(Alpha)
	go func() {
		_, err := Run(t, s.Scratch, env, "sh", "-c", `sutler request " Dev/alpha/note/One" --values values.json -r "For a test" --wait --json >result 2>progress`)
		waited <- err
	}()
	Eventually(t, "the command waits for a review", func() bool { return strings.Contains(s.Read("progress"), "1 approval") })
	s.Stop(syscall.SIGTERM)
	s.Start()

	list, err := s.CLI(Reviewer2, "list", "--phase", "in review", "test")
	Must(t, err)
	Equal(t, "the list", strings.Fields(list)[8:11], []string{"create", Note, "in_review"})
	id := strings.Fields(list)[7]
	shown, err := s.CLI(Reviewer2, "show", s.URL+"/requests/"+id+"#plan")
	Must(t, err)
	Contains(t, strings.Join(strings.Fields(shown), " "), "gpus 2", "Plan: 3 to add", "create terraform_data.effect[0]", "input (sensitive)")
	Absent(t, shown, "\x1b", SecretToken)
	_, err = s.CLI(Reviewer2, "approve", id)
	exits(t, err, 2, "--seal")
	_, err = s.CLI(Alpha, "approve", id)
	exits(t, err, 3, "Only a platform reviewer")
	_, err = s.CLI(Reviewer2, "approve", id, "--seal", "old")
	exits(t, err, 5, "not the current plan")
	_, err = s.CLI(Reviewer2, "approve", id, "--seal", s.SignIn(Reviewer2).Page("/requests/"+id).Find(`<code class="whole">([^<]*)`))
	exits(t, err, 2, "short form")
	_, err = Run(t, "", s.ClientEnv(Reviewer2), "sh", "-ec", shown[strings.LastIndex(shown, "sutler approve"):])
	Must(t, err)

	Must(t, <-waited)
	Equal(t, "the result", Decode[api.Request](Reply{T: t, Body: s.Read("result")}).Phase, "done")
	Contains(t, s.Read("progress"), "✓ submitted  ✓ planned  … reviewed  · merged  · applied  · ready  Waiting for 1 approval", "✓ applied  ✓ ready")
	outputs, err := s.CLI(Alpha, "outputs", Note, "--format", "env")
	Must(t, err)
	Equal(t, "the outputs", outputs, "# A value holds a control character, which is spelt out here. The JSON format has the exact value.\n"+
		"GPUS=2\n"+`TEXT="it's \\u001b[2Jhere"`+"\n")
	outputs, err = s.CLI(Alpha, "outputs", "alpha", "--json")
	Must(t, err)
	Contains(t, outputs, `{"dev/alpha/note/one":{"gpus":2,`)
	list, err = s.CLI(Alpha, "list", "--resources")
	Must(t, err)
	Contains(t, list, Note, "synced", id)
	shown, err = s.CLI(Alpha, "show", id, "--wait", "--json")
	Must(t, err)
	Equal(t, "the request as JSON", Decode[api.Detail](Reply{T: t, Body: shown}).Phase, "done")
}

func TestTheCommandsExitCodesSayWhatWentWrong(t *testing.T) {
	t.Parallel()
	s := StartNotes(t, nil)
	s.Write("broken.json", `{"gpus": }`)
	for _, tt := range []struct {
		who, line string
		code      int
		says      string
	}{
		{Alpha, "request dev/alpha/note/a", 2, "--reason"},
		{Alpha, "request note/a -r x", 2, "ENV/TEAM/KIND/NAME"},
		{Alpha, "request dev/alpha/note/a gpus -r x", 2, "FIELD=VALUE"},
		{Alpha, "request dev/alpha/note/a gpus=1,000 -r x", 2, "gpus: The comma"},
		{Alpha, "request dev/alpha/note/a gpsu=1 -r x", 2, "gpsu: There is no such field"},
		{Alpha, "request dev/alpha/note/a --values broken.json -r x", 2, "one JSON object"},
		{Beta, "request dev/alpha/note/a -r x", 3, "a team that you belong to"},
		{"nobody", "list", 3, "SUTLER_TOKEN"},
		{Alpha, "outputs dev/alpha/note/a", 4, "does not exist"},
		{Alpha, "show ..", 2, "not a request's ID"},
		{Alpha, "list --limit 0", 2, "1 or more"},
		{Alpha, "outputs note/a", 2, "ENV/TEAM/KIND/NAME"},
		{Alpha, "report result --commit abc applied", 2, "whole ID"},
		{Alpha, "report result --commit abc fine", 2, "applied or failed"},
		{Alpha, "report plan --commit abc broken.json", 2, "not the plan file itself"},
		{Alpha, "request dev/alpha/note/a fault=plan -r x --wait", 6, "Its status is: On hold"},
		{Alpha, "request dev/alpha/note/a -r x", 5, "already asked for"},
		{Alpha, "request dev/alpha/note/b -r x --timeout 1s --key k1", 7, "The request is still open"},
		{Alpha, "request dev/alpha/note/b -r x --timeout 1s --key k1", 7, "Create note b"},
		{Alpha, "outputs dev/alpha/note/b", 4, "not been applied yet"},
		{Alpha, "list -e prdo", 2, "environment: There is no such"},
		{Alpha, "list --resources -k notes", 2, "kind: There is no such"},
		{Alpha, "show req-a --timeout=-1s", 2, "negative"},
		{Alpha, "list --url " + s.URL + "/requests", 1, "Check that SUTLER_URL"},
	} {
		_, err := s.CLI(tt.who, strings.Fields(tt.line)...)
		exits(t, err, tt.code, tt.says)
	}
}

func TestFieldsOnACommandLineAreReadAsInTheFormAndCompleted(t *testing.T) {
	t.Parallel()
	s := StartSandbox(t)
	out, err := s.CLI(Alpha, "request", "dev/alpha/dns/api", "type=a", "records=192.0.2.10, 192.0.2.11", "records=192.0.2.12", "ttl=600 seconds", "-r", "For a test", "--json")
	Must(t, err)
	r := s.Await(Decode[api.Request](Reply{T: t, Body: out}), "in_review")
	Equal(t, "the consequences", Decode[api.Detail](s.Call(Alpha, "GET", "/requests/"+r.ID+"/detail", nil)).Consequences[:2],
		[]string{"api.alpha.dev.sandbox.test answers with 192.0.2.10, 192.0.2.11, 192.0.2.12.", "A later change takes up to 10 minutes to reach everyone."})

	for line, want := range map[string]string{
		"sutler ou": "outputs", "sutler show ": r.ID, "sutler list --pha": "--phase", "sutler list --phase in_": "in_review",
		"sutler request dev/alpha/b": "dev/alpha/bucket/ nospace", "sutler request dev/alpha/bucket/x life": "lifecycle_days= nospace",
	} {
		const ask = `compopt() { option=$2; }; . <(sutler completion bash); COMP_LINE=$1 COMP_POINT=${#1}; _sutler sutler; echo "${COMPREPLY[@]}" $option`
		got, err := Run(t, "", s.ClientEnv(Alpha), "bash", "-c", ask, "bash", line)
		Must(t, err)
		Equal(t, "the completion of "+line, strings.TrimSpace(got), want)
	}
}

func TestTheCommandsPromoteRollBackAndShowDrift(t *testing.T) {
	t.Parallel()
	s, resource := StartSandbox(t), "dev/alpha/dns/api"
	ask := func(line string) api.Request {
		out, err := s.CLI(Alpha, strings.Fields("request --json -r Test "+line)...)
		Must(t, err)
		return s.Await(Decode[api.Request](Reply{T: t, Body: out}), "in_review")
	}
	first := s.Land(ask(resource+" records=192.0.2.1 ttl=70"), "done")
	s.Land(ask(resource+" --action update ttl=80"), "done")
	says(s, Alpha, "promote "+resource+" --dry-run", "Create prod/alpha/dns/api", "ttl 80 seconds")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+ask("prod/alpha/dns/api --promote-from Dev").ID), "80 seconds", "No data is copied")
	s.Tamper("PUT", "record/api.alpha.dev.sandbox.test", RecordJSON("api.alpha.dev.sandbox.test", 99))
	out, err := s.CLI(Alpha, "status", resource, "--refresh")
	Must(t, err)
	Contains(t, strings.Join(strings.Fields(out), " "), "Status Changed outside Sutler", "Last request update", "ttl 99 → 80")
	says(s, Alpha, "keep-drift "+resource+" --dry-run", "ttl 80 seconds → 99 seconds")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+ask(resource+" --action update --roll-back-to "+first.ID).ID), "80 seconds → 70 seconds")
}
