package ownroot_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// sizedForm has a size that is 1 unless it is set, and at most 10. varFiles are in the module's folder.
func sizedForm(t *testing.T, varFiles map[string]string) *catalog.Form {
	t.Helper()
	files := fstest.MapFS{
		"sutler.hcl": {Data: []byte("environment \"dev\" {}\nkind \"thing\" { module = \"m\" }")},
		"m/main.tf":  {Data: []byte("variable \"size\" {\ntype = number\ndefault = 1\nnullable = false\n}")},
		"m/form.hcl": {Data: []byte("field \"size\" {\nlimit \"dev\" { max = 10 }\n}")},
	}
	for name, text := range varFiles {
		files["m/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	c, err := catalog.Load(files)
	if err != nil {
		t.Fatal(err)
	}
	form, err := c.Kind("thing").Form(files, request.ResourceID{Environment: "dev", Team: "alpha", Kind: "thing", Name: "one"}, request.Slot{})
	if err != nil {
		t.Fatal(err)
	}
	return form
}

func TestAModulesOwnVarFilesAreWhatTheFormShowsAndLimits(t *testing.T) {
	for name, tt := range map[string]struct {
		files                  map[string]string
		answer, shown, problem string
	}{
		"past the limit":        {files: map[string]string{"terraform.tfvars": "size = 50"}, shown: "50", problem: "at most 10"},
		"answered":              {files: map[string]string{"terraform.tfvars": "size = 50"}, answer: "1", shown: "1"},
		"JSON after HCL":        {files: map[string]string{"terraform.tfvars": "size = 2", "terraform.tfvars.json": `{"size": 3}`}, shown: "3"},
		"automatic files last":  {files: map[string]string{"terraform.tfvars": "size = 2", "a.auto.tfvars": "size = 4"}, shown: "4"},
		"in the order of bytes": {files: map[string]string{"Z.auto.tfvars": "size = 2", "a.auto.tfvars": "size = 5"}, shown: "5"},
		"a file that is unread": {files: map[string]string{"example.tfvars": "size = 50"}, shown: "1"},
		"null in the file":      {files: map[string]string{"terraform.tfvars": "size = null"}, shown: "1"},
		"of the wrong type":     {files: map[string]string{"terraform.tfvars": `size = "big"`}, problem: "Fill this in"},
	} {
		t.Run(name, func(t *testing.T) {
			form, answers := sizedForm(t, tt.files), forms.JSON{}
			if tt.answer != "" {
				answers["size"] = json.RawMessage(tt.answer)
			}
			verdict := form.Check(nil, answers)
			if shown := form.Fields[0].Text(verdict.Values); shown != tt.shown {
				t.Errorf("the size is shown as %q, want %q", shown, tt.shown)
			}
			if (len(verdict.Problems) > 0) != (tt.problem != "") || !strings.Contains(fmt.Sprint(verdict.Problems), tt.problem) {
				t.Errorf("the problems are %v, want %q", verdict.Problems, tt.problem)
			}
		})
	}
}

func TestANullThatIsNotAllowedStandsForTheDeclaredDefaultAndNotForAVarFiles(t *testing.T) {
	form := sizedForm(t, map[string]string{"terraform.tfvars": "size = 5"})
	if shown := form.Fields[0].Text(tfvars.Values{"size": cty.NullVal(cty.Number)}); shown != "1" {
		t.Errorf("the size is shown as %q, want 1", shown)
	}
}
