package usage_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/usage"
)

func repeated(times, text string) string { return "{{ range " + times + " }}" + text + "{{ end }}" }

// costly are templates whose cost has nothing to do with their size.
var costly = map[string]string{
	"a loop that writes nothing":  repeated("100000", repeated("100000", "")),
	"a loop that writes":          repeated("1000000000", "some text, again and again and again and again"),
	"a loop that prints":          repeated("1000000000", "{{ . }}"),
	"a wide verb":                 repeated("1000", `{{ $x := printf "%999999d" 1 }}`),
	"a width from an argument":    `{{ printf "` + strings.Repeat("%[1]*[2]d", 2000) + `" 999999 1 }}`,
	"a wide verb for a long list": `{{ printf "%999999v" .Outputs.list }}`,
	"a string that doubles":       `{{ $s := "ab" }}` + repeated("60", "{{ $s = print $s $s }}"),
	"quotes that are quoted":      `{{ $s := "'" }}` + repeated("60", "{{ $s = shell (json $s) }}"),
	"escapes that are escaped":    `{{ $s := "\\" }}` + repeated("60", "{{ $s = js $s }}"),
	"a template that recurs":      `{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`,
	"a template that forks": `{{ define "a" }}{{ with . }}{{ template "a" slice . 1 }}{{ template "a" slice . 1 }}{{ end }}{{ end }}` +
		`{{ template "a" "` + strings.Repeat("x", 40) + `" }}`,
	"deep code":             strings.Repeat("{{if 1}}", 5000) + strings.Repeat("{{end}}", 5000),
	"deep parentheses":      "{{" + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000) + "}}",
	"a long file":           strings.Repeat("text\n", 100_000),
	"deep quotes":           repeated("100000", ">"),
	"deep lists":            repeated("100000", "- ") + "a",
	"a table to fill up":    repeated("20000", "|a") + "\n" + repeated("20000", "|-") + "\n" + repeated("20000", "a\n"),
	"links that never end":  repeated("100000", "[a]("),
	"emphasis that is open": repeated("100000", "*a_ "),
	"many paragraphs":       repeated("100000", "a\n\nb\n\nc\n\n"),
	"many uses of one link": `[a]: {{ printf "%0500000d" 1 }}` + "\n\n" + repeated("5000", "[a]\n\n"),
}

func listOf(n int) usage.Data {
	list := "[" + strings.Repeat(`"host.example.test",`, n-1) + `"last"]`
	return usage.Data{Outputs: map[string]json.RawMessage{"list": json.RawMessage(list)}}
}

func parseAndRender(ctx context.Context, src string, data usage.Data) (usage.Notes, error) {
	parsed, err := usage.Parse("test", src)
	if err != nil {
		return usage.Notes{}, err
	}
	return parsed.Render(ctx, data)
}

func TestACostlyTemplateIsRefused(t *testing.T) {
	for name, src := range costly {
		t.Run(name, func(t *testing.T) {
			if _, err := parseAndRender(t.Context(), src, listOf(1000)); !errors.Is(err, usage.ErrLimit) {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestLongListsAreWithinTheLimits(t *testing.T) {
	for src, elements := range map[string]int{
		"{{ range .Outputs.list }}- `{{ . }}`\n{{ end }}":                               8000,
		"```\n{{ range .Outputs.list }}{{ printf \"%-30s\" (shell .) }}\n{{ end }}```":  8000,
		"| a | b |\n|---|---|\n{{ range .Outputs.list }}| {{ . }} | **b** |\n{{ end }}": 2000,
	} {
		notes, err := parseAndRender(t.Context(), src, listOf(elements))
		if err != nil || !strings.Contains(notes.HTML, "last") {
			t.Errorf("%q with %d elements: %v", src, elements, err)
		}
	}
}

func TestRenderingEndsWhenItsCallerLeaves(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := parseAndRender(ctx, repeated("1000000000", ""), usage.Data{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func BenchmarkCostlyTemplates(b *testing.B) {
	for name, src := range costly {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = parseAndRender(b.Context(), src, listOf(1000))
			}
		})
	}
}

func FuzzTemplate(f *testing.F) {
	for _, src := range costly {
		if len(src) < 200 {
			f.Add(src, "<script>")
		}
	}
	f.Add("# {{ .Name }}\n[a]({{ .Outputs.v }} \"{{ .Outputs.v }}\") `{{ shell .Outputs.gone.x }}`\n\n|a|\n|-|\n|{{ json .Outputs }}|", "\"><script>")
	f.Fuzz(func(t *testing.T, src, value string) {
		data := listOf(3)
		data.Outputs["v"], _ = json.Marshal(value)
		notes, _ := parseAndRender(t.Context(), src, data)
		if len(notes.HTML) > 1<<20 || strings.Contains(notes.HTML, "<script") || strings.Contains(notes.HTML, `href="javascript:`) {
			t.Errorf("%q with %q gives %.1000s", src, value, notes.HTML)
		}
	})
}
