package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/fault"
)

// Validate is `sutler validate`.
type Validate struct {
	Module string `arg:"" name:"module-dir" help:"The directory of the Terraform module."`
	Values []byte `required:"" type:"filecontent" predictor:"file" placeholder:"FILE" help:"A JSON file with the values. Use - for standard input."`
}

// Validation is what `sutler validate` prints.
type Validation struct {
	Fields int       `json:"fields"`
	Errors []Finding `json:"errors"`
	// Deferred are the rules that only a plan can decide.
	Deferred []Finding `json:"deferred"`
}

// Finding is about one variable.
type Finding struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// Run checks values against a module, as its form would.
func (cmd Validate) Run(t Terminal) error {
	values, err := readValues(cmd.Values)
	if err != nil {
		return err
	}
	form, err := catalog.ModuleForm(os.DirFS(cmd.Module), ".")
	if err != nil {
		return fail(ExitInvalid, "cannot read the module in %s: %v", cmd.Module, err)
	}
	verdict := form.Check(nil, forms.JSON(values))
	validation := Validation{Fields: len(form.Fields), Errors: findings(verdict.Problems), Deferred: findings(verdict.Deferred)}
	if err := printJSON(t.Out, validation); err != nil {
		return fail(ExitInvalid, "%v", err)
	}
	if len(verdict.Problems) > 0 {
		return fail(ExitError, "the values are rejected")
	}
	return nil
}

func findings(problems []fault.Problem) []Finding {
	list := []Finding{}
	for _, p := range problems {
		list = append(list, Finding{Field: p.Field, Message: p.Message})
	}
	return list
}

// readValues reads the file of --values.
func readValues(content []byte) (map[string]json.RawMessage, error) {
	values, err := decodeValues(content)
	if err != nil {
		return nil, fail(ExitInvalid, `--values must hold one JSON object in UTF-8, such as {"lifecycle_days": 90}: %v`, err)
	}
	return values, nil
}

// decodeValues takes UTF-8, or UTF-16 with a byte order mark.
func decodeValues(content []byte) (forms.JSON, error) {
	text, err := io.ReadAll(transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(encoding.UTF8Validator)))
	if err != nil {
		return nil, err
	}
	var values forms.JSON
	if err := json.Unmarshal(bounded.CutJSON(text), &values); err != nil {
		return nil, err
	}
	if values == nil {
		return nil, errors.New("it is null")
	}
	return values, nil
}
