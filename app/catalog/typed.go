package catalog

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Typed are answers from a browser form, by the name of each control.
type Typed map[string]string

func fieldOf(key string) string {
	name, _, _ := strings.Cut(key, ".")
	return name
}

// Names implements Answers.
func (t Typed) Names() []string {
	var names []string
	for key := range t {
		names = append(names, fieldOf(key))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// reaches reports whether there is an answer to something inside key.
func (t Typed) reaches(key string) bool {
	for other := range t {
		if strings.HasPrefix(other, key+".") {
			return true
		}
	}
	return false
}

var rowID = regexp.MustCompile(`^[a-z]*[0-9]{1,6}$`)

// The most controls and rows that a form may send, with those that its values have already.
const (
	maxControls = 10_000
	maxAllRows  = 3_000
)

// Check refuses a form with too many controls or rows, or with row IDs that no form has. Inputs needs one that has passed.
func (t Typed) Check() error {
	if len(t) > maxControls {
		return fault.InvalidField("", "A form takes %d answers at most. Send a longer value through the API, as JSON.", maxControls)
	}
	added, all := 0, 0
	for key, shape := range t {
		if !strings.HasSuffix(key, ShapeSuffix) || shape == "set" {
			continue
		}
		ids := slices.Sorted(strings.FieldsSeq(shape))
		all += len(ids)
		for i, id := range ids {
			if !rowID.MatchString(id) || i > 0 && id == ids[i-1] {
				return fault.InvalidField("", "The rows of %.80s are not those of any form. Load the page again.", key)
			}
			if id[0] > '9' || i >= MaxRows/3 {
				added++
			}
		}
	}
	if all > maxAllRows {
		return fault.InvalidField("", "A form takes %d rows at most. Send a longer value through the API.", maxAllRows)
	}
	if added > MaxRows {
		return fault.InvalidField("", "A form takes %d new rows at most. Send a longer value through the API.", MaxRows)
	}
	return nil
}

func (t Typed) read(form *Form, f Field, base tfvars.Values) answer {
	if err := t.Check(); err != nil {
		return answer{problems: fault.From(err).Problems}
	}
	in := f.input(f.Name, base[f.Name], t, "")
	// A new file of its own spells out what its form shows.
	if base == nil && form.Shared == nil && !f.Folded && in.Inputs == nil && in.Control != RowsControl && in.Control != LiteralControl && cleanTyping(in.Text) != "" {
		in.touched = true
	}
	if !in.touched {
		return answer{value: in.given, problems: t.strangers(in)}
	}
	a := answer{problems: t.strangers(in)}
	a.value = a.take(in)
	return a
}

// strangers complains of the answers inside a field that no control asks for.
func (t Typed) strangers(top Input) (problems []fault.Problem) {
	asked := Sent(top)
	for _, key := range slices.Sorted(maps.Keys(t)) {
		_, known := asked[strings.TrimSuffix(key, BlankSuffix)]
		if _, shaped := asked[strings.TrimSuffix(key, BlankSuffix)+ShapeSuffix]; fieldOf(key) == top.Key && !known && !shaped {
			problems = append(problems, problemAt(key, errors.New("there is no such field. Check its spelling")))
		}
		if len(problems) == maxStrangers {
			break
		}
	}
	return problems
}

var errMissing = errors.New("fill this in")

// take returns an input's value, or cty.NilVal to leave it out. An untouched control must not change the file, even
// where it cannot show the value exactly.
func (a *answer) take(in Input) cty.Value {
	value, err := in.given, error(nil)
	switch text := cleanTyping(in.Text); {
	case !in.touched:
	case in.Control == GroupControl && !in.Open && in.variable.fallback.IsNull():
		value = cty.NilVal
	case in.Control == GroupControl && !in.Open:
		value = cty.NullVal(cty.DynamicPseudoType)
	case in.Control == GroupControl:
		value = a.object(in)
	case in.Control == RowsControl && len(in.Inputs) > 0:
		value = a.collection(in)
	case in.Control == RowsControl || text == "":
		value = in.blankValue()
	default:
		value, err = in.read(text)
	}
	if err == nil && value == cty.NilVal && in.Required {
		err = errMissing
	}
	if err != nil {
		a.problems = append(a.problems, problemAt(in.Key, err))
		return cty.NilVal
	}
	return value
}

func (in Input) blankValue() cty.Value {
	switch ty := in.variable.typ; {
	case in.Blank == LeftOut:
		return cty.NilVal
	case in.Blank == Null:
		return cty.NullVal(cty.DynamicPseudoType)
	case ty == cty.String:
		return cty.StringVal("")
	case ty.IsMapType():
		return cty.EmptyObjectVal
	}
	return cty.EmptyTupleVal
}

func (in Input) read(text string) (value cty.Value, err error) {
	switch value = cty.StringVal(text); {
	case len(text) > MaxAnswer:
		err = errTooLong
	case !utf8.ValidString(text):
		err = errors.New("this is not valid UTF-8 text")
	case in.Control == LiteralControl:
		value, err = parseLiteral(text)
	case in.Control == LinesControl:
		value, err = in.readLines(text)
	}
	if err != nil {
		return cty.NilVal, err
	}
	return in.conform(value)
}

func (a *answer) object(in Input) cty.Value {
	attrs := map[string]cty.Value{}
	for _, part := range in.Inputs {
		if value := a.take(part); value != cty.NilVal {
			attrs[part.Name] = value
		}
	}
	return cty.ObjectVal(attrs)
}

func (a *answer) collection(in Input) cty.Value {
	attrs, items := map[string]cty.Value{}, []cty.Value{}
	for _, row := range in.Inputs {
		value := a.take(row)
		if value == cty.NilVal {
			value = cty.NullVal(cty.DynamicPseudoType) // take has complained.
		}
		if items = append(items, value); row.RowKey == nil {
			continue
		}
		if key := a.take(*row.RowKey); key != cty.NilVal {
			if _, twice := attrs[key.AsString()]; twice {
				a.problems = append(a.problems, problemAt(row.RowKey.Key, fmt.Errorf("another row has the key %.80q", key.AsString())))
			}
			attrs[key.AsString()] = value
		}
	}
	if in.Keyed() {
		return cty.ObjectVal(attrs)
	}
	return cty.TupleVal(items)
}
