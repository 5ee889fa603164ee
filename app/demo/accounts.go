package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/a-h/templ"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/demo/sample"
	"github.com/sutler-portal/sutler/app/infra/listen"
	"github.com/sutler-portal/sutler/app/portal"
	"github.com/sutler-portal/sutler/app/web"
	"github.com/sutler-portal/sutler/views/demoviews"
	"github.com/sutler-portal/sutler/views/page"
)

// engineerSuffix follows a team's name in the name of its account.
const engineerSuffix = "-engineer"

type account struct {
	demoviews.Account
	groups []string
	// email is the address by which sutler.hcl names the account, or "" if its groups are enough.
	email string
}

func (a account) user() access.User {
	return access.User{
		Person: request.Person{Name: a.Name, Email: cmp.Or(a.email, a.Name+"@example.com")}, EmailVerified: a.email != "",
		Issuer: access.DemoIssuer, Subject: a.Name, Groups: a.groups, GroupsShape: access.GroupsListed,
	}
}

// accountsOf is empty while the platform repo cannot be read, which every page then reports.
func accountsOf(p *portal.Portal) []account {
	main, err := p.Source.Main()
	if err != nil {
		return nil
	}
	return accountsIn(main.Catalog)
}

// accountsIn gives each team an engineer, and adds the leads and approvers, two reviewers, an admin and an auditor.
func accountsIn(c *catalog.Catalog) []account {
	var list []account
	add := func(name, role string, members ...settings.Members) {
		list = append(list, newAccount(name, role, approverBlocks(c), members...))
	}
	var reviewers []settings.Members
	for _, block := range c.Reviewers {
		reviewers = append(reviewers, block.Members)
	}
	for _, team := range c.Teams {
		add(team.Name+engineerSuffix, "An engineer who requests resources for team "+team.Name+".", team.Members)
	}
	list = append(list, approverAccounts(c)...)
	if len(c.Teams) > 0 {
		role := "A platform engineer who approves or rejects requests, and is also in team " + c.Teams[0].Name + "."
		add("reviewer-1", role, append(slices.Clip(reviewers), c.Teams[0].Members)...)
	}
	add("reviewer-2", "A second reviewer, for requests that need two approvals.", reviewers...)
	add("admin", "Runs the portal, sees every team, and can cancel any request.", c.Admins)
	if len(c.Auditors.Groups)+len(c.Auditors.Emails) > 0 {
		add("auditor", "Can read everything, including the audit log, and can change nothing.", c.Auditors)
	}
	return list
}

// guide is what the demo tells a newcomer at this moment.
func (s Settings) guide(p *portal.Portal, company *sampling) demoviews.Guide {
	guide := demoviews.Guide{RealServers: s.RealProviders, Sample: company.view()}
	for _, a := range accountsOf(p) {
		if guide.Sample.Shown {
			a.Role = cmp.Or(sample.Role(a.Name), a.Role)
		}
		guide.Accounts = append(guide.Accounts, a.Account)
	}
	guide.Steps = firstSteps(guide.Accounts, guide.Sample.Shown)
	return guide
}

func (s Settings) pages(p *portal.Portal, company *sampling) web.Extension {
	return web.Extension{
		Strip:      func(f page.Frame) templ.Component { return demoviews.Strip(f, s.guide(p, company)) },
		SignIn:     func(next string) templ.Component { return demoviews.Accounts(next, s.guide(p, company)) },
		SignInPath: demoviews.SignInPath,
		// Or a web page could point its own name at 127.0.0.1 and sign in from there.
		AllowHost: listen.IsLoopback,
		Identify: func(r *http.Request) (access.User, error) {
			for _, a := range accountsOf(p) {
				if a.Name == r.PostFormValue("account") {
					return a.user(), nil
				}
			}
			return access.User{}, fault.NotFound("There is no such demo account.")
		},
	}
}

// Info is the content of demo.json.
type Info struct {
	URL    string            `json:"url"`
	Repo   string            `json:"repo"`
	Tokens map[string]string `json:"tokens"`
}

func (s Settings) infoFile() string { return filepath.Join(s.Data, "demo.json") }

// writeInfo renames the file into place, because scripts wait for it to appear and read it at once.
func (s Settings) writeInfo(ctx context.Context, p *portal.Portal, url string) (info Info, err error) {
	info = Info{URL: url, Repo: s.RepoDir(), Tokens: map[string]string{}}
	if s.Forge.Hosted() {
		info.Repo = s.Forge.CloneURL()
	}
	for _, a := range accountsOf(p) {
		info.Tokens[a.Name], err = p.Identity.DemoToken(ctx, a.user())
		if err != nil {
			return Info{}, err
		}
	}
	text, err := json.MarshalIndent(info, "", "  ")
	if err != nil {
		return Info{}, err
	}
	if err := os.WriteFile(s.infoFile()+".new", append(text, '\n'), 0o600); err != nil {
		return Info{}, err
	}
	return info, os.Rename(s.infoFile()+".new", s.infoFile())
}
