package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

func (s *server) clientEnv(who string) []string {
	return []string{"SUTLER_URL=" + s.URL + "/", "SUTLER_TOKEN=" + s.Tokens[who] + "\n", "PATH=" + filepath.Dir(sutler) + ":" + os.Getenv("PATH")}
}

// cli runs a client command with someone's token.
func (s *server) cli(who string, args ...string) (string, error) {
	return run(s.t, s.scratch, s.clientEnv(who), sutler, args...)
}

// exits checks a command's exit code, and that it said each of parts.
func exits(t *testing.T, err error, code int, parts ...string) {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != code {
		t.Errorf("got %v, want exit code %d", err, code)
	}
	contains(t, fmt.Sprint(err), parts...)
}

func TestTheCommandsCarryARequestToItsOutputsAcrossARestart(t *testing.T) {
	t.Parallel()
	s := startCompany(t)
	s.write("values.json", "\ufeff{\"text\": \"it's \\u001b[2Jhere\", \"gpus\": 2}\r\n")
	waited, env := make(chan error, 1), s.clientEnv(alpha)
	go func() {
		_, err := run(t, s.scratch, env, "sh", "-c", `sutler request " Dev/alpha/note/One" --values values.json -r "For a test" --wait --json >result 2>progress`)
		waited <- err
	}()
	eventually(t, "the command waits for a review", func() bool { return strings.Contains(s.read("progress"), "1 approval") })
	s.stop(syscall.SIGTERM)
	s.start()

	list, err := s.cli(reviewer2, "list", "--phase", "in review", "test")
	must(t, err)
	equal(t, "the list", strings.Fields(list)[8:11], []string{"create", note, "in_review"})
	id := strings.Fields(list)[7]
	shown, err := s.cli(reviewer2, "show", s.URL+"/requests/"+id+"#plan")
	must(t, err)
	contains(t, strings.Join(strings.Fields(shown), " "), "gpus 2", "Plan: 3 to add", "create terraform_data.effect[0]", "input (sensitive)")
	absent(t, shown, "\x1b", secretToken)
	_, err = s.cli(reviewer2, "approve", id)
	exits(t, err, 2, "--seal")
	_, err = s.cli(alpha, "approve", id)
	exits(t, err, 3, "Only a platform reviewer")
	_, err = s.cli(reviewer2, "approve", id, "--seal", "old")
	exits(t, err, 5, "not the current plan")
	_, err = s.cli(reviewer2, "approve", id, "--seal", s.signIn(reviewer2).page("/requests/"+id).find(`<code class="whole">([^<]*)`))
	exits(t, err, 2, "short form")
	_, err = run(t, "", s.clientEnv(reviewer2), "sh", "-ec", shown[strings.LastIndex(shown, "sutler approve"):])
	must(t, err)

	must(t, <-waited)
	equal(t, "the result", decode[api.Request](reply{t: t, body: s.read("result")}).Phase, "done")
	contains(t, s.read("progress"), "✓ submitted  ✓ planned  … reviewed  · merged  · applied  · ready  Waiting for 1 approval", "✓ applied  ✓ ready")
	outputs, err := s.cli(alpha, "outputs", note, "--format", "env")
	must(t, err)
	equal(t, "the outputs", outputs, "# A value holds a control character, which is spelt out here. The JSON format has the exact value.\n"+
		"GPUS=2\n"+`TEXT="it's \\u001b[2Jhere"`+"\n")
	outputs, err = s.cli(alpha, "outputs", "alpha", "--json")
	must(t, err)
	contains(t, outputs, `{"dev/alpha/note/one":{"gpus":2,`)
}

func TestTheCommandsExitCodesSayWhatWentWrong(t *testing.T) {
	t.Parallel()
	s := startNotes(t, nil)
	s.write("broken.json", `{"gpus": }`)
	for _, tt := range []struct {
		who, line string
		code      int
		says      string
	}{
		{alpha, "request dev/alpha/note/a", 2, "--reason"},
		{alpha, "request note/a -r x", 2, "ENV/TEAM/KIND/NAME"},
		{alpha, "request dev/alpha/note/a gpus -r x", 2, "FIELD=VALUE"},
		{alpha, "request dev/alpha/note/a gpus=1,000 -r x", 2, "gpus: The comma"},
		{alpha, "request dev/alpha/note/a gpsu=1 -r x", 2, "gpsu: There is no such field"},
		{alpha, "request dev/alpha/note/a --values broken.json -r x", 2, "one JSON object"},
		{beta, "request dev/alpha/note/a -r x", 3, "a team that you belong to"},
		{"nobody", "list", 3, "SUTLER_TOKEN"},
		{alpha, "outputs dev/alpha/note/a", 4, "does not exist"},
		{alpha, "show ..", 2, "no request's ID"},
		{alpha, "request dev/alpha/note/a fault=plan -r x --wait", 6, "the request is held"},
		{alpha, "request dev/alpha/note/a -r x", 5, "already asked for"},
		{alpha, "request dev/alpha/note/b -r x --timeout 1s --key k1", 7, "the request goes on"},
		{alpha, "request dev/alpha/note/b -r x --timeout 1s --key k1", 7, "Create note b"},
		{alpha, "outputs dev/alpha/note/b", 4, "not been applied yet"},
		{alpha, "list -e prdo", 2, "environment: There is no such"},
		{alpha, "list --resources -k notes", 2, "kind: There is no such"},
		{alpha, "show req-a --timeout=-1s", 2, "negative"},
		{alpha, "list --url " + s.URL + "/requests", 1, "check that SUTLER_URL"},
	} {
		_, err := s.cli(tt.who, strings.Fields(tt.line)...)
		exits(t, err, tt.code, tt.says)
	}
}

func TestFieldsOnACommandLineAreReadAsInTheFormAndCompleted(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	out, err := s.cli(alpha, "request", "dev/alpha/dns/api", "type=a", "records=192.0.2.10, 192.0.2.11", "records=192.0.2.12", "ttl=600 seconds", "-r", "For a test", "--json")
	must(t, err)
	r := s.await(decode[api.Request](reply{t: t, body: out}), "in_review")
	equal(t, "the consequences", decode[api.Detail](s.call(alpha, "GET", "/requests/"+r.ID+"/detail", nil)).Consequences[:2],
		[]string{"api.alpha.dev.sandbox.test answers with 192.0.2.10, 192.0.2.11, 192.0.2.12.", "A later change takes up to 10 minutes to reach everyone."})

	for line, want := range map[string]string{
		"sutler ou": "outputs", "sutler show ": r.ID, "sutler list --pha": "--phase", "sutler list --phase in_": "in_review",
		"sutler request dev/alpha/b": "dev/alpha/bucket/ nospace", "sutler request dev/alpha/bucket/x life": "lifecycle_days= nospace",
	} {
		const ask = `compopt() { option=$2; }; . <(sutler completion bash); COMP_LINE=$1 COMP_POINT=${#1}; _sutler sutler; echo "${COMPREPLY[@]}" $option`
		got, err := run(t, "", s.clientEnv(alpha), "bash", "-c", ask, "bash", line)
		must(t, err)
		equal(t, "the completion of "+line, strings.TrimSpace(got), want)
	}
}

func TestTheCommandsPromoteRollBackAndShowDrift(t *testing.T) {
	t.Parallel()
	s, resource := startSandbox(t), "dev/alpha/dns/api"
	ask := func(line string) api.Request {
		out, err := s.cli(alpha, strings.Fields("request --json -r Test "+line)...)
		must(t, err)
		return s.await(decode[api.Request](reply{t: t, body: out}), "in_review")
	}
	first := s.land(ask(resource+" records=192.0.2.1 ttl=70"), "done")
	s.land(ask(resource+" --action update ttl=80"), "done")
	contains(t, s.signIn(alpha).text("/requests/"+ask("prod/alpha/dns/api --promote-from Dev").ID), "80 seconds", "No data is copied")
	s.behindItsBack("PUT", "record/api.alpha.dev.sandbox.test", record("api.alpha.dev.sandbox.test", 99))
	out, err := s.cli(alpha, "status", resource, "--refresh")
	must(t, err)
	contains(t, strings.Join(strings.Fields(out), " "), "Sync drifted", "Last operation update", "ttl 99 → 80")
	contains(t, s.signIn(alpha).text("/requests/"+ask(resource+" --action update --roll-back-to "+first.ID).ID), "80 seconds → 70 seconds")
}
