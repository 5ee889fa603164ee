package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/tfvars"
)

// MaxAnswer is the most bytes that one field's answer may have.
const MaxAnswer = 64 << 10

// Answers are what a requester gave, by field. Fields that they do not name keep their value.
type Answers interface {
	// Names lists the fields that were answered.
	Names() []string
	// read returns one answer, or cty.NilVal to leave the variable out.
	read(f Field, base tfvars.Values) (cty.Value, error)
}

// Typed are answers from a browser form.
type Typed map[string]string

// JSON are answers from the API. Its strings are taken as they are, spaces included.
type JSON map[string]json.RawMessage

var errTooLong = fmt.Errorf("this is too long: a field takes %d KiB at most", MaxAnswer>>10)

// Names implements Answers.
func (t Typed) Names() []string { return slices.Sorted(maps.Keys(t)) }

// Names implements Answers.
func (j JSON) Names() []string { return slices.Sorted(maps.Keys(j)) }

func (j JSON) read(f Field, _ tfvars.Values) (cty.Value, error) {
	raw := j[f.Name]
	if len(raw) > MaxAnswer {
		return cty.NilVal, errTooLong
	}
	expr, diags := hcljson.ParseExpression(raw, "")
	if diags.HasErrors() {
		return cty.NilVal, literalError(diags)
	}
	value, diags := expr.Value(nil) // With no context, strings are not templates.
	if diags.HasErrors() {
		return cty.NilVal, literalError(diags)
	}
	return value, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func cleanTyping(text string) string { return strings.TrimSpace(lineEnds.Replace(text)) }

func (t Typed) read(f Field, base tfvars.Values) (cty.Value, error) {
	text := cleanTyping(t[f.Name])
	switch {
	case len(text) > MaxAnswer:
		return cty.NilVal, errTooLong
	case !utf8.ValidString(text):
		return cty.NilVal, errors.New("this is not valid UTF-8 text")
	case base != nil && text == cleanTyping(f.Text(base)):
		// An untouched control must not change the file, even where it cannot show the value exactly.
		return base[f.Name], nil
	case text == "":
		return f.blank(), nil
	case f.Control == LiteralControl:
		return parseLiteral(text)
	case f.Control == LinesControl:
		var lines []cty.Value
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, cty.StringVal(line))
			}
		}
		return cty.TupleVal(lines), nil
	}
	return cty.StringVal(text), nil
}

// blank is what an empty control means. Clearing a text or a list that has a default asks for an
// empty one; anything else is left out.
func (f Field) blank() cty.Value {
	switch {
	case f.Text(nil) == "":
		return cty.NilVal
	case f.Control == TextControl || f.Control == ParagraphControl:
		return cty.StringVal("")
	case f.Control == LinesControl:
		return cty.EmptyTupleVal
	}
	return cty.NilVal
}
