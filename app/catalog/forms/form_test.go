package forms_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

func TestFormsAskOnlyWhatIsTheRequestersToSay(t *testing.T) {
	fsys := catalogtest.Repo(t, "environments/prod/other.tfvars", `label = "fixed"`)
	for resource, want := range map[string]string{
		"dev/alpha/bucket/a": "description:text lifecycle_days:number versioning:switch",
		"dev/alpha/quota/a":  "cpu:text memory:text gpus:number",
		"dev/alpha/dns/a":    "type:choice records:lines ttl:number",
		"dev/alpha/other/a":  "big:number label:text flag:choice ports:lines rule:rows undecidable:text",
		"prod/alpha/other/a": "big:number flag:choice ports:lines rule:rows undecidable:text",
	} {
		var got []string
		for _, field := range catalogtest.FormOf(t, fsys, resource).Fields {
			got = append(got, field.Name+":"+string(field.Control))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s asks for %v, want %s", resource, got, want)
		}
	}
}

func TestTypedValuesGiveTheCleanResultOrNameTheCause(t *testing.T) {
	// want is the value as it is written, "" for none, or "!" and part of the complaint.
	tests := []struct{ kind, field, typed, want string }{
		{"bucket", "lifecycle_days", " 90 ", "90"},
		{"bucket", "lifecycle_days", "90 Days", "90"},
		{"bucket", "lifecycle_days", "1 day", "1"},
		{"bucket", "lifecycle_days", "\u00a0090.0", "90"},
		{"bucket", "lifecycle_days", "", ""},
		{"bucket", "lifecycle_days", "90d", "90"},
		{"bucket", "lifecycle_days", "90 D", "90"},
		{"bucket", "lifecycle_days", "3m", "!does not count in m"},
		{"bucket", "lifecycle_days", "1.000", "!could mark thousands or decimals. Write 1000 or 1."},
		{"bucket", "lifecycle_days", "1.460 days", "!Write 1460 or 1.46."},
		{"dns", "ttl", "600s", "600"},
		{"other", "big", "1.125", "1.125"},
		{"other", "big", "0.500", "0.5"},
		{"other", "big", "1000.000", "1000"},
		{"other", "big", "10.000", "!Write 10000 or 10."},
		{"other", "ports", "80\n8.080", "!Write 8080 or 8.08."},
		{"bucket", "lifecycle_days", "1,000", "!could mark thousands or decimals"},
		{"bucket", "lifecycle_days", "3 months", "!does not count in months"},
		{"bucket", "lifecycle_days", "1.5", "!whole number of days"},
		{"bucket", "lifecycle_days", "Inf", "!Give a number"},
		{"bucket", "lifecycle_days", "1e999", "!too many digits"},
		{"bucket", "versioning", "TRUE", "true"},
		{"bucket", "description", strings.Repeat("한", 256), `"` + strings.Repeat("한", 256) + `"`},
		{"bucket", "description", strings.Repeat("x", 257), "!256 characters"},
		{"bucket", "description", strings.Repeat("x", 70_000), "!64 KiB"},
		{"bucket", "description", "\xff", "!UTF-8"},
		{"bucket", "prefix", "mine-", "!platform team sets this"},
		{"quota", "memory", "32 gib", `"32Gi"`},
		{"quota", "memory", "32", "!one of the units"},
		{"quota", "memory", "32GB", "!one of the units"},
		{"quota", "cpu", "4 Cores", `"4"`},
		{"quota", "cpu", "0,5", "!decimals with a point"},
		{"quota", "cpu", "0", "!above zero"},
		{"quota", "gpus", "0", "0"},
		{"quota", "gpus", "65", "!from 0 to 64"},
		{"dns", "records", "192.0.2.1\r\n\r\n 192.0.2.2, 192.0.2.1;192.0.2.3", `["192.0.2.1", "192.0.2.2", "192.0.2.3"]`},
		{"dns", "records", "192.0.2.01", "!IPv4"},
		{"dns", "records", "example.com", "!choose CNAME"},
		{"dns", "records", " ", "!Fill this in"},
		{"dns", "type", " txt", `"TXT"`},
		{"dns", "type", "MX", "!Choose A, AAAA, CNAME or TXT."},
		{"other", "big", "12345678901234567890.123456789", "12345678901234567890.123456789"},
		{"other", "label", "", `""`},
		{"other", "flag", "", ""},
		{"other", "flag", "false", "false"},
		{"other", "ports", "443\n8443", "[443, 8443]"},
		{"other", "ports", "", "[]"},
		{"other", "ports", "80, 443,\r\n8080,8443", "[80, 443, 8080, 8443]"},
		{"other", "ports", "[80, 443]", "[80, 443]"},
		{"other", "ports", "1,000", "!could separate two numbers, or mark thousands"},
		{"other", "big", "1 000 000", "1000000"},
		{"other", "big", "0." + strings.Repeat("7", 200), "!too many digits"},
		{"other", "rule", `{ a = { days = "30" } }`, "{\n  a = {\n    days = 30\n  }\n}"},
		{"other", "rule", `{ a = { days = 30, teir = "hot" } }`, `!no attribute "teir"`},
		{"other", "rule", `{ a = { tier = "hot" } }`, `!"days" is required`},
		{"other", "rule", `{ a = { days = 15, tier = "hot" } }`, "!Hot rules last 14 days at most."},
		{"other", "rule", `{ a = { days = 1 + 1 } }`, "!only plain values"},
		{"other", "rule", `{ a = file("x") }`, "!only plain values"},
		{"other", "rule", `{ a = { days = 1e999999999 } }`, "!too many digits"},
		{"other", "rule", `{ a = { days = 1 }, "a" = { days = 2 } }`, `!"a" is given twice`},
		{"other", "rule", `{ [1] = 2, null = 3 }`, "!Line 1"},
		{"other", "rule", strings.Repeat("[", 9000) + strings.Repeat("]", 9000), "!32 levels"},
		{"other", "rule", `{ a = `, "!Line "},
		{"other", "undecidable", "anything", `"anything"`},
		{"other", "password", "hunter2", "!secret"},
	}
	fsys := catalogtest.Repo(t)
	for _, tt := range tests {
		form := catalogtest.FormOf(t, fsys, "dev/alpha/"+tt.kind+"/a")
		form.OnPage = true
		verdict := form.Check(nil, forms.Typed{tt.field: tt.typed})
		got := ""
		if value, set := verdict.Values[tt.field]; set {
			got = tfvars.Literal(value)
		}
		for _, p := range verdict.Problems {
			if p.Field == tt.field {
				got = "!" + p.Message
			}
		}
		if part, refused := strings.CutPrefix(tt.want, "!"); got != tt.want && (!refused || !strings.HasPrefix(got, "!") || !strings.Contains(got, part)) {
			t.Errorf("%s.%s typed as %.40q gives %s, want %s", tt.kind, tt.field, tt.typed, got, tt.want)
		}
	}
}

func TestJSONKeepsNullZeroAndSpacesAndRefusesWrongShapes(t *testing.T) {
	form := catalogtest.FormOf(t, catalogtest.Repo(t), "dev/alpha/other/a")
	check := func(text string) forms.Verdict {
		var answers forms.JSON
		if err := json.Unmarshal([]byte(text), &answers); err != nil {
			t.Fatal(err)
		}
		return form.Check(nil, answers)
	}
	file, err := form.Render(request.Content{}, check(`{"big": 9007199254740993, "label": " padded ", "flag": null, "ports": [0, null]}`).Values)
	const want = "big   = 9007199254740993\nlabel = \" padded \"\nflag  = null\nports = [0, null]\n"
	if err != nil || !strings.HasSuffix(file.Text, want) {
		t.Errorf("wrote (%v):\n%s", err, file.Text)
	}
	for _, text := range []string{`{"label": ["a"]}`, `{"ports": 80}`, `{"ports": {"a": 1}}`, `{"big": true}`, `{"rule": [1]}`, `{"label": 1e99999999}`,
		`{"rule": {"\u00e9": {"days": 1}, "e\u0301": {"days": 2}}}`,
	} {
		if problems := check(text).Problems; len(problems) != 1 {
			t.Errorf("%s gives %v, want one problem", text, problems)
		}
	}
}

func TestNullShowsAsTheDefaultWhereTheEngineWouldUseThat(t *testing.T) {
	form := catalogtest.FormOf(t, catalogtest.Repo(t), "dev/alpha/quota/a")
	values := form.Check(nil, forms.JSON{"cpu": []byte("null")}).Values
	if text, effective := form.Fields[0].Text(values), tfvars.Literal(form.Effective(values)["cpu"]); text != "8" || effective != `"8"` {
		t.Errorf("the form shows %q and the API %s", text, effective)
	}
}

func TestAnUntouchedFormChangesNothing(t *testing.T) {
	const file = "# Mine.\nlabel=\" two\\nlines \"\nbig = null\nrule = { a = { days = 1 } }\n"
	form := catalogtest.FormOf(t, catalogtest.Repo(t), "dev/alpha/other/a")
	base, err := tfvars.Parse("", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	typed := forms.Typed{}
	for _, field := range form.Fields {
		typed[field.Name] = strings.ReplaceAll(field.Text(base), "\n", "\r\n")
	}
	verdict := form.Check(base, typed)
	if got, err := form.Render(request.Holding(file), verdict.Values); got.Text != file || len(verdict.Problems) > 0 {
		t.Errorf("saved as (%v, %v):\n%s", err, verdict.Problems, got.Text)
	}
}

func TestRealWorldNamesAreScopedByTeamAndEnvironment(t *testing.T) {
	fsys := catalogtest.Repo(t, "environments/prod/dns.tfvars", `zone = "ML.Example.com."`)
	for resource, want := range map[string]request.UniqueName{
		"dev/alpha/bucket/data": {Scope: "bucket", Name: "alpha-dev-data"},
		"prod/beta/quota/train": {Scope: "namespace", Name: "beta-prod-train"},
		"prod/alpha/dns/api":    {Scope: "DNS name", Name: "api.alpha.prod.ml.example.com"},
	} {
		if diff := cmp.Diff([]request.UniqueName{want}, catalogtest.FormOf(t, fsys, resource).Check(nil, forms.Typed{}).Names); diff != "" {
			t.Errorf("%s: %s", resource, diff)
		}
	}
}

func TestWhatThePlatformTeamLeftUndoneStopsTheForm(t *testing.T) {
	records := forms.Typed{"records": "192.0.2.1"}
	for want, verdict := range map[string]forms.Verdict{
		"Your team has no storage identity": catalogtest.FormOf(t, catalogtest.Repo(t), "dev/gamma/bucket/a").Check(nil, forms.Typed{}),
		"cannot work out the DNS name":      catalogtest.FormOf(t, catalogtest.Repo(t, "environments/dev/dns.tfvars", ""), "dev/alpha/dns/a").Check(nil, records),
		"would make buckets public": catalogtest.FormOf(t, catalogtest.Repo(t, "environments/dev/bucket.tfvars", `team_principals = { alpha = ["*"] }`),
			"dev/alpha/bucket/a").Check(nil, forms.Typed{}),
	} {
		if p := verdict.Problems; len(p) != 1 || p[0].Field != "" || !strings.Contains(p[0].Message, want) {
			t.Errorf("got %v, want %q", p, want)
		}
	}
}

func TestASwitchTakesTheWordsThatItIsShownWith(t *testing.T) {
	form := catalogtest.FormOf(t, catalogtest.Repo(t), "dev/alpha/bucket/a")
	for text, want := range map[string]string{"Yes": "true", "On": "true", "NO": "false", "off": "false"} {
		if v := form.Check(nil, forms.Typed{"versioning": text}); len(v.Problems) > 0 || tfvars.Literal(v.Values["versioning"]) != want {
			t.Errorf("%q gives %v, %v", text, v.Values, v.Problems)
		}
	}
}
