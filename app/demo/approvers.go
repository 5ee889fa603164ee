package demo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/views/demoviews"
)

// approverAccounts gives each team with leads a lead, and each require block that names people an approver. A name that several
// environments use gets one account for all of them.
func approverAccounts(c *catalog.Catalog) []account {
	leadsNeeded := 1
	var labels []string
	blocks, needed := map[string][]settings.Members{}, map[string]int{}
	for _, e := range c.Environments {
		leadsHere := 0
		for _, q := range e.Requires {
			if q.TeamLeads {
				leadsHere += q.Count
				continue
			}
			if blocks[q.Name] == nil {
				labels = append(labels, q.Name)
			}
			blocks[q.Name], needed[q.Name] = append(blocks[q.Name], q.Approvers), max(needed[q.Name], q.Count)
		}
		leadsNeeded = max(leadsNeeded, leadsHere)
	}

	var list []account
	for _, team := range c.Teams {
		if !team.Leads.Empty() {
			role := "A lead of team " + team.Name + ", who approves its requests where the platform team asks for that."
			list = append(list, several(c, team.Name+"-lead", role, leadsNeeded, team.Leads)...)
		}
	}
	for _, label := range labels {
		role := "Gives the approval named " + label + ", and sees only the requests that need it."
		list = append(list, several(c, label+"-approver", role, needed[label], blocks[label]...)...)
	}
	return list
}

// several returns n accounts with the same role, since one person approves only once. The second one's name ends in -2.
func several(c *catalog.Catalog, name, role string, n int, members ...settings.Members) []account {
	list := []account{newAccount(name, role, allBlocks(c), members...)}
	for i := 2; i <= n; i++ {
		another := list[0]
		another.Account = demoviews.Account{Name: fmt.Sprintf("%s-%d", name, i), Role: "Another like " + name + ", for requests that need more."}
		list = append(list, another)
	}
	return list
}

// approverBlocks lists the leads of each team, and the people of each require block.
func approverBlocks(c *catalog.Catalog) []settings.Members {
	var blocks []settings.Members
	for _, team := range c.Teams {
		blocks = append(blocks, team.Leads)
	}
	for _, e := range c.Environments {
		for _, q := range e.Requires {
			blocks = append(blocks, q.Approvers)
		}
	}
	return blocks
}

// allBlocks lists every block that gives a role.
func allBlocks(c *catalog.Catalog) []settings.Members {
	blocks := append(approverBlocks(c), c.Admins, c.Auditors, c.Waivers)
	for _, team := range c.Teams {
		blocks = append(blocks, team.Members)
	}
	for _, reviewers := range c.Reviewers {
		blocks = append(blocks, reviewers.Members)
	}
	return blocks
}

// newAccount returns an account that is in each of its own blocks, and as far as possible in none of the others.
func newAccount(name, role string, others []settings.Members, own ...settings.Members) account {
	a := account{Account: demoviews.Account{Name: name, Role: role}}
	avoided := namedIn(others, own)
	for _, block := range own {
		groups, emails := without(block.Groups, avoided.Groups), without(block.Emails, avoided.Emails)
		switch {
		case len(groups) > 0:
			a.groups = append(a.groups, groups...)
		case slices.Contains(block.Emails, a.email):
		case a.email == "" && len(emails) > 0:
			a.email = commonest(emails, own)
		case len(block.Groups) > 0:
			a.groups = append(a.groups, block.Groups[0])
		case a.email == "" && len(block.Emails) > 0:
			a.email = commonest(block.Emails, own)
		}
	}
	return a
}

// namedIn merges the blocks, apart from those that name the very same people as one of own.
func namedIn(blocks, own []settings.Members) settings.Members {
	key := func(m settings.Members) string { return strings.Join(slices.Concat(m.Groups, m.Emails), "\n") }
	var all settings.Members
	for _, block := range blocks {
		if !slices.ContainsFunc(own, func(m settings.Members) bool { return key(m) == key(block) }) {
			all.Groups, all.Emails = append(all.Groups, block.Groups...), append(all.Emails, block.Emails...)
		}
	}
	return all
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}

// commonest returns the first of the addresses that the most blocks name, since an account has only one.
func commonest(emails []string, blocks []settings.Members) string {
	count := func(email string) (n int) {
		for _, block := range blocks {
			if slices.Contains(block.Emails, email) {
				n++
			}
		}
		return n
	}
	return slices.MaxFunc(emails, func(x, y string) int { return count(x) - count(y) })
}
