package usage_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/usage"
)

func render(t *testing.T, template, value string) (string, error) {
	t.Helper()
	parsed, err := usage.Parse("test", template)
	if err != nil {
		t.Fatal(err)
	}
	raw, _ := json.Marshal(value)
	out, err := parsed.HTML(usage.Data{Outputs: map[string]json.RawMessage{"v": raw, "list": []byte(`[1, 10000000000]`)}})
	return strings.TrimSpace(out), err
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

func TestAMissingOutputIsAnErrorAndNotABlankInACommand(t *testing.T) {
	if got, err := render(t, "rm -r s3://{{ .Outputs.gone }}/", ""); err == nil {
		t.Errorf("rendered %s", got)
	}
}
