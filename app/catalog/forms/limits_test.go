package forms_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/core/request"
)

// cube takes a thousand million turns where n is 1000.
func cube(n string) string {
	return fmt.Sprintf("length([for a in range(%[1]s) : [for b in range(%[1]s) : [for c in range(%[1]s) : a]]]) >= 0", n)
}

func ruled(name, ty, condition string) string {
	return fmt.Sprintf(`variable %q {
  type    = %s
  default = "1"
  validation {
    condition     = %s
    error_message = "No."
  }
}
`, name, ty, condition)
}

var costlyModule = ruled("k", "number", "local.cube") + ruled("floored", "string", "can(floor(tonumber(var.floored)))") +
	ruled("decoded", "string", "can(jsondecode(var.decoded))") + `
locals { cube = ` + cube("var.k") + ` }
variable "told" { default = 1 }
variable "limited" { default = 1 }
variable "tidied" { default = 1 }
variable "anything" { default = null }
variable "names" {
  type    = list(string)
  default = []
}
variable "numbers" {
  type    = set(number)
  default = []
}
variable "grid" {
  type    = list(list(object({ a = optional(string) })))
  default = []
}`

var costlyHints = `
field "tidied" { tidy = ` + catalogtest.Costly("value") + ` ? value : 0 }
field "limited" {
  limit "dev" {
    condition     = ` + catalogtest.Costly("var.limited") + `
    error_message = "No."
  }
}
consequence {
  when = ` + catalogtest.Costly("var.told") + `
  text = "It is told."
}`

func listOf(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestAValuePastALimitIsRefusedAtItsFieldAlone(t *testing.T) {
	form, deep := catalogtest.FormOfModule(t, costlyModule, costlyHints), strings.Repeat("[", 30_000)+strings.Repeat("]", 30_000)
	for _, tt := range []struct {
		answers forms.Answers
		want    string
	}{
		{forms.Typed{"names": deep}, "32 levels deep"},
		{forms.Typed{"anything": deep}, "32 levels deep"},
		{forms.JSON{"anything": json.RawMessage(deep)}, "32 levels deep"},
		{forms.Typed{"anything": strings.Repeat("-", 60_000) + "1"}, "too many operators"},
		{forms.Typed{"anything": strings.Repeat("[", 30) + listOf(10_000, "%d") + strings.Repeat("]", 30)}, "All values together"},
		{forms.Typed{"names": strings.Repeat("$", 60_000)}, "too many $"},
		{forms.JSON{"k": json.RawMessage("1e999999")}, "too many digits"},
		{forms.Typed{"k": "1000"}, "m/main.tf:5: this takes too much work"},
		{forms.Typed{"told": "1000"}, "too much work"},
		{forms.Typed{"limited": "1000"}, "too much work"},
		{forms.Typed{"tidied": "1000"}, "too much work"},
		{forms.Typed{"floored": "1e600000000"}, "a number is too"},
		{forms.Typed{"decoded": "1e-999999"}, "a number is too"},
		{forms.Typed{"numbers": listOf(3000, "1.000000000001%04d")}, "too much work"},
	} {
		field := tt.answers.Names()[0]
		t.Run(field, func(t *testing.T) {
			problems := form.Check(nil, tt.answers).Problems
			if len(problems) != 1 || problems[0].Field != field || !strings.Contains(problems[0].Message, tt.want) {
				t.Errorf("got %.300v, want %q", problems, tt.want)
			}
		})
	}
}

func TestValuesWithinTheLimitsPass(t *testing.T) {
	answers := forms.Typed{"k": "30", "told": "30", "names": listOf(8000, `"h%d"`), "numbers": listOf(4000, "%d")}
	verdict := catalogtest.FormOfModule(t, costlyModule, costlyHints).Check(nil, answers)
	if len(verdict.Problems)+len(verdict.Deferred) > 0 || len(verdict.Consequences) != 1 || verdict.Values["names"].LengthInt() != 8000 {
		t.Errorf("got the problems %v, and the consequences %v", verdict.Problems, verdict.Consequences)
	}
}

func TestAStoredValuePastALimitCanBeShownAndReplaced(t *testing.T) {
	form, stored := catalogtest.FormOfModule(t, costlyModule, costlyHints), catalogtest.Parsed(t, "told = 1000\nanything = \""+strings.Repeat("$", 6000)+`"`)
	form.Existing = true
	if got := form.Consequences(stored); len(got) != 1 || !got[0].Warning || !strings.Contains(got[0].Text, "cannot work out") {
		t.Errorf("the consequences are %v", got)
	}
	typed := forms.Sent(form.Inputs(stored, forms.Typed{"told": "2"})...)
	if problems := form.Check(stored, typed).Problems; len(problems) > 0 {
		t.Errorf("got %v", problems)
	}
}

func TestACheckWhoseCallerHasLeftPassesNothing(t *testing.T) {
	form, left := catalogtest.FormOfModule(t, costlyModule, costlyHints), make(chan struct{})
	close(left)
	form.Cancel = left
	if got := catalogtest.Outcome(form.Check(nil, catalogtest.Posted("k=2"))); !strings.Contains(got, "the caller has left") {
		t.Errorf("got %s", got)
	}
}

func TestAFormWithEndlessRowsOrNamesGetsAShortAnswer(t *testing.T) {
	form := catalogtest.FormOfModule(t, costlyModule, costlyHints)
	ids := strings.NewReplacer("[", "", "]", "", ",", " ").Replace(listOf(100, "%d"))
	rows, strangers := forms.Typed{"grid.#": ids}, forms.JSON{}
	for i := range 100 {
		rows[fmt.Sprintf("grid.%d.#", i)] = ids
	}
	for i := range 50_000 {
		strangers[fmt.Sprint("x", i)] = json.RawMessage("1")
	}
	if err := rows.Check(); err == nil {
		t.Error("10,000 rows are taken")
	}
	if n := len(form.Check(nil, strangers).Problems); n == 0 || n > 100 {
		t.Errorf("unknown names give %d problems", n)
	}
	stored := catalogtest.Parsed(t, "grid = ["+strings.Repeat("["+strings.Repeat("{},", 100)+"],", 100)+"]")
	if err := forms.Sent(form.Inputs(stored, nil)...).Check(); err != nil {
		t.Errorf("the form of a stored value cannot be sent: %v", err)
	}
}

// FuzzAnswer holds that an answer is refused, or can be written and read back. It repeats a part, to reach the limits.
func FuzzAnswer(f *testing.F) {
	f.Add("", "[", "1", "]", uint16(40))
	f.Add("[", `"a",`, "1e-100]", "", uint16(500))
	f.Add("", `{"a":`, `"${\u0000"`, "}", uint16(3))
	f.Add("1e", "9", "", "", uint16(9))
	form := catalogtest.FormOfModule(f, costlyModule, costlyHints)
	f.Fuzz(func(t *testing.T, start, open, inner, end string, times uint16) {
		if (len(open)+len(end))*int(times) > forms.MaxAnswer {
			t.Skip()
		}
		text := start + strings.Repeat(open, int(times)) + inner + strings.Repeat(end, int(times))
		for _, field := range []string{"floored", "decoded", "anything", "names", "numbers", "grid"} {
			for _, answers := range []forms.Answers{forms.Typed{field: text}, forms.JSON{field: json.RawMessage(text)}} {
				verdict := form.Check(nil, answers)
				if _, err := form.Render(request.Content{}, verdict.Values); err != nil {
					t.Fatalf("%s, with the problems %v: %v", field, verdict.Problems, err)
				}
			}
		}
	})
}

// BenchmarkLongValue checks and renders a value of each shape, at a length and at ten times that.
func BenchmarkLongValue(b *testing.B) {
	for _, tt := range []struct {
		name, ty, item string
		length         int
	}{
		{"strings", "list(string)", `"h%d"`, 800},
		{"set", "set(string)", `"h%d"`, 800},
		{"any", "list(any)", `"h%d"`, 800},
		{"fractions", "list(number)", `%d.5`, 800},
		{"objects", "list(object({ a = number, b = optional(string) }))", `{"a":%d}`, 500},
	} {
		module := ruled("list", tt.ty, "alltrue([for item in var.list : item != null])")
		form := catalogtest.FormOfModule(b, strings.Replace(module, `"1"`, "[]", 1), "")
		for _, n := range []int{tt.length, 10 * tt.length} {
			answers := forms.JSON{"list": json.RawMessage(listOf(n, tt.item))}
			b.Run(fmt.Sprint(tt.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					verdict := form.Check(nil, answers)
					if _, err := form.Render(request.Content{}, verdict.Values); err != nil || len(verdict.Problems) > 0 {
						b.Fatal(err, verdict.Problems)
					}
				}
			})
		}
	}
}
