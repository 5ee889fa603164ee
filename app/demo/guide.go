package demo

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/sutler-portal/sutler/views/demoviews"
)

// firstSteps says what a newcomer should try, in order. The sign-in page and the terminal both show it.
func firstSteps(accounts []demoviews.Account, withSample bool) []string {
	if withSample {
		return []string{
			"Sign in as alpha-engineer and request a bucket.",
			"Switch to reviewer-1 in the strip at the top of the page. Open the inbox and approve your request.",
			"Switch back to alpha-engineer. The finished request shows how to use the bucket.",
			"As reviewer-1, open the request for call-recordings. It would delete data, and its page warns you.",
			"As alpha-engineer, open the bucket ranker-checkpoints. It was changed outside Sutler, and you can restore it.",
			"As alpha-engineer, open the database query-rewriter-db and reveal its password.",
			"Request an ML project, with any text as its token. One form and one approval give you five resources.",
		}
	}
	if len(accounts) == 0 || !strings.HasSuffix(accounts[0].Name, engineerSuffix) {
		return nil // The platform repo has no team, so nobody can request anything.
	}
	engineer := accounts[0].Name
	return []string{
		"Sign in as " + engineer + ". Choose what you need, and send the form.",
		"Switch to reviewer-1 in the strip at the top of the page. Open the inbox and approve your request.",
		"Switch back to " + engineer + ". The finished request shows how to use what you asked for.",
	}
}

// greet tells the terminal where the demo is, who its accounts are and what to try first.
func (s Settings) greet(out io.Writer, url string, guide demoviews.Guide) error {
	var text strings.Builder
	fmt.Fprintf(&text, "\nSutler demo: %s\nAPI tokens:  %s\n\n", url, s.infoFile())
	text.WriteString("Open the address in a browser and choose an account. There are no passwords.\n")
	for _, account := range guide.Accounts {
		fmt.Fprintf(&text, "  %s\t%s\n", account.Name, account.Role)
	}
	if len(guide.Steps) > 0 {
		text.WriteString("\nWhat to try first:\n")
	}
	for i, step := range guide.Steps {
		fmt.Fprintf(&text, "  %d. %s\n", i+1, step)
	}
	text.WriteString("\nStop the demo with Ctrl-C. Start it with the same --data to continue where you left off.\n\n")
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(columns, text.String()); err != nil {
		return err
	}
	return columns.Flush()
}
