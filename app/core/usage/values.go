package usage

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// NotAvailable is printed for an output that the resource does not have. A blank could turn a command into another one.
const NotAvailable = "<not available>"

// absent is the value of a name that is not there. The engine leaves a null output out of the state, and Sutler never has a
// sensitive one. It is an empty string so that a template takes it for false.
type absent string

func (absent) String() string { return NotAvailable }

// templateData is Data as a template walks it. Outputs have whatever shape their module gives them.
type templateData map[string]any

func (d Data) decoded() templateData {
	parts := map[string]any{}
	for label, part := range d.Parts {
		parts[label] = map[string]any(part.decoded())
	}
	return templateData{
		"Name": d.Name, "Team": d.Team, "Environment": d.Environment, "Address": d.Address,
		"Outputs": decode(d.Outputs), "Values": decode(d.Values), "Parts": parts,
	}
}

func decode(raw map[string]json.RawMessage) map[string]any {
	values := map[string]any{}
	for name, src := range raw {
		decoder := json.NewDecoder(bytes.NewReader(src))
		decoder.UseNumber()
		var value any
		_ = decoder.Decode(&value) // It is stored as valid JSON.
		values[name] = value
	}
	return values
}

// field evaluates a chain of fields, such as `.Outputs.endpoint`.
func field(value any, names ...string) (any, error) {
	for _, name := range names {
		var err error
		value, err = lookUp(value, name)
		if err != nil {
			return nil, err
		}
	}
	return value, nil
}

func lookUp(value any, name string) (any, error) {
	switch v := value.(type) {
	case nil, absent:
		return absent(""), nil
	case map[string]any:
		if inner, ok := v[name]; ok {
			return inner, nil
		}
		return absent(""), nil
	case templateData:
		if inner, ok := v[name]; ok {
			return inner, nil
		}
		return nil, fmt.Errorf("there is no .%.50s, only .Outputs, .Values, .Name, .Team, .Environment, .Address and .Parts", name)
	case json.Number:
		switch name {
		case "Int64":
			return v.Int64()
		case "Float64":
			return v.Float64()
		case "String":
			return v.String(), nil
		}
	}
	return nil, fmt.Errorf(".%.50s is asked of a value that is no object", name)
}

// index is text/template's, except that what is null or absent has absent elements.
func index(value any, keys ...any) (any, error) {
	for _, key := range keys {
		var err error
		value, err = element(value, reflect.ValueOf(key))
		if err != nil {
			return nil, err
		}
	}
	return value, nil
}

func element(value any, key reflect.Value) (any, error) {
	if key.Kind() == reflect.String {
		return lookUp(value, key.String())
	}
	list := reflect.ValueOf(value)
	switch {
	case value == nil || value == absent(""):
		return absent(""), nil
	case !key.CanInt() || list.Kind() != reflect.Slice && list.Kind() != reflect.String:
		return nil, fmt.Errorf("a %s cannot be indexed by a %s", list.Kind(), key.Kind())
	case key.Int() < 0 || key.Int() >= int64(list.Len()):
		return nil, fmt.Errorf("index %d is out of range", key.Int())
	}
	return list.Index(int(key.Int())).Interface(), nil
}

// length is text/template's len, except that null has none.
func length(value any) (int, error) {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return 0, nil
	case reflect.String, reflect.Slice, reflect.Map:
		return v.Len(), nil
	default:
		return 0, fmt.Errorf("a %s has no length", v.Kind())
	}
}

func valueText(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	case absent:
		return NotAvailable
	}
	return jsonText(v)
}

func jsonText(v any) string {
	if v == absent("") {
		v = NotAvailable
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // What JSON cannot hold, such as a complex number, prints as nothing.
	return strings.TrimSuffix(b.String(), "\n")
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// ShellWord quotes s as one word for a POSIX shell.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
