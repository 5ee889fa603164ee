package scaffold

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Company is what differs between one company's new platform repo and another's.
type Company struct {
	// Reviewers, Admins and Auditors are groups. There may be no auditors.
	Reviewers, Admins, Auditors []string
	Teams                       []Team
	// AboutGroups becomes the comment above the groups.
	AboutGroups string
	// SignIn is HCL for a production environment: a sign_in block, or a comment on why there is none.
	SignIn string
	// ValuesInMaps puts the teams' values in a map for each kind, and not in their blocks. The names must then be HCL identifiers.
	ValuesInMaps bool
	// Offers are the optional kinds and bundles, by the names that ParseOffers accepts.
	Offers []string
}

// Team has a name that request.ValidName accepts.
type Team struct {
	Name   string
	Groups []string
}

// Example returns a company whose teams and groups are examples.
func Example() Company { return exampleCompany }

var exampleCompany = Company{
	// Scripts that replace sutler.hcl, or edit these maps, depend on finding the example teams' values there.
	ValuesInMaps: true,

	Reviewers: []string{"platform"},
	Admins:    []string{"platform-admins"},
	Auditors:  []string{"platform-auditors"},
	Teams:     []Team{{"alpha", []string{"ml-alpha"}}, {"beta", []string{"ml-beta"}}},
	AboutGroups: "Replace every group below with a group from your identity provider, spelled exactly as the provider sends it.\n" +
		`Your profile page in Sutler lists your groups. Gitea's look like "organization:team".`,
	SignIn: `# To approve or apply here, a reviewer must have signed in within the last hour.
# Remove this block if people sign in with Gitea, Dex or Google. They do not support it, so nobody could approve.
sign_in {
max_age = "1h"
# acr   = ["mfa"] # your provider's name for a sign-in with a second factor
}`,
}

// fillTemplates replaces each NAME.tmpl, which is a template of HCL, with NAME. Usage notes are for Sutler to fill in later.
func (f Files) fillTemplates(company Company) error {
	functions := template.FuncMap{"list": quoteAll, "comment": commentOut}
	for _, name := range slices.Collect(maps.Keys(f)) {
		filledName, isTemplate := strings.CutSuffix(name, ".tmpl")
		if !isTemplate || strings.HasSuffix(filledName, ".md") {
			continue
		}
		parsed, err := template.New(name).Funcs(functions).Parse(string(f[name]))
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		var filled bytes.Buffer
		if err := parsed.Execute(&filled, company); err != nil {
			return fmt.Errorf("fill in %s: %w", name, err)
		}
		delete(f, name)
		f[filledName] = hclwrite.Format(filled.Bytes())
	}
	return nil
}

// quoteAll writes a list of strings in HCL.
func quoteAll(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, quote(text))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func commentOut(text string) string { return "# " + strings.ReplaceAll(text, "\n", "\n# ") }
