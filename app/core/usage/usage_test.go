package usage_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/core/usage"
)

func render(t *testing.T, template, value string) (string, error) {
	t.Helper()
	parsed, err := usage.Parse("test", template)
	if err != nil {
		t.Fatal(err)
	}
	raw, _ := json.Marshal(value)
	out, err := parsed.Render(t.Context(), usage.Data{Outputs: map[string]json.RawMessage{"v": raw, "null": []byte("null"), "list": []byte(`[1, 10000000000]`)}})
	return strings.TrimSpace(out.HTML), err
}

func TestValuesStayTextWhereverTheyAreUsed(t *testing.T) {
	for _, tt := range []struct{ template, value, want string }{
		{"**{{ .Outputs.v }}**", "<b>[a](b) *c*", "<p><strong>&lt;b&gt;[a](b) *c*</strong></p>"},
		{"```\n{{ with .Outputs.v }}{{ . }}{{ end }}\n```", "```\n# out", "<pre><code>```\n# out\n</code></pre>"},
		{"`echo {{ shell .Outputs.v }}`", "it's $(x)", "<p><code>echo &#39;it&#39;\\&#39;&#39;s $(x)&#39;</code></p>"},
		{"[open]({{ .Outputs.v }})", "https://example.com/?a=1&b", `<p><a href="https://example.com/?a=1&amp;b">open</a></p>`},
		{"[open]({{ .Outputs.v }})", "javascript:alert(1)", `<p><a href="">open</a></p>`},
		{"<{{ .Outputs.v }}:x>", "javascript", "<p>&lt;javascript:x&gt;</p>"},
		{"<j{{ .Outputs.v }}:x> <{{ .Outputs.v }}>", "avascript", "<p>&lt;javascript:x&gt; &lt;avascript&gt;</p>"},
		{`{{ define "d" }}{{ .v }}{{ end }}{{ template "d" .Outputs }}`, "# a", "<p># a</p>"},
		{`{{ if eq .Outputs.v "a" }}{{ range .Outputs.list }}{{ . }} {{ end }}{{ end }}`, "a", "<p>1 10000000000</p>"},
		{"<script>x</script>", "", "<!-- raw HTML omitted -->"},
		{"\ufeff# Title\r\n\r\n```\r\na \\\r\n  b\r\n```\r\n", "", "<h1>Title</h1>\n<pre><code>a \\\n  b\n</code></pre>"},
	} {
		if got, err := render(t, tt.template, tt.value); got != tt.want {
			t.Errorf("%q with %q gives (%v):\n%s\nwant:\n%s", tt.template, tt.value, err, got, tt.want)
		}
	}
}

func TestAMissingOutputIsNoBlankInACommand(t *testing.T) {
	const standIn = "&lt;not available&gt;"
	for _, template := range []string{
		"{{ .Outputs.gone }}", "{{ .Outputs.gone.host }}", `{{ index .Outputs "gone" }}`, `{{ index .Outputs.gone 0 }}`,
		"{{ shell .Outputs.gone }}", "{{ json .Outputs.gone }}", `{{ print .Outputs.gone "/x" }}`, `{{ printf "%s" .Outputs.gone }}`,
		"{{ $x := .Outputs.gone }}{{ $x }}", "{{ with .Outputs }}{{ .gone }}{{ end }}", "{{ (.Outputs).gone }}",
	} {
		if got, err := render(t, "rm -r s3://"+template+"/", ""); err != nil || !strings.Contains(got, standIn) {
			t.Errorf("%s gives %s (%v)", template, got, err)
		}
	}
}

func TestAMissingOrNullValueIsFalseAndEmpty(t *testing.T) {
	for _, name := range []string{".Outputs.gone", ".Outputs.null", ".Outputs.null.host", "$.Outputs.gone.a.b"} {
		for _, template := range []string{
			"{{ if X }}wrong{{ else }}right{{ end }}", "{{ with X }}wrong{{ else }}right{{ end }}",
			"{{ range X }}wrong{{ else }}right{{ end }}", `{{ or X "right" }}`, "{{ if eq (len X) 0 }}right{{ end }}",
			`{{ if and (ne X "a") (ne X true) (eq X nil) }}right{{ end }}`,
		} {
			template = strings.ReplaceAll(template, "X", name)
			if got, err := render(t, template, ""); got != "<p>right</p>" {
				t.Errorf("%s gives %s (%v)", template, got, err)
			}
		}
	}
}

func TestValuesAreReadAsInAnyGoTemplate(t *testing.T) {
	for template, want := range map[string]string{
		"a{{ .Outputs.null }}b {{ json .Outputs.null }}":                            "ab null",
		"{{ range (index .Outputs.list 0).Int64 }}{{ . }}{{ end }}":                 "0",
		`{{ printf "%-*s|%03d" 4 .Outputs.v (len .Outputs.list) }}`:                 "ab  |002",
		"{{ range $i, $n := .Outputs.list }}{{ $i }}={{ $n }} {{ break }}{{ end }}": "0=1",
		"{{ .Outputs.v | len }} {{ slice .Outputs.v 1 }}":                           "2 b",
	} {
		if got, err := render(t, template, "ab"); got != "<p>"+want+"</p>" {
			t.Errorf("%s gives %s (%v)", template, got, err)
		}
	}
}

func TestATemplateThatFailsSaysWhereAndWhy(t *testing.T) {
	_, err := render(t, "\n{{ .Output.v }}", "")
	if err == nil || !strings.Contains(err.Error(), "test:2:") || !strings.Contains(err.Error(), "no .Output") || strings.Contains(err.Error(), "_") {
		t.Errorf("the error is %v", err)
	}
}
