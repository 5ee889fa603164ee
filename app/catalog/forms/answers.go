package forms

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// MaxAnswer is the most bytes that one field's answer may have.
const MaxAnswer = 64 << 10

// maxSigns is the most $ and % signs in one answer. HCL's parser takes quadratic time over them, each time that the file is read.
const maxSigns = 5000

var (
	errTooLong = fmt.Errorf("this is too long: a field can hold %d KiB at most", MaxAnswer>>10)
	errSigns   = fmt.Errorf("this has too many $ and %% signs: a field can hold %d at most", maxSigns)
)

// Answers are what a requester gave, by field. Fields that they do not name keep their value.
type Answers interface {
	// Names lists the fields that were answered.
	Names() []string
	read(form *Form, f Field, base tfvars.Values) answer
}

// answer is one field's new value, or cty.NilVal to leave the variable out. It counts only if there are no problems.
type answer struct {
	value    cty.Value
	problems []fault.Problem
	// onPage is Form.OnPage.
	onPage bool
}

// JSON are answers from the API. Its strings are taken as they are, spaces included.
type JSON map[string]json.RawMessage

// UnmarshalJSON refuses a field that is given twice, of which the last would win in silence.
func (j *JSON) UnmarshalJSON(src []byte) error {
	if err := json.Unmarshal(src, (*map[string]json.RawMessage)(j)); err != nil {
		return err
	}
	if *j == nil {
		return nil // src is null.
	}
	decoder := json.NewDecoder(bytes.NewReader(src))
	_, _ = decoder.Token() // src is a valid object, and this is its opening brace.
	seen := map[json.Token]bool{}
	for decoder.More() {
		name, _ := decoder.Token()
		if seen[name] {
			return fmt.Errorf("%.80q is given twice", name)
		}
		seen[name] = true
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return fmt.Errorf("read the value of %.80q: %w", name, err)
		}
	}
	return nil
}

// Names implements Answers.
func (j JSON) Names() []string { return slices.Sorted(maps.Keys(j)) }

func (j JSON) read(_ *Form, f Field, _ tfvars.Values) answer {
	value, err := readJSON(j[f.Name])
	if err != nil {
		return answer{problems: []fault.Problem{problemAt(f.Name, err)}}
	}
	value, err = f.conform(value)
	if err != nil {
		return answer{problems: []fault.Problem{problemAt(f.Name, err)}}
	}
	return answer{value: value}
}

func readJSON(raw []byte) (cty.Value, error) {
	if len(raw) > MaxAnswer {
		return cty.NilVal, errTooLong
	}
	expr, diags := bounded.ParseJSONExpression(raw, "")
	if diags.HasErrors() {
		return cty.NilVal, literalError(diags)
	}
	value, diags := expr.Value(nil) // With no context, strings are not templates.
	if diags.HasErrors() {
		return cty.NilVal, literalError(diags)
	}
	return value, nil
}

// Preset are answers on top of one of form.hcl's presets.
type Preset struct {
	Name    string
	Answers Answers
}

// Names implements Answers. The preset's own fields are not among them.
func (p Preset) Names() []string { return p.Answers.Names() }

func (p Preset) read(form *Form, f Field, base tfvars.Values) answer {
	return p.Answers.read(form, f, base)
}
