package interview

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/usage"
)

// Start is how a repo was started.
type Start int

// The ways to start.
const (
	// Written is a new platform repo, beside files that were there.
	Written Start = iota
	// Committed is a new platform repo, with a first commit by Sutler.
	Committed
	// Adopted is a repo that had Terraform code.
	Adopted
)

// NextSteps says what is left to do for the repo in dir, as a numbered list.
func (a Answers) NextSteps(dir string, start Start) string {
	var b strings.Builder
	for n, step := range slices.Concat(a.repoSteps(dir, start), a.serverSteps(dir)) {
		fmt.Fprintf(&b, "%3d. %s\n", n+1, strings.ReplaceAll(step, "\n", "\n     "))
	}
	return b.String()
}

func (a Answers) repoSteps(dir string, start Start) []string {
	steps := []string{"Put each team's IAM roles in sutler.hcl, and your other values, such as your DNS zone, in environments/*/*.tfvars."}
	if start == Adopted {
		steps = []string{"Read sutler.hcl. Its environments, var files and backend configs are guesses."}
	}
	if a.hasPlaceholders {
		steps = append(steps, "Replace the groups that have <angle brackets> in sutler.hcl.\n"+a.provider.groups.about+
			"\nIf you do not know yours, sign in once the server runs. Sutler then shows them.")
	}
	check := "Check the result, and commit it: sutler check " + usage.ShellWord(dir)
	if start == Committed && a.forge.isHosted() {
		check += "\nIf " + a.forge.title + " checks committers or signatures, replace the first commit: git commit --all --amend --reset-author"
	}
	steps = append(steps, check)
	if !a.forge.isHosted() {
		return steps
	}
	repo := "a repo on " + a.forge.title
	if a.repo.server != "" && a.repo.name != "" {
		repo = a.repo.String()
	}
	return append(steps, "Push it to the default branch of "+repo, a.forge.protection, a.forge.account)
}

func (a Answers) serverSteps(dir string) []string {
	steps := []string{a.provider.register + "\nIts redirect URI is " + a.redirectURI() +
		"\nPut its ID and secret in SUTLER_OIDC_CLIENT_ID and SUTLER_OIDC_CLIENT_SECRET. docs/sso.md has every step."}
	if open := a.leftForLater(); open != nil {
		steps = append(steps, "Fill in what you left for later: "+strings.Join(open, ", ")+".")
	}
	file := SettingsFile(dir)
	if !filepath.IsAbs(file) {
		file = "./" + file
	}
	return append(steps,
		"Write a config file with the credentials for plans and applies, and name it in SUTLER_CONFIG.\ndocs/credentials.md shows one.",
		"Load the settings: set -a; . "+usage.ShellWord(file)+"; set +a",
		"Check the whole set-up: sutler doctor --prove")
}

// leftForLater names the settings that were asked for, and are empty.
func (a Answers) leftForLater() []string {
	var names []string
	for _, setting := range []struct {
		name  string
		empty bool
	}{
		{"SUTLER_FORGE_URL", a.forge.isHosted() && a.repo.server == ""},
		{"SUTLER_FORGE_REPO", a.forge.isHosted() && a.repo.name == ""},
		{"SUTLER_OIDC_ISSUER", a.provider.issuerExample != "" && a.issuer == ""},
		{"SUTLER_OIDC_DOMAIN", a.provider.issuerExample == "" && a.domain == ""},
	} {
		if setting.empty {
			names = append(names, setting.name)
		}
	}
	return names
}
