package forge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/infra/forge"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// outsideCode returns the text that a Markdown parser finds outside code spans, and any raw HTML.
func outsideCode(markdown string) string {
	var live strings.Builder
	source := []byte(markdown)
	_ = ast.Walk(goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.CodeSpan:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if entering {
				live.Write(n.Value(source))
			}
		case *ast.AutoLink, *ast.RawHTML, *ast.Image, *ast.FencedCodeBlock:
			live.WriteString("EVIL " + n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return live.String()
}

func TestPeoplesWordsStayInsideCodeSpansAndNeverBeginALine(t *testing.T) {
	pieces := []string{"@EVIL", "/EVIL", "EVIL apply", "`", "``", "```", "\n", "\r", "\u2028", " ", "\\", "<b>", "![EVIL](x)", "https://EVIL.example", " closes #1", "|", "-->"}
	words := rapid.Map(rapid.SliceOf(rapid.SampledFrom(pieces)), func(parts []string) string { return strings.Join(parts, "") })
	proptest.Check(t, func(t *rapid.T) {
		said := words.Draw(t, "words")
		draft := forge.Draft{Requester: said, Reason: said, Ticket: said, Link: "https://sutler.example"}
		report := forge.Report{Plan: "1 to add", Link: draft.Link, Approvers: []string{said}, Changes: []forge.PlannedChange{{Verb: "create", Address: said}}}
		for _, markdown := range []string{draft.Body(), report.Comment()} {
			commands := slices.ContainsFunc(strings.Split(markdown, "\n"), func(line string) bool { return strings.IndexAny(line, "/E@") == 0 })
			if commands || strings.Contains(outsideCode(markdown), "EVIL") || strings.Contains(markdown, "closes #") {
				t.Fatalf("the forge would act on:\n%s", markdown)
			}
		}
	})
}

func TestACommentKeepsWithinEveryForgesLimitAndCountsWhatItLeavesOut(t *testing.T) {
	for _, address := range []string{"a", strings.Repeat("값", 5000), strings.Repeat("`", 5000)} {
		report := forge.Report{
			Plan: "many", Approvers: slices.Repeat([]string{address}, 500), Changes: slices.Repeat([]forge.PlannedChange{{Verb: "create", Address: address}}, 9000),
		}
		comment := report.Comment()
		left := fmt.Sprintf("and %d more", 9000-strings.Count(comment, "- create "))
		if len(comment) > 65_536 || !utf8.ValidString(comment) || !strings.Contains(comment, left) || !strings.Contains(comment, "**Approvals:**") {
			t.Errorf("%d bytes, without %q", len(comment), left)
		}
	}
}
