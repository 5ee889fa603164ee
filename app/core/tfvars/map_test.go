package tfvars_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func buckets(name, src string) (*tfvars.Map, error) {
	file, err := tfvars.Read(name, src)
	if err != nil {
		return nil, err
	}
	return file.Map("buckets")
}

func mustRead(t fataler, name, src string) *tfvars.Map {
	t.Helper()
	m, err := buckets(name, src)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, src)
	}
	return m
}

func put(t fataler, name, src, key string, values tfvars.Values) string {
	t.Helper()
	out, err := mustRead(t, name, src).Put(key, values)
	if err != nil {
		t.Fatalf("%v, putting %s into:\n%s", err, values.Text(), src)
	}
	return out
}

func remove(t fataler, name, src, key, vacancy string) string {
	t.Helper()
	out, err := mustRead(t, name, src).Remove(key, vacancy)
	if err != nil {
		t.Fatalf("%v, removing %q from:\n%s", err, key, src)
	}
	return out
}

func valuesOf(t fataler, text string) tfvars.Values {
	t.Helper()
	values, err := tfvars.Parse("", []byte(text))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return values
}

func sample(t fataler, name string) string {
	t.Helper()
	src, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(src)
}

func passesFmt(src string) bool {
	src = strings.TrimPrefix(src, "\ufeff")
	return string(hclwrite.Format([]byte(src))) == src
}

func TestAnEditChangesOnlyItsOwnBytes(t *testing.T) {
	// set holds the attributes to change, and drop one to leave out. The file's old text becomes new.
	for _, tt := range []struct{ file, key, set, drop, old, new string }{
		{"comments.tfvars", "exports", "retention_days = 30", "", "legal */ 400", "legal */ 30"},
		{"comments.tfvars", "exports", "versioning = true", "", "400\n", "400\n    versioning     = true\n"},
		{"comments.tfvars", "new", `owner = "ml"`, "", "  # new buckets", "  new = {\n    owner = \"ml\"\n  }\n  # new buckets"},
		{"crlf.tfvars", "ledgers", `owner = "audit-it"`, "", `"accounts" #`, `"audit-it" #`},
		{"crlf.tfvars", "ledgers", `description = "One"`, "", "\"accounts\" # month end\r\n    description = <<-EOT\r\n      First line\r\n      Second line\r\n    EOT", "\"accounts\" # month end\r\n    description = \"One\""},
		{"crlf.tfvars", "new", `tags = { a = "b" }`, "", "  }\r\n}", "  }\r\n  new = {\r\n    tags = {\r\n      a = \"b\"\r\n    }\r\n  }\r\n}"},
		{"empty-map.tfvars", "new", `owner = "ml"`, "", "{} # nothing requested yet\nregion  =", "{\n  new = {\n    owner = \"ml\"\n  }\n} # nothing requested yet\nregion ="},
		{"heredocs.tfvars", "drafts", "versioning = false", "", "= true", "= false"},
		{"heredocs.tfvars", "site", "readers = []", "", "}\nPOLICY\n", "}\nPOLICY\n    readers = []\n"},
		{"one-line.tfvars", "new", `readers = ["a"]`, "", "} } } #", "} }, new = { readers = [\"a\"] } } #"},
		{"one-line.tfvars", "cache", "", "retention_days", ", retention_days = 7", ""},
		{"tabs.tfvars", "patches", `readers = ["launcher", "qa", "ml"]`, "", `"qa" ]`, `"qa", "ml" ]`},
		{"tabs.tfvars", "patches", `readers = ["qa"]`, "", `"launcher" , `, ""},
		{"tabs.tfvars", "new", `owner = "ml"`, "", "  }\n\t}", "  }\n\tnew = {\n\t\towner = \"ml\"\n\t}\n\t}"},
		{"pretty.tfvars.json", "zeta-logs", `owner = "<ml> $${a}"`, "", `"sre"`, `"<ml> ${a}"`},
		{"pretty.tfvars.json", "zeta-logs", "", "description", "30.0,\n            \"description\": \"caf\\u00e9 <b> & ${not_a_template}\"", "30.0"},
		{"pretty.tfvars.json", "new", `owner = "ml"`, "", "] }\n", "] },\n        \"new\": {\n            \"owner\": \"ml\"\n        }\n"},
	} {
		src := sample(t, tt.file)
		entry, err := mustRead(t, tt.file, src).Entry(tt.key)
		if err != nil || !strings.Contains(src, tt.old) {
			t.Fatalf("%s lacks %q (%v)", tt.file, tt.old, err)
		}
		values := tfvars.Values{}
		maps.Copy(values, entry)
		maps.Copy(values, valuesOf(t, tt.set))
		delete(values, tt.drop)
		want := strings.Replace(src, tt.old, tt.new, 1)
		if passesFmt(src) {
			want = string(hclwrite.Format([]byte(want)))
		}
		if diff := cmp.Diff(want, put(t, tt.file, src, tt.key, values)); diff != "" {
			t.Errorf("%s, %s (-want +got):\n%s", tt.file, tt.set, diff)
		}
	}
}

func TestRemovingAnEntryLeavesTheCommentsAroundIt(t *testing.T) {
	src := sample(t, "comments.tfvars")
	entry := src[strings.Index(src, "exports = {\n"):strings.Index(src, "# end of exports")]
	if diff := cmp.Diff(strings.Replace(src, entry, "", 1), remove(t, "", src, "exports", "")); diff != "" {
		t.Error(diff)
	}
}

func TestElementsKeepTheirComments(t *testing.T) {
	const src = "buckets = { a = {\n\tl = [\n\t\t1, # one\n\t\t3, # three\n\t]\n}}"
	for list, want := range map[string]string{
		"[1, 2, 3]": "\t\t1, # one\n\t\t2,\n\t\t3, # three\n", "[1, 3, 4]": "\t\t1, # one\n\t\t3, # three\n\t\t4,\n", "[3]": "\t\t# one\n\t\t3, # three\n",
		"[3, 4]": "\t\t# one\n\t\t3, # three\n\t\t4,\n", "[0, 1]": "\t\t0,\n\t\t1, # one\n\t\t# three\n", "[2, 3]": "\t\t2, # one\n\t\t3, # three\n",
	} {
		if got := put(t, "", src, "a", valuesOf(t, "l = "+list)); !strings.Contains(got, "[\n"+want+"\t]") {
			t.Errorf("%s is written as:\n%s", list, got)
		}
	}
}

func TestAChangedObjectInAListKeepsItsOwnComments(t *testing.T) {
	const a, b = "\t\t{\n\t\t\tp = 1 # first\n\t\t\tq = 1\n\t\t},\n", "\t\t{\n\t\t\tp = 2 # second\n\t\t\tq = 2\n\t\t},\n"
	for list, want := range map[string]string{
		"[{ p = 1, q = 9 }]": strings.Replace(a, "q = 1", "q = 9", 1), "[{ p = 2, q = 9 }]": strings.Replace(b, "q = 2", "q = 9", 1),
		"[{ p = 2, q = 9 }, { p = 2, q = 2 }]": strings.NewReplacer("p = 1", "p = 2", "q = 1", "q = 9").Replace(a) + b,
	} {
		if got := put(t, "", "buckets = { a = {\n\tl = [\n"+a+b+"\t]\n}}", "a", valuesOf(t, "l = "+list)); !strings.Contains(got, "[\n"+want+"\t]") {
			t.Errorf("%s is written as:\n%s", list, got)
		}
	}
}

func TestAnyListBecomesAnyOther(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		list := func() string {
			items := rapid.SliceOfN(rapid.SampledFrom([]string{"1", "2", "3", "{ p = 1, q = 1 }", "{ p = 1, q = 2 }", "{ p = 2, q = 2, r = 1 }", "{ r = 1 }"}), 0, 6)
			return "l = [\n" + strings.Join(items.Draw(t, "items"), ",\n") + "\n]"
		}
		src, want := "buckets = { a = {\n"+list()+"\n}}", valuesOf(t, list())
		if got, err := mustRead(t, "", put(t, "", src, "a", want)).Entry("a"); err != nil || !tfvars.Equal(got, want) {
			t.Fatalf("got %s, %v", got.Text(), err)
		}
	})
}

func TestWhatCannotBeEditedIsRefusedWithFileAndLine(t *testing.T) {
	for _, tt := range []struct{ file, src, want string }{
		{"for-expression.tfvars", "", ":2: buckets is built by a for expression"},
		{"function-call.tfvars", "", ":5: Function calls not allowed"},
		{"heredoc-at-eof.tfvars", "", ":7: Unterminated template"},
		{"map-twice.tfvars", "", ":5: Attribute redefined"},
		{"bom.tfvars.json", "", ":1: the engine cannot read JSON that starts with a byte order mark"},
		{"a.tfvars", "buckets = {\n a = {}\n \"a\" = {}\n}", `:3: the key "a" is there twice, first on line 2`},
		{"a.tfvars", "buckets = {\n \"\u00e9\" = {}\n \"e\u0301\" = {}\n}", ":3: the key \"\u00e9\" is there twice"},
		{"a.tfvars", "buckets = { a = {\n tags = { x = 1,\n x = 2 } } }", `:3: the key "x" is there twice`},
		{"a.tfvars", "\nbuckets = true ? {} : {}", ":2: buckets is not written as a plain map"},
		{"a.tfvars", "buckets = {\n a = null }", `:2: the entry "a" is not written as`},
		{"a.tfvars", "buckets = { a = {\n \"x y\" = 1 } }", `:2: no attribute can be named "x y"`},
		{"a.tfvars.json", "{\"buckets\": {\"a\": {},\n\"a\": {}}}", ":2: Duplicate object attribute"},
		{"a.tfvars.json", "[{}]", ":1: "},
	} {
		if tt.src == "" {
			tt.src = sample(t, tt.file)
		}
		m, err := buckets(tt.file, tt.src)
		if err == nil {
			_, err = m.Put("a", tfvars.Values{})
		}
		if _, refused := errors.AsType[*tfvars.Refusal](err); !refused || !strings.HasPrefix(err.Error(), tt.file+tt.want) {
			t.Errorf("got %v, want %s%s", err, tt.file, tt.want)
		}
	}
}

var editable = []string{"comments.tfvars", "crlf.tfvars", "empty-map.tfvars", "heredocs.tfvars", "one-line.tfvars", "tabs.tfvars", "pretty.tfvars.json"}

// handKept draws a file in one of the ways that people lay a map out.
func handKept(t *rapid.T) (name, src string) {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "piece") }
	switch name = "a.tfvars"; pick("sample", "hcl", "hcl", "json") {
	case "sample":
		name = pick(editable...)
		return name, sample(t, name)
	case "json":
		name, gap := name+".json", pick("", " ", "\n  ", "\r\n\t")
		return name, "{" + gap + `"a": 1` + pick("", `,`+gap+`"buckets": `+pick("null", "{}", "{"+gap+"}", "{"+gap+`"x": {"l": [1, 2]}`+gap+"}")) + gap + "}" + pick("", "\n")
	}
	gap := func() string { return pick("", " ", "\n", "\n\t", " # a } comment\n  ", " /* , */ ", "\n\n  ") }
	body := gap()
	for i := range rapid.IntRange(0, 3).Draw(t, "entries") {
		body += fmt.Sprintf(pick("k%d = ", `"k%d" : `), i) + pick("{}", "{ l = [1, 2,] }", "{\n l = [\n 1\n ]\n h = <<E\n}\nE\n}") + pick(",", " ,", "\n", ", // c\n") + gap()
	}
	src = pick("", "a = 1\n", "# top\n") + pick("buckets = {"+body+"}", "buckets = {"+body+"}", "buckets = null", "other = {}") + pick("", "\n", " # end\nlonger_name = 2\n")
	if pick("plain", "fmt") == "fmt" {
		src = string(hclwrite.Format([]byte(src)))
	}
	return name, pick("", "", "\ufeff") + strings.ReplaceAll(src, "\n", pick("\n", "\n", "\r\n"))
}

func anyEntry(t *rapid.T) tfvars.Values {
	values := tfvars.Values{}
	for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"l", "h", "owner", "for", "tags"}), 0, 4).Draw(t, "attributes") {
		values[name] = anyValue(t, 2)
	}
	return values
}

func TestAddingAndThenRemovingRestoresTheBytes(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		name, src := handKept(t)
		key := cty.NormalizeString("n" + awkwardText(t))
		added := put(t, name, src, key, anyEntry(t))
		isHCL := !strings.HasSuffix(name, ".json")
		if isHCL && passesFmt(src) && !passesFmt(added) {
			t.Fatalf("fmt would change:\n%s", added)
		}
		want := src
		if isHCL && passesFmt(added) && !passesFmt(src) { // The entry split the lines that were not aligned, so from now on the file has to pass.
			text := strings.TrimPrefix(src, "\ufeff")
			want = strings.TrimSuffix(src, text) + string(hclwrite.Format([]byte(text)))
		}
		if got := remove(t, name, added, key, mustRead(t, name, src).Vacancy); got != want {
			t.Fatalf("%q became\n%q and then\n%q", src, added, got)
		}
	})
}

func TestAChangedEntryReadsBackAndItsNeighboursStay(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		name, src := handKept(t)
		before := mustRead(t, name, src)
		key := rapid.SampledFrom(append(before.Keys, "new")).Draw(t, "key")
		for range 3 {
			values := anyEntry(t)
			src = put(t, name, src, key, values)
			after := mustRead(t, name, src)
			if got, err := after.Entry(key); err != nil || !tfvars.Equal(got, values) || !tfvars.Equal(after.Without(key), before.Without(key)) {
				t.Fatalf("%s does not read back (%v) from:\n%s", values.Text(), err, src)
			}
			if again := put(t, name, src, key, values); again != src {
				t.Fatalf("the same values changed\n%s\ninto\n%s", src, again)
			}
		}
		if after := mustRead(t, name, remove(t, name, src, key, "")); after.Line(key) != 0 || !tfvars.Equal(after.Without(key), before.Without(key)) {
			t.Fatalf("removing %q went wrong in:\n%s", key, src)
		}
	})
}

// A platform repo is trusted not to hold a number that takes minutes to write out.
var hugeNumber = regexp.MustCompile(`[eE][+-]?[0-9]{3}`)

func FuzzEditor(f *testing.F) {
	for _, name := range editable {
		f.Add(sample(f, name), strings.HasSuffix(name, ".json"), "new", `owner = "ml"`)
		f.Add(sample(f, name), strings.HasSuffix(name, ".json"), "patches", "readers = [\"a\", { b = null }]")
	}
	f.Add("buckets = {}\n", false, "new", "\xce\xcbowner = 1")
	f.Fuzz(func(t *testing.T, src string, isJSON bool, key, entry string) {
		if hugeNumber.MatchString(src+entry) || !utf8.ValidString(key) || key != cty.NormalizeString(key) {
			return
		}
		name := map[bool]string{true: "a.tfvars.json", false: "a.tfvars"}[isJSON]
		values, unreadable := tfvars.Parse("", []byte(entry))
		before, err := buckets(name, src)
		var added string
		if err == nil && unreadable == nil {
			added, err = before.Put(key, values)
		}
		if _, refused := errors.AsType[*tfvars.Refusal](err); refused || err == nil && unreadable != nil {
			return
		}
		after := mustRead(t, name, added)
		if got, err := after.Entry(key); err != nil || !tfvars.Equal(got, values) || !tfvars.Equal(after.Without(key), before.Without(key)) {
			t.Fatalf("%s does not read back (%v) from:\n%s", entry, err, added)
		}
		if removed, err := after.Remove(key, before.Vacancy); err == nil && !tfvars.Equal(mustRead(t, name, removed).Without(key), before.Without(key)) {
			t.Fatalf("removing %q gave:\n%s", key, removed)
		}
	})
}
