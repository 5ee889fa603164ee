package forms

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// Typed are answers from a browser form, by the name of each control.
type Typed map[string]string

// fieldOf returns the name of the field that a control belongs to.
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

// hasInside reports whether there is an answer to something inside key.
func (t Typed) hasInside(key string) bool {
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
		return fault.InvalidField("", "A form can hold %d answers at most. Send a longer value through the API, as JSON.", maxControls)
	}
	added, all := 0, 0
	for key, shape := range t {
		if !strings.HasSuffix(key, ShapeSuffix) || shape == openGroup {
			continue
		}
		ids := slices.Sorted(strings.FieldsSeq(shape))
		all += len(ids)
		for i, id := range ids {
			if !rowID.MatchString(id) || i > 0 && id == ids[i-1] {
				return fault.InvalidField("", "Sutler cannot read the rows of %.80s. Open the form again.", key)
			}
			// A stored value's rows have IDs that are numbers, and it is shown as rows only up to this length.
			if id[0] > '9' || i >= MaxRows/3 {
				added++
			}
		}
	}
	if all > maxAllRows {
		return fault.InvalidField("", "A form can hold %d rows at most. Send a longer value through the API.", maxAllRows)
	}
	if added > MaxRows {
		return fault.InvalidField("", "A form can hold %d new rows at most. Send a longer value through the API.", MaxRows)
	}
	return nil
}

func (t Typed) read(form *Form, f Field, base tfvars.Values) answer {
	if err := t.Check(); err != nil {
		return answer{problems: fault.From(err).Problems}
	}
	in := f.input(f.Name, base[f.Name], t, "")
	if base == nil && form.slot.WritesDefaults && !f.Folded && in.showsPlainValue() {
		in.touched = true
	}
	a := answer{value: in.given, problems: t.unknownControls(in), onPage: form.OnPage}
	if in.touched {
		a.value = a.take(in)
	}
	return a
}

// takesNumbers reports whether the input is a box for a number, or for one on each line.
func (in Input) takesNumbers() bool {
	ty := in.variable.Type
	if in.Control == LinesControl && ty.IsCollectionType() {
		ty = ty.ElementType()
	}
	return ty == cty.Number && in.Control != ChoiceControl && in.Control != LiteralControl
}

// showsPlainValue reports whether the input is a single control with something in it, other than a literal.
func (in Input) showsPlainValue() bool {
	single := in.Inputs == nil && in.Control != RowsControl
	return single && in.Control != LiteralControl && ctyval.CleanText(in.Text) != ""
}

// unknownControls complains of the answers inside a field that no control asks for.
func (t Typed) unknownControls(top Input) []fault.Problem {
	asked := Sent(top)
	var problems []fault.Problem
	for _, key := range slices.Sorted(maps.Keys(t)) {
		control := strings.TrimSuffix(key, BlankSuffix)
		_, hasText := asked[control]
		_, hasShape := asked[control+ShapeSuffix]
		if fieldOf(key) == top.Key && !hasText && !hasShape {
			problems = append(problems, problemAt(key, errors.New("there is no such field. Check its spelling")))
		}
		if len(problems) == maxUnknownNames {
			break
		}
	}
	return problems
}

var errMissing = errors.New("fill this in")

// take returns an input's value, or cty.NilVal to leave it out. It adds what is wrong with it to the answer's problems.
func (a *answer) take(in Input) cty.Value {
	value, err := a.valueOf(in)
	if err == nil && a.onPage && in.touched && in.takesNumbers() {
		err = checkPoint(in.Text)
	}
	if err != nil {
		a.problems = append(a.problems, problemAt(in.Key, err))
		return cty.NilVal
	}
	if value == cty.NilVal && in.Required {
		a.problems = append(a.problems, problemAt(in.Key, errMissing))
	}
	return value
}

// valueOf reads an input. An untouched control must not change the file, even where it cannot show the value exactly.
func (a *answer) valueOf(in Input) (cty.Value, error) {
	switch text := ctyval.CleanText(in.Text); {
	case !in.touched:
		return in.given, nil
	case in.Control == GroupControl && !in.Open && in.variable.Default.IsNull():
		return cty.NilVal, nil
	case in.Control == GroupControl && !in.Open:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case in.Control == GroupControl:
		return a.object(in), nil
	case in.Control == RowsControl && len(in.Inputs) > 0:
		return a.collection(in), nil
	case in.Control == RowsControl || text == "":
		return in.blankValue(), nil
	default:
		value, err := in.parse(text)
		if err != nil {
			return cty.NilVal, err
		}
		return in.conform(value)
	}
}

func (in Input) blankValue() cty.Value {
	switch ty := in.variable.Type; {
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

// parse reads the text of a single control.
func (in Input) parse(text string) (cty.Value, error) {
	switch {
	case len(text) > MaxAnswer:
		return cty.NilVal, errTooLong
	case !utf8.ValidString(text):
		return cty.NilVal, errors.New("this is not valid UTF-8 text")
	case in.Control == LiteralControl:
		return parseLiteral(text)
	case in.Control == LinesControl:
		return in.readLines(text)
	}
	return cty.StringVal(text), nil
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
		if row.RowKey == nil {
			items = append(items, value)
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
