// Package commitstyle makes Sutler's commits and branches look as a company's rules demand: the committer, the author, the
// signature, the message and the branch's name.
package commitstyle

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/gitrepo"
	"github.com/sutler-portal/sutler/app/infra/signing"
)

// Style is what Settings.Load returns. The zero Style is that of an installation with none of the settings.
type Style struct {
	// Key is nil if commits are not signed.
	Key *signing.Key

	name, address     string
	committerIsAuthor bool
	prefix, message   template
}

const (
	defaultPrefix  template = "sutler/"
	defaultMessage template = "{title}\n\nSee {link}"
)

// Change is what a commit is about.
type Change struct {
	// Verb starts the title. Reverts is true if the commit takes back what the verb says.
	Verb     string
	Reverts  bool
	Resource request.ResourceID
	// To is the address that a transfer leads to. It is zero for any other change.
	To request.ResourceID
	// Request, Revision and Link are empty where an admin gives an entry to a team, or takes it back.
	Request  request.ID
	Revision int
	Link     string
	// Ticket is as a person typed it.
	Ticket string
}

// ChangeOf describes a request's current revision. link is the request's page.
func ChangeOf(r *request.Request, link string) Change {
	c := Change{
		Verb: r.Action.Traits().Verb, Reverts: r.Current.Reverts, Resource: r.Resource,
		Request: r.ID, Revision: r.Current.Number, Link: link, Ticket: r.Ticket,
	}
	if r.Action.Traits().Moves {
		c.To = r.Move.To
	}
	return c
}

func (c Change) title() string {
	title := c.Resource.Title(c.Verb)
	if c.To.Valid() {
		title = c.Resource.TransferTitle(c.To)
	}
	if c.Reverts {
		return "Revert: " + title
	}
	return title
}

func (c Change) action() string {
	if c.Reverts {
		return "revert"
	}
	return strings.ToLower(c.Verb)
}

// Branch names the n-th branch of the change's request. A prefix that does not end in a slash gets no slash after it either,
// since many rules allow only one.
func (s Style) Branch(c Change, n int) string {
	prefix, separator := cmp.Or(s.prefix, defaultPrefix).fill(c), "-"
	if strings.HasSuffix(prefix, "/") {
		separator = "/"
	}
	return fmt.Sprintf("%s%s%s%d", prefix, c.Request, separator, n)
}

// OwnersBranch names the branch that records which team an admin has given each entry to.
func (s Style) OwnersBranch() string {
	return cmp.Or(s.prefix, defaultPrefix).fill(Change{}) + "owners"
}

// Title is the first line of the message, and the title of the merge request.
func (s Style) Title(c Change) string {
	line, _, _ := strings.Cut(s.Message(c), "\n")
	return fmt.Sprintf("%.*s", maxTitle, line)
}

// titleTrailer carries the title where a template words the first line. Sutler reads from it which team has a resource.
const titleTrailer = "Sutler-Title: "

var (
	trailerBlock = regexp.MustCompile(`\n\n((?:[\w-]+: .*\n)+)$`)
	lineEndSpace = regexp.MustCompile(`[ \t]+\n`)
	titleLine    = regexp.MustCompile(`(?m)^` + titleTrailer + `(.*)$`)
	requestLine  = regexp.MustCompile(`(?m)^Sutler-Request: (.*)$`)
)

// Message is the whole message of the change's commit. Sutler's trailers go before any that the template ends with, so that git
// reads all of them as trailers, and the template still decides how the message ends.
func (s Style) Message(c Change) string {
	if s.message == "" && c.Request == "" {
		return c.title() + "\n"
	}
	var trailers string
	if s.message != "" {
		trailers = titleTrailer + c.title() + "\n"
	}
	if c.Request != "" {
		trailers += fmt.Sprintf("Sutler-Request: %s\nSutler-Revision: %d\n", c.Request, c.Revision)
	}
	text := cmp.Or(strings.TrimSpace(cmp.Or(s.message, defaultMessage).fill(c)), c.title())
	text = lineEndSpace.ReplaceAllString(text, "\n") + "\n"
	if block := trailerBlock.FindStringSubmatchIndex(text); block != nil {
		return text[:block[2]] + trailers + text[block[2]:]
	}
	return text + "\n" + trailers
}

// TitleIn returns the line of a commit's message that has Sutler's title, if any line does, whatever template it was made with.
func TitleIn(message string) string {
	if match := titleLine.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	line, _, _ := strings.Cut(message, "\n")
	return line
}

// RequestIn returns the request that a commit's message names, or "".
func RequestIn(message string) request.ID {
	if match := requestLine.FindStringSubmatch(message); match != nil {
		return request.ID(match[1])
	}
	return ""
}

// MergeMessage is the message of the commit that merges or squashes the change. It is "" where the forge's usual one is used.
func (s Style) MergeMessage(c Change) string {
	if s.message == "" {
		return ""
	}
	return s.Message(c)
}

// Committer is who makes and signs the commits.
func (s Style) Committer() gitrepo.Committer {
	committer := gitrepo.Committer{Name: s.name, Email: s.address}
	if s.Key != nil {
		committer.Sign = s.Key.Sign
	}
	return committer
}

// Commit describes the change's commit. made says who asked for it, and when.
func (s Style) Commit(c Change, made request.Act) gitrepo.CommitInfo {
	info := gitrepo.CommitInfo{Message: s.Message(c), Author: made.By, At: made.At, Committer: s.Committer()}
	// Sutler's own requests, such as the end of a lease, have an address that no rule would accept.
	if s.committerIsAuthor || made.By == request.Sutler && s.address != "" {
		info.Author = request.Person{}
	}
	if info.Author.IsServiceAccount() && s.address != "" { // So has a service account, which keeps its name.
		info.Author.Email = s.address
	}
	return info
}

// Digest differs between two styles, or two tickets, if a rule could accept a request's commits in one and not in the other.
// It is "" with none of the settings, and is stored.
func (s Style) Digest(c Change) string {
	s.prefix = ""
	if s == (Style{}) {
		return ""
	}
	key := ""
	if s.Key != nil {
		key = s.Key.Name
	}
	c.Revision = 0
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %t %q %q", s.name, s.address, s.committerIsAuthor, key, s.message.fill(c)))
	return fmt.Sprintf("%x", sum[:8])
}
