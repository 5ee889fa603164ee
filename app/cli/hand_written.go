package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/sutler-portal/sutler/app/api"
)

// HandWritten is `sutler hand-written`.
type HandWritten struct {
	List    ListHandWritten    `cmd:"" default:"withargs" help:"List the open pull requests (merge requests on GitLab) that people wrote by hand."`
	Show    ShowHandWritten    `cmd:"" help:"Show what one of them affects, and its plans."`
	Release ReleaseHandWritten `cmd:"" help:"Allow Sutler to plan one of them. A plan runs its code with real credentials, so read the code first."`
}

// ListHandWritten is `sutler hand-written list`.
type ListHandWritten struct {
	Listing `embed:""`
}

// Run lists the open merge requests that were written by hand.
func (cmd ListHandWritten) Run(ctx context.Context, t Terminal) error {
	return table[api.HandWritten]{
		header: "NUMBER,AUTHOR,BRANCH,RESOURCES,STATUS",
		row: func(mr api.HandWritten) []string {
			return []string{strconv.Itoa(mr.Number), mr.Author, mr.Branch, strconv.Itoa(mr.Resources), handWrittenStatus(mr)}
		},
		empty: "There is no open hand-written change that affects a resource.",
	}.list(ctx, t, cmd.Listing, "/hand-written")
}

func handWrittenStatus(mr api.HandWritten) string {
	if mr.Planning {
		return "Sutler is planning it."
	}
	if len(mr.Warnings) > 0 && mr.Summary == "" {
		return mr.Warnings[0].Headline
	}
	return cmp.Or(mr.Problem, mr.Summary, "Not planned. A reviewer has to release it first.")
}

// Numbered names a merge request.
type Numbered struct {
	Number string `arg:"" help:"Its number on the git server."`
}

func (n Numbered) path() (string, error) {
	number, err := strconv.Atoi(strings.Trim(n.Number, " #!"))
	if err != nil {
		return "", fail(ExitInvalid, "%q is not a number. `sutler hand-written` lists the numbers.", n.Number)
	}
	return "/hand-written/" + strconv.Itoa(number), nil
}

// ShowHandWritten is `sutler hand-written show`.
type ShowHandWritten struct {
	Numbered   `embed:""`
	Output     `embed:""`
	Connection `embed:""`
}

// Run prints a hand-written merge request with its plans.
func (cmd ShowHandWritten) Run(ctx context.Context, t Terminal) error {
	c, path, err := cmd.openAt(t, cmd.Numbered)
	if err != nil {
		return err
	}
	mr, err := fetch[api.HandWrittenDetail](ctx, c, call{path: path})
	if err != nil {
		return err
	}
	return cmd.show(t, mr, func(s *sheet) { s.handWritten(mr) })
}

// ReleaseHandWritten is `sutler hand-written release`.
type ReleaseHandWritten struct {
	Numbered   `embed:""`
	Commit     string `required:"" placeholder:"ID" help:"The full ID of the commit that you have read. If there is a newer one, nothing is released."`
	Output     `embed:""`
	Connection `embed:""`
}

// Run lets Sutler plan one commit.
func (cmd ReleaseHandWritten) Run(ctx context.Context, t Terminal) error {
	c, path, err := cmd.openAt(t, cmd.Numbered)
	if err != nil {
		return err
	}
	mr, err := fetch[api.HandWrittenDetail](ctx, c, call{path: path + "/release", body: api.CommitRelease{Commit: cmd.Commit}})
	if err != nil {
		return err
	}
	return cmd.show(t, mr, func(s *sheet) { s.handWritten(mr) })
}

func (s *sheet) handWritten(mr api.HandWrittenDetail) {
	s.line(fmt.Sprintf("Hand-written %s (%s)", mr.Label, mr.State))
	s.note("URL", mr.URL)
	s.note("Author", mr.Author)
	s.note("Branch", mr.Branch)
	s.note("Commit", mr.Commit)
	s.note("Released by", mr.ReleasedBy)
	s.note("Status", handWrittenStatus(mr.HandWritten))
	if mr.HiddenRoots > 0 {
		s.note("Not shown", fmt.Sprintf("Root modules that you are not allowed to see: %d", mr.HiddenRoots))
	}
	for _, warning := range mr.Warnings {
		s.heading(warning.Headline)
		s.note("What to do", warning.Advice)
		s.note("Resources", strings.Join(warning.Resources, ", "))
		s.note("Open requests", strings.Join(warning.Requests, ", "))
	}
	for _, root := range mr.Roots {
		s.heading("Root module " + root.Root)
		s.note("Resources", strings.Join(root.Resources, ", "))
		s.changes(root.Changes)
		if root.Failure != nil {
			s.note("The plan failed", strings.TrimSpace(root.Failure.Summary+"\n"+root.Failure.Detail))
		}
	}
	if mr.CanRelease {
		s.heading("To have it planned, once you have read its code")
		s.line(fmt.Sprintf("  sutler hand-written release %d --commit %s", mr.Number, mr.Commit))
	}
}
