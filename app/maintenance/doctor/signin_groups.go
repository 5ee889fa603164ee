package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/access"
)

// named lists every group and every address that sutler.hcl gives a role to.
func (c signInCheck) named() settings.Members {
	roles := []settings.Members{c.catalog.Admins, c.catalog.Auditors, c.catalog.Waivers}
	for _, team := range c.catalog.Teams {
		roles = append(roles, team.Members, team.Leads)
	}
	for _, environment := range c.catalog.Environments {
		for _, q := range environment.Requires {
			roles = append(roles, q.Approvers)
		}
	}
	for _, reviewers := range c.catalog.Reviewers {
		roles = append(roles, reviewers.Members)
	}
	var all settings.Members
	for _, role := range roles {
		all.Groups = append(all.Groups, role.Groups...)
		all.Emails = append(all.Emails, role.Emails...)
	}
	return settings.Members{Groups: sortedSet(all.Groups), Emails: sortedSet(all.Emails)}
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func countPeople(n int) string { return english.Plural(n, "person", "people") }

// placeholder matches what `sutler init` writes for a part of a group's name that it cannot know.
var placeholder = regexp.MustCompile(`<(object ID of .*|domain)>$`)

// placeholders reports the groups that nobody can be in.
func (c signInCheck) placeholders() {
	left := slices.DeleteFunc(c.named().Groups, func(group string) bool { return !placeholder.MatchString(group) })
	if len(left) > 0 {
		c.Fail("groups", "sutler.hcl still has placeholders, which match nobody: "+strings.Join(left, ", "),
			"Replace each with the group as the identity provider sends it. After a sign-in, your profile page shows your own.")
	}
}

// groups compares the groups in sutler.hcl with those that people have signed in with.
func (c signInCheck) groups() {
	named := c.named().Groups
	if len(named) == 0 {
		return
	}
	explained := c.unreadGroups()
	var seen []string
	for _, u := range c.users {
		seen = append(seen, u.Groups...)
	}
	seen = sortedSet(seen)
	if len(seen) == 0 {
		if !explained {
			c.Warn("groups", fmt.Sprintf("No group has arrived in the claim %q for anyone who has signed in, "+
				"so the groups in sutler.hcl give no roles.", c.sso.GroupsClaim()),
				c.product.Advice.Groups+" If the claim has another name, set SUTLER_OIDC_GROUPS_CLAIM. Then sign in again.")
		}
		return
	}
	unseen := slices.DeleteFunc(slices.Clone(named), func(group string) bool { return slices.Contains(seen, group) })
	if len(unseen) == 0 {
		c.OK("groups", "Someone has signed in with each group in sutler.hcl.")
	}
	var unexplained []string
	for _, group := range unseen {
		i := slices.IndexFunc(seen, func(sent string) bool { return isNearMiss(group, sent) && !slices.Contains(named, sent) })
		if i < 0 {
			unexplained = append(unexplained, fmt.Sprintf("%q", group))
			continue
		}
		c.Warn("groups", fmt.Sprintf("Nobody has signed in with the group %q, but the identity provider has sent %q.", group, seen[i]),
			"If that is the same group, spell it in sutler.hcl exactly as it is sent.")
	}
	if unexplained != nil {
		c.Warn("groups", fmt.Sprintf("Nobody has signed in with the %s %s.",
			english.PluralWord(len(unexplained), "group", ""), english.WordSeries(unexplained, "or")),
			"Have a member sign in, and compare the groups on their profile page with sutler.hcl.")
	}
}

// unreadGroups reports the people whose groups exist, but could not be read. It returns false if there are none.
func (c signInCheck) unreadGroups() (found bool) {
	tooMany := "Have the identity provider send only the groups that are assigned to Sutler."
	if c.product.UnusedPreset != "" {
		tooMany = "Set SUTLER_OIDC_PRESET=" + c.product.UnusedPreset + ", so that Sutler reads them from the directory."
	}
	for _, problem := range []struct {
		shape          access.GroupsShape
		reason, advice string
	}{
		{access.GroupsOverage, "they are in too many groups for a token", tooMany},
		{access.GroupsDenied, "the directory refuses to list their groups", ""},
		{access.GroupsUnreadable, "the claim is neither a string nor a list of strings", "Check SUTLER_OIDC_GROUPS_CLAIM."},
	} {
		affected := func(u access.User) bool { return u.GroupsShape == problem.shape }
		n := c.countUsers(affected)
		if n == 0 {
			continue
		}
		found = true
		// If others have groups, this may be one person's old sign-in, which should not be a fault for ever.
		report := c.Fail
		if c.countUsers(func(u access.User) bool { return len(u.Groups) > 0 }) > 0 {
			report = c.Warn
		}
		latest := c.users[slices.IndexFunc(c.users, affected)]
		report("groups", fmt.Sprintf("Groups give no role to %s, because %s.", countPeople(n), problem.reason),
			problem.advice+latest.GroupsProblem)
	}
	return found
}

// isNearMiss reports whether a group in sutler.hcl could be a misspelling of one that was sent: in other capitals, with
// other slashes at its ends, or without its parents, its organization or its domain.
func isNearMiss(named, sent string) bool {
	simplify := func(group string) string { return strings.ToLower(strings.Trim(group, "/ ")) }
	named, sent = simplify(named), simplify(sent)
	lastPart := func(group string) string {
		group, _, _ = strings.Cut(group, "@")
		return group[strings.LastIndexAny(group, `/:\`)+1:]
	}
	return named == sent || named == lastPart(sent) || lastPart(named) == sent
}

// members checks that the addresses in members lists can count, which they do only when verified.
func (c signInCheck) members() {
	emails := c.named().Emails
	if len(emails) == 0 {
		return
	}
	var unverified []string
	for _, email := range emails {
		hasIt := func(u access.User) bool { return settings.CleanEmail(u.Email) == email }
		if c.countUsers(hasIt) > 0 && c.countUsers(func(u access.User) bool { return hasIt(u) && u.EmailVerified }) == 0 {
			unverified = append(unverified, email)
		}
	}
	switch {
	case c.countUsers(func(u access.User) bool { return u.EmailVerified }) == 0:
		c.Warn("members", "The identity provider has not verified the address of anyone who has signed in, "+
			"so the members lists in sutler.hcl give no roles.", c.product.Advice.Email)
	case unverified != nil:
		c.Warn("members", "These addresses are in a members list, but give no role, because the identity provider has not verified them: "+
			strings.Join(unverified, ", "), c.product.Advice.Email)
	default:
		c.OK("members", "The identity provider verifies addresses, so the members lists in sutler.hcl count.")
	}
}
