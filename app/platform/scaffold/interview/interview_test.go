package interview_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/maintenance/doctor"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	"github.com/sutler-portal/sutler/app/platform/scaffold/interview"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// typed answers with those lines, and then with Enter. It also returns what the person saw.
func typed(t *testing.T, origin string, lines ...string) (interview.Answers, string) {
	t.Helper()
	var screen strings.Builder
	keys := strings.NewReader(strings.Join(lines, "\r\n") + strings.Repeat("\r\n", 20))
	answers, err := interview.Ask(t.Context(), interview.NewPerson(keys, &screen), interview.Flags{}, origin)
	if err != nil {
		t.Fatalf("%q: %v", lines, err)
	}
	return answers, screen.String()
}

// serverSettings returns the lines of the server's settings that are not comments, without SUTLER_ and the quotes.
func serverSettings(t *testing.T, a interview.Answers) string {
	t.Helper()
	dir := t.TempDir()
	if err := a.WriteSettings(dir); err != nil {
		t.Fatal(err)
	}
	var all []string
	for line := range strings.Lines(string(must(os.ReadFile(interview.SettingsFile(dir))))) {
		if setting, ok := strings.CutPrefix(line, "SUTLER_"); ok {
			all = append(all, strings.ReplaceAll(strings.TrimSpace(setting), "'", ""))
		}
	}
	return strings.Join(all, " ") + " "
}

// check runs `sutler check` on files, apart from the policies, which no answer changes.
func check(t *testing.T, files scaffold.Files) *settings.Settings {
	t.Helper()
	repo := fstest.MapFS{}
	for name, content := range files {
		if !strings.HasPrefix(name, "policies/") {
			repo[name] = &fstest.MapFile{Data: content}
		}
	}
	var out strings.Builder
	report := doctor.Report{Out: &out}
	report.Files(t.Context(), repo)
	if report.Verdict() != nil || !strings.Contains(out.String(), "No faults, and 0 warnings.") {
		t.Fatalf("%s\n%s", &out, files["sutler.hcl"])
	}
	read, _, err := settings.Parse(files["sutler.hcl"])
	if err != nil {
		t.Fatal(err)
	}
	return read
}

const objectID = "0a1b2c3d-0000-4000-8000-00000000000f"

func TestEachProviderGetsItsGroupsItsPresetAndOnlyASignInThatItCanMeet(t *testing.T) {
	for _, c := range []struct {
		provider, issuer, groups string
		wantSettings, wantGroups string
		signIn                   bool
	}{
		{" Okta", "Acme.okta.com/.well-known/openid-configuration", `"ML Alpha", Ops;`, "OIDC_PRESET=okta OIDC_ISSUER=https://acme.okta.com ", "ML Alpha|Ops", true},
		{"Azure AD", strings.ToUpper(objectID), "{" + strings.ToUpper(objectID) + "} " + objectID, "OIDC_PRESET=entra OIDC_ISSUER=https://login.microsoftonline.com/" + objectID + "/v2.0 ", objectID, true},
		{"KEYCLOAK", "https://sso.example.com/realms/Acme/", "ml/Alpha Team, /ops/", "OIDC_PRESET=keycloak OIDC_ISSUER=https://sso.example.com/realms/Acme ", "/ml/Alpha Team|/ops", true},
		{"Google Workspace", "@Example.com", "Alpha, Ops@example.org", "OIDC_PRESET=google OIDC_DOMAIN=example.com ", "alpha@example.com|ops@example.org", false},
		{"GitLab", "gitlab.com", "/acme/ml/ https://gitlab.com/groups/acme/ops/-/group_members", "OIDC_PRESET=gitlab OIDC_ISSUER=https://gitlab.com ", "acme/ml|acme/ops", true},
		{"forgejo", "localhost:3000", "Acme/Research acme:ops", "TOKEN= OIDC_ISSUER=http://localhost:3000 ", "acme:research|acme:ops", false},
		{"dex", "https://example.com/dex", "acme:ml", "TOKEN= OIDC_ISSUER=https://example.com/dex ", "acme:ml", false},
		{"other", "sso.example.com", "ml", "TOKEN= OIDC_ISSUER=https://sso.example.com ", "ml", false},
	} {
		t.Run(c.provider, func(t *testing.T) {
			a, _ := typed(t, "", "", "acme/platform", "", c.provider, c.issuer, "", "Data Science, ml_ops,", c.groups)
			if got := serverSettings(t, a); !strings.Contains(got, c.wantSettings+"OIDC_CLIENT_ID= OIDC_CLIENT_SECRET= ") {
				t.Errorf("the settings are %s", got)
			}
			files := must(scaffold.For(a.Company))
			read := check(t, files)
			if len(read.Teams) != 2 || read.Teams[0].Name != "data-science" || read.Teams[1].Name != "ml-ops" || strings.Join(read.Teams[0].Groups, "|") != c.wantGroups {
				t.Errorf("the teams are %v", read.Teams)
			}
			if len(read.Auditors.Groups) > 0 || !slices.Equal(read.Waivers.Groups, read.Admins.Groups) {
				t.Errorf("a group that nobody named has a role: %v, %v", read.Auditors, read.Waivers)
			}
			for name, content := range map[string][]byte{"new": files["sutler.hcl"], "adopted": adoption(t).FilesFor(a.Company)["sutler.hcl"]} {
				if strings.Contains(string(content), "\n  sign_in {") != c.signIn {
					t.Errorf("the %s repo has:\n%s", name, content)
				}
			}
			for _, environment := range []string{"dev", "prod"} {
				values := read.Teams[1].Values.In(settings.Place{Environment: environment}).Text()
				if !strings.Contains(values, "role/ml-ml-ops-"+environment) || !strings.Contains(values, read.Teams[1].Groups[0]) {
					t.Errorf("in %s, the second team has:\n%s", environment, values)
				}
			}
		})
	}
}

func TestARepoIsReadAsPeoplePasteIt(t *testing.T) {
	for lines, want := range map[string]string{
		"GitHub|https://GitHub.com/Acme/platform/tree/main/x?tab=readme": "github https://github.com Acme/platform",
		"github|git@github.com:acme/platform.git":                        "github https://github.com acme/platform",
		"github|ssh://git@ssh.github.com:443/acme/platform.git":          "github https://github.com acme/platform",
		"github|https://bot:its-secret@ghe.example.com/acme/platform/":   "github https://ghe.example.com acme/platform",
		"github|www.github.com/acme/platform":                            "github https://github.com acme/platform",
		"github|ghe.example.com:acme/platform.git":                       "github https://ghe.example.com acme/platform",
		"gitea|git.example.com:3000/acme/platform":                       "gitea https://git.example.com:3000 acme/platform",
		"github| /acme/platform.git |":                                   "github https://github.com acme/platform",
		"github|acme/platform|ghe.example.com/api/v3":                    "github https://ghe.example.com acme/platform",
		"gitlab|gitlab.com/acme/ml/platform/-/merge_requests/1":          "gitlab https://gitlab.com acme/ml/platform",
		"gitlab|acme/ml/platform|https://example.com/gitlab/":            "gitlab https://example.com/gitlab acme/ml/platform",
		"git clone git@gitlab.example.com:acme/platform.git|":            "gitlab https://gitlab.example.com acme/platform",
		"Forgejo|https://example.com/git/acme/platform/src/branch/main":  "gitea https://example.com/git acme/platform",
		"gitea|http://127.0.0.1:3000/acme/platform.git":                  "gitea http://127.0.0.1:3000 acme/platform",
		"gitea||": "gitea  ",
	} {
		a, screen := typed(t, "", strings.Split(lines, "|")...)
		parts := strings.Split(want, " ")
		got := serverSettings(t, a)
		if !strings.Contains(got, fmt.Sprintf("FORGE=%s FORGE_URL=%s FORGE_REPO=%s FORGE_TOKEN= ", parts[0], parts[1], parts[2])) {
			t.Errorf("%s gives %s", lines, got)
		}
		steps := a.NextSteps("platform", interview.Committed)
		if strings.Contains(got+screen+steps, "its-secret") || !strings.HasSuffix(steps, "sutler doctor --prove\n") {
			t.Errorf("%s shows:\n%s%s", lines, screen, steps)
		}
	}
}

func TestEnterTakesTheRemoteAndNeverGuessesAGroupThatAStrangerCouldCreate(t *testing.T) {
	a, screen := typed(t, "https://oauth2:its-secret@gitlab.com/acme/platform.git")
	if got := serverSettings(t, a); !strings.Contains(got, "FORGE_REPO=acme/platform FORGE_TOKEN= OIDC_PRESET=gitlab OIDC_ISSUER=https://gitlab.com ") || strings.Contains(screen, "its-secret") {
		t.Errorf("%s after:\n%s", got, screen)
	}
	if a.Company.Admins[0] != "acme/platform-admins" || strings.Contains(a.NextSteps(".", interview.Adopted), "angle brackets") {
		t.Errorf("the admins are %q", a.Company.Admins)
	}
	a, _ = typed(t, "git@github.com:acme/platform.git", "", "", "gitlab", "gitlab.com")
	if a.Company.Admins[0] != "<group>/platform-admins" || !strings.Contains(a.NextSteps(".", interview.Adopted), "angle brackets") {
		t.Errorf("with the repo elsewhere, the admins are %q", a.Company.Admins)
	}
}

func TestAWrongAnswerIsAskedAgainWithTheReason(t *testing.T) {
	dialogue := [][2]string{
		{"bitbucket", "Choose github"}, {"git\x1b[Dhub", "control character"}, {"github"},
		{"ghp_its-secret", "does not name a repo"}, {"a/b/c", "does not name a repo"},
		{"github.com/acme", "does not name a repo"}, {"https://github.com/orgs/acme/repositories", "does not name a repo"},
		{"https://gitlab.com/a/b", "That is on GitLab"}, {"https://github.com/a/b"},
		{"saml", "choose other"}, {"entra"},
		{"http://login.example.com/a/v2.0", "https://"}, {"https://login.microsoftonline.com/common/v2.0", "does not name your tenant"}, {objectID},
		{"https://example.com/sutler", "no path"}, {"Sutler.example.com/"},
		{"alpha beta", "one team or several"}, {"größe", "letters, digits and hyphens"}, {",", "at least one team"}, {"alpha"},
		{"ML Alpha", "Object ID"}, {objectID},
	}
	var lines []string
	for _, turn := range dialogue {
		lines = append(lines, turn[0])
	}
	a, screen := typed(t, "", lines...)
	rest := screen
	for _, turn := range dialogue {
		var found bool
		if _, rest, found = strings.Cut(rest, turn[1]); !found {
			t.Fatalf("%q is not answered with %q:\n%s", turn[0], turn[1], screen)
		}
	}
	if got := serverSettings(t, a); !strings.HasPrefix(got, "BASE_URL=https://sutler.example.com FORGE=github") || a.Company.Teams[0].Groups[0] != objectID || strings.Contains(screen, "its-secret") {
		t.Errorf("%s and %v after:\n%s", got, a.Company.Teams, screen)
	}
}

func TestFlagsAnswerAndAWrongOneIsNamed(t *testing.T) {
	flags := interview.Flags{
		ForgeRepo: "git@ssh.example.com:acme/platform.git", ForgeURL: "https://gitlab.example.com",
		Team: []string{"Data Science=acme/a, acme/b", "ops,web", "data-science=acme/c"}, Reviewers: "acme/sre",
	}
	a := must(interview.Ask(t.Context(), nil, flags, ""))
	got := fmt.Sprint(serverSettings(t, a), a.Company.Teams, a.Company.Reviewers)
	for _, want := range []string{"FORGE=gitlab FORGE_URL=https://gitlab.example.com FORGE_REPO=acme/platform", "[{data-science [acme/a acme/b acme/c]} {ops [acme/ops]} {web [acme/web]}] [acme/sre]"} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for _, c := range []struct {
		flag  string
		flags interview.Flags
	}{
		{"--forge", interview.Flags{ForgeRepo: "https://git.example.com/a/b"}},
		{"--forge", interview.Flags{Forge: "embedded", ForgeRepo: "a/b"}},
		{"--forge-url", interview.Flags{Forge: "gitea", ForgeURL: "ftp://example.com"}},
		{"--oidc-issuer", interview.Flags{IdentityProvider: "okta", OIDCIssuer: "https://acme-admin.okta.com"}},
		{"--oidc-issuer", interview.Flags{IdentityProvider: "google", OIDCIssuer: "https://example.com"}},
		{"--oidc-domain", interview.Flags{IdentityProvider: "okta", OIDCDomain: "example.com"}},
		{"--team", interview.Flags{Team: []string{"a,b=c"}}},
		{"--team a", interview.Flags{IdentityProvider: "entra", Team: []string{"a=Alpha"}}},
		{"--admins", interview.Flags{Admins: "a\nb"}},
	} {
		_, err := interview.Ask(t.Context(), nil, c.flags, "")
		if wrong, ok := errors.AsType[*interview.FlagError](err); !ok || wrong.Flag != c.flag {
			t.Errorf("%+v gives %v, want an error of %s", c.flags, err, c.flag)
		}
	}
}

func TestTheEndOfTheInputOrAnInterruptStops(t *testing.T) {
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	silent, keyboard := io.Pipe()
	defer func() { _ = keyboard.Close() }()
	for ctx, keys := range map[context.Context]io.Reader{t.Context(): strings.NewReader("embedded\n\n\n\nalpha\n\n\nhalf a line"), interrupted: silent} {
		if _, err := interview.Ask(ctx, interview.NewPerson(keys, io.Discard), interview.Flags{}, ""); !errors.Is(err, interview.ErrStopped) {
			t.Errorf("got %v", err)
		}
	}
}

func TestWhateverIsAcceptedAsATeamOrAGroupPassesTheCheck(t *testing.T) {
	var groups []string
	for _, text := range proptest.Awkward {
		if a, err := interview.Ask(t.Context(), nil, interview.Flags{Admins: text}, ""); err == nil {
			groups = append(groups, a.Company.Admins...)
		}
	}
	if !slices.Contains(groups, "home/${aws:username}/") {
		t.Fatalf("accepted only %q", groups)
	}
	a := must(interview.Ask(t.Context(), nil, interview.Flags{Team: []string{"for, 007, null, if, 1e3, " + strings.Repeat("x", 40)}}, ""))
	a.Company.Teams[0].Groups, a.Company.Admins = groups, groups
	read := check(t, must(scaffold.For(a.Company)))
	if len(read.Teams) != 6 || len(read.Admins.Groups) != len(groups) || !slices.Contains(read.Teams[0].Groups, "home/${aws:username}/") {
		t.Errorf("read %v", read.Teams)
	}
	slices.Reverse(a.Company.Teams) // The check tries the first team.
	check(t, must(scaffold.For(a.Company)))
}

// unadopted has a root module whose two environments differ in nothing but their var files.
var unadopted = scaffold.Files{
	"r/main.tf": []byte("terraform {\n backend \"s3\" {}\n}\nvariable \"buckets\" { type = map(object({ a = string })) }\n" +
		"variable \"users\" { type = map(object({ a = string })) }"),
	"r/dev.tfvars":  []byte("buckets = {}\nusers = {}\n"),
	"r/prod.tfvars": []byte("buckets = {}\nusers = {}\n"),
}

func adoption(t *testing.T) *scaffold.Adoption {
	t.Helper()
	repo := fstest.MapFS{}
	for name, content := range unadopted {
		repo[name] = &fstest.MapFile{Data: content}
	}
	return must(scaffold.Adopt(repo))
}

func TestAWorkspaceIsAskedForOnceForEachStateOrGuessed(t *testing.T) {
	for keys, want := range map[string]string{"": "dev dev prod prod", "two words\nStaging\n\n": "Staging Staging prod prod", "?\nlive\n": "- - live live"} {
		var person *interview.Person
		if keys != "" {
			person = interview.NewPerson(strings.NewReader(keys), io.Discard)
		}
		found := adoption(t)
		if err := interview.AskWorkspaces(t.Context(), person, found); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, m := range found.Maps {
			got = append(got, cmp.Or(m.Workspace, "-"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q", keys, got)
		}
		if !slices.Contains(got, "-") {
			a, _ := typed(t, "", "gitlab")
			files := found.FilesFor(a.Company)
			for name, content := range unadopted {
				files[name] = content
			}
			check(t, files)
		}
	}
}

func TestAShellReadsTheSettingsAndGitIgnoresThem(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's \"$HOME\" `id` \\ #")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	a, _ := typed(t, "", "embedded", "dex", "", "localhost:9000")
	if err := a.WriteSettings(dir); err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-euc", `. ./.sutler/sutler.env; printf '%s\n' "$SUTLER_REPO" "$SUTLER_LISTEN"
		echo '!*.env' > .gitignore; git init --quiet; git add --all; git ls-files`)
	shell.Dir = dir
	if got := string(must(shell.Output())); got != dir+"\nlocalhost:9000\n.gitignore\n" {
		t.Errorf("got %q", got)
	}
	if mode := must(os.Stat(interview.SettingsFile(dir))).Mode(); mode != 0o600 {
		t.Errorf("its mode is %v", mode)
	}
	if interview.CheckSettingsAbsent(dir) == nil || a.WriteSettings(dir) == nil {
		t.Error("the settings would be overwritten")
	}
}
