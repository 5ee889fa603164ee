package forms_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

const nestedModule = `
variable "net" {
  type = object({
    cidr    = string
    public  = optional(bool, true)
    logging = optional(object({ level = optional(string, "info"), days = optional(number) }))
    subnets = optional(map(object({ zone = string, ports = optional(set(number), [22]) })), {})
  })
  default = null
  validation {
    condition     = var.net == null || alltrue([for s in var.net.subnets : contains(["a", "b"], s.zone)])
    error_message = "There are two zones."
  }
}
variable "words" {
  type    = list(string)
  default = null
}
variable "labels" {
  type    = map(string)
  default = { team = "x" }
}
variable "title" {
  type    = string
  default = null
}
variable "count_of" {
  type    = number
  default = 3
}
variable "on" {
  type    = bool
  default = true
}
variable "anything" { default = null }
variable "pair" {
  type    = tuple([string, object({ a = number })])
  default = null
}
variable "grid" {
  type    = list(list(number))
  default = []
}`

func TestControlsBecomeTheValueThatTheyShow(t *testing.T) {
	form := catalogtest.FormOfModule(t, nestedModule, "")
	for _, tt := range []struct{ base, typed, want string }{
		{"", "net.#=set net.cidr=+10/8+", `net = { cidr = "10/8" }`},
		{"", "net.#=set", "net.cidr: Fill this in."},
		{"", "net.cidr=x net.logging.#=set", `net = { cidr = "x" logging = {} }`},
		{"", "net.cidr=x net.subnets.#=n0 net.subnets.n0.#key=for net.subnets.n0.zone=A net.subnets.n0.ports=22", `net = { cidr = "x" subnets = { "for" = { zone = "a" } } }`},
		{"", "net.cidr=x net.subnets.#=n0 net.subnets.n0.#key=k net.subnets.n0.zone=c", "net: There are two zones."},
		{"", "net.cidr=x net.loging.level=debug", "net.loging.level: There is no such field. Check its spelling."},
		{"", "net.cidr=x net.logging.days=1,5", `net.logging.days: The comma in "1,5" could mark thousands or decimals. Write the number without it, with a point for decimals.`},
		{"", "labels.#=0+n1 labels.n1.#key=team labels.n1=y", `labels.n1.#key: Another row has the key "team".`},
		{"", "labels.#=0+n1 labels.n1.#key=cost labels.n1.#blank=empty", `labels = { cost = "" team = "x" }`},
		{"", "labels.#=0+0", "Sutler cannot read the rows of labels.#. Open the form again."},
		{"", "pair=[1,{b=2}]", `pair: At [1]: there is no attribute "b"; check its spelling.`},
		{"", "grid.#=n0+n1 grid.n0=1,+2 grid.n1=3", "grid = [[1, 2], [3]]"},
		{"", `words=a,+"b,+c"%0Ad%0A{"e":1,"f":2}`, `words = ["a", "b, c", "d", "{\"e\":1,\"f\":2}"]`},

		// Left out, blank, null, zero and false are five things.
		{"", "title= words= count_of= on=true labels.#=0", ""},
		{"", "title.#blank=empty words.#blank=empty labels.#=", `labels = {} title = "" words = []`},
		{"", "count_of= count_of.#blank=null labels.#= labels.#blank=null", "count_of = null labels = null"},
		{"", "count_of=0 on=false", "count_of = 0 on = false"},
		{`title = ""`, "title.#blank=default", ""},
		{`labels = {}`, "labels.#blank=default", ""},

		// What is not touched stays as it was written.
		{`net = { cidr = 8, logging = { days = "30" } }`, "net.public=false", `net = { cidr = 8 logging = { days = "30" } public = false }`},
		{`net = { cidr = "x", logging = {} }`, "net.logging.#=", `net = { cidr = "x" }`},
		{`grid = [[1], ["2"], [3]]`, "grid.#=1+2", `grid = [["2"], [3]]`},
	} {
		var base tfvars.Values
		if tt.base != "" {
			base = catalogtest.Parsed(t, tt.base)
		}
		if got := catalogtest.Outcome(form.Check(base, catalogtest.Posted(tt.typed))); got != tt.want {
			t.Errorf("%s over %q gives\n%s, want\n%s", tt.typed, tt.base, got, tt.want)
		}
	}
}

func TestAListOrAUnitIsReadAsMeantOrNotAtAll(t *testing.T) {
	form := catalogtest.FormOfModule(t, `
variable "n" { type = list(number) }
variable "s" { type = list(string) }
variable "any" {}
variable "ms" { type = number }
variable "mbps" { type = number }
variable "gb" { type = number }`, "field \"ms\" { unit = \"ms\" }\nfield \"mbps\" { unit = \"Mbps\" }\nfield \"gb\" { unit = \"GB\" }")
	const twoWays, otherUnit = "could separate two numbers", "does not count in"
	for _, tt := range [][3]string{
		{"n", "80, 443", "[80, 443]"}, {"n", "22,80,8080", "[22, 80, 8080]"}, {"n", "[80,443]", "[80, 443]"}, {"n", "80\t443", "[80, 443]"},
		{"n", "80 443", twoWays}, {"n", "22, 80 443", twoWays}, {"n", "1,000, 2,000", twoWays}, {"n", "1,500,", twoWays}, {"n", "[1,000]", twoWays},
		{"n", "1,000,2,000", twoWays}, {"n", "1,5, 2,5", twoWays},
		{"s", "['a', 'b, c']", `["a", "b, c"]`}, {"s", "“a”, ‘b’", `["a", "b"]`}, {"s", "it's\tx", `["it's", "x"]`}, {"s", "[\n\"a\"\n\"b\"\n]", `["a", "b"]`},
		{"s", "[10.0.0.1, 10.0.0.2]", `["10.0.0.1", "10.0.0.2"]`}, {"s", "[007, 1.10]", `["007", "1.10"]`}, {"s", "[1.10, 2]", `["1.10", "2"]`},
		{"s", "[::1]:80, [::2]:80", `["[::1]:80", "[::2]:80"]`}, {"s", "[a-z]", "a list of one item"}, {"s", `"[a-z]"`, `["[a-z]"]`},
		{"any", "[1,000]", "cannot start with 0"}, {"any", "{ a = 007 }", "cannot start with 0"}, {"any", `[0, 0.5, "007"]`, `[0, 0.5, "007"]`},
		{"ms", "5 MS", "5"}, {"ms", "5 m", otherUnit}, {"mbps", "5mbps", "5"}, {"mbps", "5 MBps", otherUnit}, {"gb", "5 gb", "5"}, {"gb", "5 Gb", otherUnit},
	} {
		verdict := form.Check(catalogtest.Parsed(t, "n = []\ns = []\nany = 1\nms = 1\nmbps = 1\ngb = 1"), forms.Typed{tt[0]: tt[1]})
		if got := tfvars.Literal(verdict.Values[tt[0]]); len(verdict.Problems) == 0 && got != tt[2] || len(verdict.Problems) > 0 && !strings.Contains(verdict.Problems[0].Message, tt[2]) {
			t.Errorf("%q gives %s %v, want %s", tt[1], got, verdict.Problems, tt[2])
		}
	}
}

// valueOf draws a value that a person could have written for a field.
func valueOf(t *rapid.T, f forms.Field, mayBeNull bool) cty.Value {
	if mayBeNull && rapid.IntRange(0, 7).Draw(t, "null") == 7 {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	text := func() string {
		return rapid.SampledFrom(append(proptest.Awkward, "a, b", "[a]", `"q"`, "'q'", "“q”", "a\tb")).Draw(t, "text")
	}
	attrs, items := map[string]cty.Value{}, []cty.Value{}
	switch {
	case f.Element != nil:
		for range rapid.IntRange(0, 3).Draw(t, "rows") {
			element := valueOf(t, *f.Element, mayBeNull)
			attrs[cty.NormalizeString(text())], items = element, append(items, element)
		}
		if !f.Keyed() {
			return cty.TupleVal(items)
		}
	case f.Fields != nil:
		for _, part := range f.Fields {
			if part.Required || rapid.Bool().Draw(t, "set") {
				attrs[part.Name] = valueOf(t, part, mayBeNull)
			}
		}
	case f.Type() == "bool":
		return cty.BoolVal(rapid.Bool().Draw(t, "bool"))
	case f.Type() == "number":
		return cty.MustParseNumberVal(rapid.SampledFrom([]string{"0", "1000", "-2.5", "9007199254740993", "0.1000000000000000000000001"}).Draw(t, "number"))
	case f.Control == forms.ChoiceControl:
		return cty.StringVal(rapid.SampledFrom(f.Choices).Draw(t, "choice").Value)
	case f.Name == "pair":
		return cty.TupleVal([]cty.Value{cty.StringVal(text()), cty.ObjectVal(map[string]cty.Value{"a": cty.Zero})})
	default:
		return cty.StringVal(text())
	}
	return cty.ObjectVal(attrs)
}

func TestSavingAnUntouchedFormMakesNoDiff(t *testing.T) {
	form := catalogtest.FormOfModule(t, nestedModule, "")
	proptest.Check(t, func(t *rapid.T) {
		base := tfvars.Values{}
		for _, field := range form.Fields {
			if rapid.Bool().Draw(t, "set") {
				base[field.Name] = valueOf(t, field, true)
			}
		}
		typed := forms.Sent(form.Inputs(base, nil)...)
		for key, text := range typed {
			typed[key] = strings.ReplaceAll(text, "\n", "\r\n")
		}
		verdict := form.Check(base, typed)
		for _, p := range verdict.Problems {
			if p.Message != "There are two zones." {
				t.Fatalf("%v for\n%s", p, base.Text())
			}
		}
		if !tfvars.Equal(verdict.Values, base) {
			t.Fatalf("%s\nwas saved as\n%s", base.Text(), verdict.Values.Text())
		}
	})
}

func TestAListReadsBackAsItIsShown(t *testing.T) {
	form := catalogtest.FormOfModule(t, nestedModule, "")
	words := form.Fields[1]
	proptest.Check(t, func(t *rapid.T) {
		list := tfvars.Values{"words": valueOf(t, words, false)}
		if got := form.Check(nil, forms.Typed{"words": words.Text(list), "words.#blank": "empty"}); !tfvars.Equal(got.Values, list) {
			t.Fatalf("%s\nis shown as\n%s\nand read as\n%s", list.Text(), words.Text(list), catalogtest.Outcome(got))
		}
	})
}

func TestARuleGivesAMenuOnlyWhereNothingElseWouldPass(t *testing.T) {
	for condition, want := range map[string]string{
		`contains(["a", "b"], var.x)`:                                          "x:[a b]",
		`(var.x == null || contains(local.known, var.x)) && length(var.y) < 9`: "x:[k l]",
		`var.x == null ? true : contains(["a", "", null], var.x)`:              "x:[a]",
		`alltrue([for v in var.y : contains([1, 2], v.n) if v.n != null])`:     "n:[1 2]",
		`contains(["a"], var.x) || length(var.y) > 0`:                          "",
		`!contains(["a"], var.x)`:                                              "",
		`var.y == null || contains(["a"], var.x)`:                              "",
		`anytrue([for v in var.y : contains([1], v.n)])`:                       "",
		`alltrue([for v in var.y : contains([1], v.n) if v.n > 5])`:            "",
		`contains(var.z, var.x)`:                                               "",
	} {
		form := catalogtest.FormOfModule(t, fmt.Sprintf(`
variable "x" {
  type = string
  validation {
    condition     = %s
    error_message = "No."
  }
}
variable "y" { type = list(object({ n = number })) }
variable "z" { default = ["z"] }
locals { known = ["k", "l"] }`, condition), "")
		got := ""
		for _, field := range []forms.Field{form.Fields[0], form.Fields[1].Element.Fields[0]} {
			var values []string
			for _, choice := range field.Choices {
				values = append(values, choice.Value)
			}
			if field.Control == forms.ChoiceControl {
				got += fmt.Sprint(field.Name, ":", values)
			}
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", condition, got, want)
		}
	}
}

func TestObjectsNestFiveDeepAndThenBecomeALiteral(t *testing.T) {
	field := catalogtest.FormOfModule(t, `variable "a" { type = `+strings.Repeat("object({ a = ", 7)+"string"+strings.Repeat(" })", 7)+" }", "").Fields[0]
	var controls []string
	for ; field.Control == forms.GroupControl; field = field.Fields[0] {
		controls = append(controls, string(field.Control))
	}
	if len(controls) != 5 || field.Control != forms.LiteralControl {
		t.Errorf("%v, then %s", controls, field.Control)
	}
}

const hinted = `
field "count_of" {
  when = var.on
  limit "dev" {
    min = 1
    max = 4
  }
  limit "prod" { max = 1 }
}
field "title" {
  when = var.count_of > 3
  limit "dev" { allowed = ["Big"] }
}
field "labels" {
  limit "dev" {
    condition     = !contains(keys(var.labels), "owner")
    error_message = "Not in ${var.environment}."
  }
}
field "grid" { fixed = true }
field "net.logging.level" {
  choice "info" {}
  choice "debug" {}
}
preset "Two GPUs" { values = { count_of = 2, words = ["gpu"] } }`

func TestFormHCLAddsConditionsLimitsPresetsAndFixedFields(t *testing.T) {
	form := catalogtest.FormOfModule(t, nestedModule, hinted)
	for _, tt := range []struct {
		base    string
		answers forms.Answers
		want    string
	}{
		{"", catalogtest.Posted("on=false count_of=many"), "on = false"},
		{"", forms.JSON{"on": []byte("false"), "count_of": []byte("4"), "title": []byte(`"Big"`)}, "on = false"},
		{"count_of = 2", catalogtest.Posted("on=false"), "on = false"},
		{"count_of = 2\non = false", catalogtest.Posted("count_of=1"), "count_of = 2 on = false"},
		{"", catalogtest.Posted("count_of=4 title=big"), `count_of = 4 title = "Big"`},
		{"", catalogtest.Posted("count_of=4"), "title: In dev, choose one of: Big."},
		{"", catalogtest.Posted("count_of=0"), "count_of: In dev this has to be at least 1 and at most 4."},
		{"", forms.JSON{"count_of": []byte("null")}, "count_of: In dev this has to be at least 1 and at most 4. title: In dev, choose one of: Big."},
		{"count_of = 0", catalogtest.Posted("words=a"), `count_of = 0 words = ["a"]`},
		{"count_of = 0\non = false", catalogtest.Posted("on=true"), "count_of: In dev this has to be at least 1 and at most 4."},
		{"", catalogtest.Posted("labels.0.#key=owner"), "labels: Not in dev."},
		{"", catalogtest.Posted("net.cidr=x net.logging.level=trace"), "net: At logging: at level: choose one of: info, debug."},
		{"", catalogtest.Posted("grid=[[1]]"), "grid = [[1]]"},
		{"grid = [[1]]", catalogtest.Posted("grid.0=2"), "grid: This cannot be changed once the resource exists. Request a new resource instead."},
		{"on = true", forms.JSON{"grid": []byte("[]")}, "grid = [] on = true"},
		{"", forms.Preset{Name: " two  gpus", Answers: catalogtest.Posted("words=tpu")}, `count_of = 2 words = ["tpu"]`},
		{"", forms.Preset{Name: "Two GPUs", Answers: catalogtest.Posted("count_of=3")}, `count_of = 3 words = ["gpu"]`},
		{"on = true", forms.Preset{Name: "Two GPUs", Answers: catalogtest.Posted("count_of=3")}, `count_of = 3 on = true words = ["gpu"]`},
		{"", forms.Preset{Name: "huge", Answers: catalogtest.Posted("")}, `preset: There is no such preset. This type of resource has ["Two GPUs"].`},
	} {
		var base tfvars.Values
		if form.Existing = tt.base != ""; form.Existing {
			base = catalogtest.Parsed(t, tt.base)
		}
		if got := catalogtest.Outcome(form.Check(base, tt.answers)); got != tt.want {
			t.Errorf("%v over %q gives\n%s, want\n%s", tt.answers, tt.base, got, tt.want)
		}
	}
}

func FuzzFormDecoder(f *testing.F) {
	form := catalogtest.FormOfModule(f, nestedModule, hinted)
	base := catalogtest.Parsed(f, `net = { cidr = "x", subnets = { a = { zone = "a" } } }`+"\ngrid = [[1]]")
	for _, seed := range []string{"net.subnets.#=0+n1 net.subnets.n1.#key=b net.subnets.n1.zone=B", "words=a,%22b%22 labels.#= labels.#blank=null", "anything={a=[1,null]} pair=[1,{a=2}]"} {
		f.Add(seed, "add:net.subnets")
		f.Add(seed, "preset:Two GPUs")
	}
	f.Fuzz(func(t *testing.T, answers, move string) {
		typed := catalogtest.Posted(answers)
		verdict := form.Check(base, typed)
		if typed.Check() != nil || len(verdict.Problems) > 0 {
			return
		}
		file, err := form.Render(request.Content{}, verdict.Values)
		if err != nil || !tfvars.Equal(catalogtest.Parsed(t, file.Text), verdict.Values) {
			t.Fatalf("%v does not read back (%v) from:\n%s", verdict.Values, err, file.Text)
		}
		if again, _ := form.ApplyMove(base, maps.Clone(typed), ""); catalogtest.Outcome(form.Check(base, again)) != catalogtest.Outcome(verdict) {
			t.Fatalf("the page that %v gives would send %v", typed, again)
		}
		moved, _ := form.ApplyMove(base, typed, forms.Move(move))
		form.Check(base, moved)
	})
}
