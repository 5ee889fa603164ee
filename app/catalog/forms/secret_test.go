package forms_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/catalog/internal/catalogtest"
)

const moduleWithSecrets = `
variable "token" {
  type      = string
  default   = "default-token"
  sensitive = true
  validation {
    condition     = !startswith(var.token, "old")
    error_message = "The token ${var.token} has expired."
  }
}
variable "keys" {
  type      = list(string)
  default   = []
  sensitive = true
}
variable "plain" { default = "" }
variable "turn" {
  type    = number
  default = 0
}
output "host" { value = "a" }
output "password" {
  value     = "b"
  sensitive = true
}`

func TestAFormFileThatWouldExposeASecretIsRefused(t *testing.T) {
	for hints, want := range map[string]string{
		`field "plain" { secret = true }`:                              "needs sensitive = true",
		`field "keys" { secret = true }`:                               "needs type = string",
		"field \"token\" {\nsecret = true\nfixed = true\n}":            "cannot have choice",
		"platform = [\"token\"]\nfield \"token\" { secret = true }":    "cannot be listed under platform",
		`secret_outputs = ["pasword"]`:                                 "no such output",
		`secret_outputs = ["host"]`:                                    "needs sensitive = true",
		`rotate_with = "turn"`:                                         "needs secret_outputs",
		"secret_outputs = [\"password\"]\nrotate_with = \"plain\"":     "has to be a number",
		"secret_outputs = [\"password\"]\nrotate_with = \"not_there\"": "no such variable",
	} {
		c, err := catalog.Load(fstest.MapFS{
			"m/main.tf": {Data: []byte(moduleWithSecrets)}, "m/form.hcl": {Data: []byte(hints)},
			"sutler.hcl": {Data: []byte("environment \"dev\" {}\nkind \"m\" { module = \"m\" }")},
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.Kind("m").Fault("dev")); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", hints, got, want)
		}
	}
}

func TestASharedMapHasNoSecrets(t *testing.T) {
	repo := catalogtest.Existing(t, "forms/store.hcl", `secret_outputs = ["stores"]`)
	c, err := catalog.Load(repo)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(c.Kind("store").Fault("dev")); !strings.Contains(got, "a module of its own") {
		t.Errorf("got %s", got)
	}
}

func TestASecretIsReadApartFromTheValues(t *testing.T) {
	form := catalogtest.FormOfModule(t, moduleWithSecrets, "field \"token\" { secret = true }\nsecret_outputs = [\"password\"]\nrotate_with = \"turn\"")
	for _, c := range []struct {
		answers          forms.Answers
		secrets, problem string
	}{
		{forms.Typed{"token": " pasted \r\n"}, `map["token":"pasted"]`, ""},
		{forms.Typed{"token": "two\r\n lines\r\n"}, `map["token":"two\n lines\n"]`, ""},
		{forms.Typed{"token": " "}, `map[]`, ""},
		{forms.Typed{"token": "", "token.#blank": "null"}, `map["token":""]`, ""},
		{forms.JSON{"token": []byte(`" ${as is} "`)}, `map["token":" ${as is} "]`, ""},
		{forms.JSON{"token": []byte(`""`)}, `map[]`, ""},
		{forms.JSON{"token": []byte(`null`)}, `map["token":""]`, ""},
		{forms.JSON{"token": []byte(`"abc"`)}, `map[]`, "at least 4 characters"},
		{forms.JSON{"token": []byte(`"with\u0000zero"`)}, `map[]`, "not text"},
		{forms.Typed{"token": strings.Repeat("x", forms.MaxAnswer+1)}, `map[]`, "too long"},
		{forms.Typed{"token": "old-one"}, `map["token":"old-one"]`, "rules do not accept"},
		{forms.Typed{"keys": "a"}, `map[]`, "the server supplies"},
		{forms.Typed{"turn": "7"}, `map[]`, "asks for a rotation"},
	} {
		verdict := form.Check(nil, c.answers)
		got := catalogtest.Outcome(verdict)
		if fmt.Sprintf("%q", verdict.Secrets) != c.secrets || !strings.Contains(got, c.problem) || (got == "") != (c.problem == "") {
			t.Errorf("%.60q: secrets %q, outcome %q", c.answers, verdict.Secrets, got)
		}
	}
	if _, has := form.Effective(nil)["token"]; has || form.Inputs(nil, forms.Typed{"token": "typed"})[0].Text != "" {
		t.Error("the default or the answer is shown")
	}
}
