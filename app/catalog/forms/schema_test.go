package forms_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

const schemaModule = `
variable "size" {
  description = "How large it is."
  type        = number
  nullable    = false
}
variable "days" {
  type    = number
  default = null
}
variable "tier" {
  type    = string
  default = "cold"
  validation {
    condition     = var.tier == null || contains(["hot", "cold"], var.tier)
    error_message = "No such tier."
  }
}
variable "zone" {
  type    = string
  default = ""
  validation {
    condition     = var.zone == "" || contains(["a", "b"], var.zone)
    error_message = "No such zone."
  }
}
variable "replicas" {
  type    = number
  default = "1"
}
variable "speed" {
  type    = number
  default = 1
}
variable "public" {
  type    = bool
  default = false
}
variable "ports" {
  type    = set(number)
  default = [22]
}
variable "labels" {
  type    = map(string)
  default = { team = "x" }
}
variable "rules" {
  type    = list(object({ action = string, after = optional(number, 30), mode = optional(string, "") }))
  default = []
  validation {
    condition     = alltrue([for r in var.rules : contains(["keep", "drop"], r.action)])
    error_message = "No such action."
  }
  validation {
    condition     = alltrue([for r in var.rules : contains(["x", "y"], r.mode) if r.mode != ""])
    error_message = "No such mode."
  }
}
variable "pair" {
  type    = tuple([string, object({ a = number })])
  default = null
}
variable "anything" { default = null }
variable "password" {
  type      = string
  sensitive = true
  default   = "hunter2"
}`

const schemaHints = `
field "size" {
  label = "Disk size"
  unit  = "GiB"
  fixed = true
  limit "dev" {
    min = 1
    max = 100
  }
}
field "days" {
  limit "dev" { max = 90 }
}
field "replicas" {
  choice "1" {}
  choice "3" {}
}
field "speed" {
  when = var.tier == "hot"
  choice "1" {}
  choice "2" {}
  limit "dev" { max = 2 }
}
field "public" {
  limit "dev" { allowed = ["false"] }
}
field "ports" {
  limit "dev" { max = 2.5 }
}
field "labels" {
  limit "dev" { max = 1 }
}
field "rules.after" { label = "Days to wait" }`

// compiled hands a form's schema to a validator, which first checks it against the meta-schema of its dialect.
func compiled(t *testing.T, form *catalog.Form) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("values.json", asInstance(t, form.Schema())); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("values.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func asInstance(t interface{ Fatal(...any) }, v any) any {
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return instance
}

func TestASchemaHasEachFieldsTypeWordsDefaultAndLimits(t *testing.T) {
	schema := catalogtest.FormOfModule(t, schemaModule, schemaHints).Schema()
	for field, want := range map[string]string{
		"size": `{"title":"Disk size","description":"How large it is. In dev: at least 1 and at most 100 GiB. Unit: GiB. ` +
			`It cannot be changed once the resource exists.","type":"number","minimum":1,"maximum":100}`,
		"tier":     `"type":["string","null"],"default":"cold","enum":["hot","cold",null]}`,
		"zone":     `"default":"","enum":["a","b","",null]}`,
		"replicas": `"default":1,"enum":[1,3,null]}`,
		"speed":    `"default":1,"examples":[1,2]}`,
		"public":   `"type":["boolean","null"],"default":false,"enum":[false,null]}`,
		"ports":    `"default":[22],"items":{"type":["number","null"]},"maxItems":2}`,
		"labels":   `"default":{"team":"x"},"additionalProperties":{"type":["string","null"]},"maxProperties":1}`,
		"rules":    `"enum":["keep","drop",null]},"after":{"title":"Days to wait","type":["number","null"],"default":30}`,
		"anything": `{"title":"Anything","default":null}`,
	} {
		if got, err := json.Marshal(schema.Properties[field]); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s is %s (%v), want %s", field, got, err, want)
		}
	}
	if want := []string{"size", "days"}; !slices.Equal(schema.Required, want) {
		t.Errorf("the required fields are %v, want %v, since the default of days is past its limit", schema.Required, want)
	}
	if schema.Properties["password"] != nil {
		t.Error("the schema describes a secret")
	}
}

// schemaSamples are values for each field of schemaModule, in its own type and spelling. Those after "!" break the schema.
var schemaSamples = map[string][]string{
	"size":     {`1`, `100`, `2.5`, "!", `0`, `101`, `null`, `[1]`},
	"days":     {`90`, `-1`, "!", `91`},
	"tier":     {`"hot"`, `"cold"`, `null`, "!", `"warm"`, `""`},
	"zone":     {`"a"`, `""`, "!", `"c"`},
	"replicas": {`3`, `null`, "!", `2`},
	"speed":    {`1`, `7`, `null`},
	"public":   {`false`, "!", `true`},
	"ports":    {`[]`, `[1, 2]`, `[null]`, `null`, "!", `[1, 2, 3]`, `{}`},
	"labels":   {`{}`, `{"a": null}`, `null`, "!", `{"a": "1", "b": "2"}`, `{"a": []}`},
	"rules": {
		`[]`, `[{"action": "keep"}]`, `[{"action": "drop", "after": null, "mode": ""}, {"action": "keep", "mode": "x"}]`, "!",
		`[{}]`, `[{"action": "burn"}]`, `[{"action": ""}]`, `[{"action": "keep", "mode": "z"}]`, `[{"action": "keep", "aftr": 1}]`,
	},
	"pair":     {`null`, `["a", {"a": 1}]`, `[null, {"a": null}]`, "!", `["a"]`, `["a", {}]`},
	"anything": {`1`, `{"a": [true]}`, `null`},
	"password": {"!", `"x"`},
}

func TestASchemaAndTheFormAgreeOnEachSample(t *testing.T) {
	form := catalogtest.FormOfModule(t, schemaModule, schemaHints)
	schema := compiled(t, form)
	for field, samples := range schemaSamples {
		good := true
		for _, sample := range samples {
			if sample == "!" {
				good = false
				continue
			}
			values := forms.JSON{"size": json.RawMessage(`1`), "days": json.RawMessage(`1`)}
			values[field] = json.RawMessage(sample)
			problems, err := form.Check(nil, values).Problems, schema.Validate(asInstance(t, values))
			if good != (problems == nil) || good != (err == nil) {
				t.Errorf("%s = %s: the form says %v, and the schema %v", field, sample, problems, err)
			}
		}
	}
}

func TestASchemaNeverRefusesWhatTheFormAccepts(t *testing.T) {
	form := catalogtest.FormOfModule(t, schemaModule, schemaHints)
	schema := compiled(t, form)
	var tried, accepted int
	proptest.Check(t, func(t *rapid.T) {
		tried++
		values := forms.JSON{"size": json.RawMessage(`1`), "days": json.RawMessage(`1`)}
		for _, field := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(schemaSamples))), 1, 4).Draw(t, "fields") {
			values[field] = json.RawMessage(rapid.SampledFrom(schemaSamples[field]).Draw(t, field))
			if string(values[field]) == "!" {
				delete(values, field)
			}
		}
		if form.Check(nil, values).Problems != nil {
			return
		}
		accepted++
		if err := schema.Validate(asInstance(t, values)); err != nil {
			t.Fatal(err)
		}
	})
	if accepted < tried/5 {
		t.Errorf("the form accepted only %d of %d cases", accepted, tried)
	}
}

func TestTheSchemasOfTheBuiltInKindsAndOfSharedMapsAcceptTheirDefaultsAndPresets(t *testing.T) {
	all := []*catalog.Form{catalogtest.FormOfModule(t, nestedModule, "")}
	for _, resource := range []string{"dev/alpha/bucket/a", "prod/alpha/bucket/a", "dev/alpha/quota/a", "dev/alpha/dns/a", "dev/alpha/other/a"} {
		all = append(all, catalogtest.FormOf(t, catalogtest.Repo(t), resource))
	}
	all = append(all, catalogtest.FormOf(t, catalogtest.Existing(t), "dev/alpha/store/a"))
	for _, form := range all {
		schema := compiled(t, form)
		answers := []forms.Answers{forms.JSON{}}
		for _, preset := range form.Presets() {
			answers = append(answers, forms.Preset{Name: preset.Name, Answers: forms.JSON{}})
		}
		for _, answer := range answers {
			verdict := form.Check(nil, answer)
			values, err := form.Effective(verdict.Values).JSON()
			if err != nil {
				t.Fatal(err)
			}
			for name, value := range values {
				if err := schema.Properties[name].Validate(asInstance(t, value)); err != nil && verdict.Problems == nil {
					t.Errorf("%s refuses %s = %s: %v", form.Resource, name, value, err)
				}
			}
		}
	}
}

func TestASchemaIsReadBackAsItWasWritten(t *testing.T) {
	written, err := json.Marshal(catalogtest.FormOfModule(t, schemaModule, schemaHints).Schema())
	if err != nil {
		t.Fatal(err)
	}
	var read forms.Schema
	if err := json.Unmarshal(written, &read); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(read); !bytes.Equal(again, written) {
		t.Errorf("got %s, want %s", again, written)
	}
}
