package usage

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"text/template"
)

// functions has every function that builds text, text/template's own included, so that each pays before it allocates.
func (b *budget) functions() template.FuncMap {
	return template.FuncMap{
		"shell":    func(v any) (string, error) { return b.build(func(...any) string { return ShellWord(valueText(v)) }, v) },
		"json":     func(v any) (string, error) { return b.build(func(...any) string { return jsonText(v) }, v) },
		"print":    b.metered(fmt.Sprint),
		"println":  b.metered(fmt.Sprintln),
		"html":     b.metered(template.HTMLEscaper),
		"js":       b.metered(template.JSEscaper),
		"urlquery": b.metered(template.URLQueryEscaper),
		"printf":   b.printf,
		"index":    index,
		"len":      length,
		fieldFunc:  field,
		plainFunc:  b.plain,
		stepFunc:   b.step,
		enterFunc:  b.enter,
		leaveFunc:  b.leave,
	}
}

// metered wraps a function that builds text, so that it pays first.
func (b *budget) metered(function func(...any) string) func(...any) (string, error) {
	return func(args ...any) (string, error) { return b.build(function, args...) }
}

// build calls a function whose result is at most a few times as long as its arguments.
func (b *budget) build(function func(...any) string, args ...any) (string, error) {
	for _, arg := range args {
		if err := b.spendText(weigh(arg, 0)); err != nil {
			return "", err
		}
	}
	return function(args...), nil
}

// verb matches the start of a verb of printf, with its flags, argument numbers, width and precision.
var (
	verb   = regexp.MustCompile(`%[-+# .*0-9\[\]]*.?`)
	digits = regexp.MustCompile(`[0-9]+|\*`)
)

// printf charges each verb for the heaviest argument, since a verb can name any of them.
func (b *budget) printf(format string, args ...any) (string, error) {
	if err := b.spendText(len(format)); err != nil {
		return "", err
	}
	verbs := verb.FindAllString(format, maxSteps)
	if err := b.spendSteps(len(verbs) * (1 + len(args))); err != nil {
		return "", err
	}
	for _, spec := range verbs {
		padding, heaviest := paddingOf(spec, args), 0
		for _, arg := range args {
			heaviest = max(heaviest, weigh(arg, padding))
		}
		if err := b.spendText(heaviest); err != nil {
			return "", err
		}
	}
	return b.build(func(args ...any) string { return fmt.Sprintf(format, args...) }, args...)
}

// paddingOf is at least the sum of a verb's width and precision.
func paddingOf(spec string, args []any) int {
	padding := 0
	for _, number := range digits.FindAllString(spec, 5) {
		n, _ := strconv.Atoi(number) // It is 0 for a star, and the largest int for too many digits.
		if number == "*" {
			n = largestInteger(args)
		}
		padding += min(n, maxText)
	}
	return padding
}

func largestInteger(args []any) int {
	var largest int64
	for _, arg := range args {
		switch v := reflect.ValueOf(arg); {
		case v.CanInt():
			n := min(max(v.Int(), -maxText), maxText)
			largest = max(largest, n, -n)
		case v.CanUint():
			largest = max(largest, 255) // A template's only unsigned integers are the bytes of a string.
		}
	}
	return int(largest)
}

// weigh is about the length of a value as text, if each of its elements is padded.
func weigh(value any, padding int) int {
	weight := padding + 8
	switch v := value.(type) {
	case templateData:
		return weigh(map[string]any(v), padding)
	case map[string]any:
		for key, inner := range v {
			weight += weigh(key, padding) + weigh(inner, padding)
		}
	case []any:
		for _, inner := range v {
			weight += weigh(inner, padding)
		}
	default:
		if text := reflect.ValueOf(v); text.Kind() == reflect.String {
			weight += text.Len()
		}
	}
	return weight
}

// plain prepares a value for range, eq or ne: it turns absent into null, which they know, and pays for their work on it.
// A range sorts a map's keys before its first step.
func (b *budget) plain(value any) (any, error) {
	switch v := value.(type) {
	case absent:
		return nil, nil //nolint:nilnil // It is null.
	case map[string]any:
		return v, b.spendSteps(len(v))
	case string:
		return v, b.spendSteps(len(v) >> 12)
	}
	return value, nil
}

func (b *budget) step(n int) (string, error) { return "", b.spendSteps(n) }

func (b *budget) enter() (string, error) {
	b.callDepth++
	if b.callDepth > maxCallDepth {
		return "", pastLimit("its templates call each other more than %d deep", maxCallDepth)
	}
	return "", nil
}

func (b *budget) leave() string {
	b.callDepth--
	return ""
}
