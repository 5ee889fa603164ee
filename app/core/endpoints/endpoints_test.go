package endpoints_test

import (
	"bytes"
	"encoding/json"
	"html"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/joho/godotenv"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/endpoints"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

// resource takes the outputs as name, value, name, value.
func resource(name string, outputs ...string) request.Resource {
	r := request.Resource{ID: request.ResourceID{Environment: "dev", Team: "alpha", Kind: "note", Name: name}}
	for pair := range slices.Chunk(outputs, 2) {
		value, _ := json.Marshal(pair[1])
		r.Outputs = append(r.Outputs, request.Output{Name: pair[0], Value: value})
	}
	return r
}

type failer interface {
	Fatalf(string, ...any)
}

// write puts the text between two other outputs, which it must not disturb.
func write(t failer, format endpoints.Format, text string) string {
	file, err := format.Team("alpha", []request.Resource{resource("my-note", "a", "1", "text", text, "z", "2")})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(file.Content)
}

func TestAShellReadsFromTheDotenvWhatWasPublished(t *testing.T) {
	for _, text := range proptest.Awkward {
		shell := exec.CommandContext(t.Context(), "sh", "-ec", write(t, endpoints.Dotenv, text)+`printf %s "$DEV__NOTE__MY_NOTE__TEXT/$DEV__NOTE__MY_NOTE__Z"`)
		if got, err := shell.CombinedOutput(); string(got) != text+"/2" {
			t.Errorf("%q is read as %q (%v)", text, got, err)
		}
	}
}

func TestADotenvLibraryReadsWhatWasPublished(t *testing.T) {
	for _, text := range proptest.Awkward {
		file := write(t, endpoints.Dotenv, text)
		if strings.HasSuffix(text, `\`) {
			text += "\n" // This library has no way to end a value in a backslash.
		}
		if got, err := godotenv.Unmarshal(file); len(got) != 3 || got["DEV__NOTE__MY_NOTE__TEXT"] != text {
			t.Errorf("%q is read as %q (%v) from:\n%s", text, got, err, file)
		}
	}
}

var rendered = regexp.MustCompile(`(?s)^<h1>Endpoints of team alpha</h1>\n<h2>dev/alpha/note/my-note</h2>\n<ul>\n<li><code>a</code>: <code>1</code></li>\n` +
	`<li><code>text</code>:(?: <code>([^<]*)</code>|\n<pre><code>([^<]*)\n</code></pre>\n|)</li>\n<li><code>z</code>: <code>2</code></li>\n</ul>\n$`)

func TestAValueIsOnlyEverCodeInTheMarkdown(t *testing.T) {
	check := func(t failer, text string) {
		var page bytes.Buffer
		err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(write(t, endpoints.Markdown, text)), &page)
		// A renderer may empty a line of a code block that holds only blanks.
		blanks := regexp.MustCompile(`(?m)^[ \t]+$`)
		match := rendered.FindStringSubmatch(page.String())
		if err != nil || match == nil || blanks.ReplaceAllString(html.UnescapeString(match[1]+match[2]), "") != blanks.ReplaceAllString(text, "") {
			t.Fatalf("%q is rendered as (%v):\n%s", text, err, &page)
		}
	}
	for _, text := range proptest.Awkward {
		check(t, text)
	}
	proptest.Check(t, func(t *rapid.T) {
		check(t, strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"`", "```", " ", "\n", "a", "<b>", "- ", "# ", `\`, "|", "~~~"})).Draw(t, "parts"), ""))
	})
}

func TestNamesAreValidAndNeverShared(t *testing.T) {
	digit := resource("a", "b", "1")
	digit.ID.Environment = "2nd"
	file, err := endpoints.Dotenv.Team("alpha", []request.Resource{resource("data", "set_uri", "1"), resource("data-set", "uri", "2"), digit})
	if want := "DEV__NOTE__DATA__SET_URI=1\nDEV__NOTE__DATA_SET__URI=2\n_2ND__NOTE__A__B=1\n"; string(file.Content) != want {
		t.Errorf("got (%v):\n%swant:\n%s", err, file.Content, want)
	}
	if _, err := endpoints.Dotenv.One(resource("data", "a-b", "1", "a_b", "2")); !fault.Is(err, fault.KindConflict) || !strings.Contains(err.Error(), "A_B") {
		t.Errorf("two outputs with one name give %v", err)
	}
}
