package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// What stands in for a value that cannot be shown.
const (
	Hidden  = "(sensitive)"
	Unknown = "(known after apply)"
)

// Attribute is one changed leaf of an object. Before and After are written as JSON, or are Hidden
// or Unknown; they are empty where the attribute is not set.
type Attribute struct {
	Path              string `json:"path"`
	Before            string `json:"before,omitempty"`
	After             string `json:"after,omitempty"`
	ForcesReplacement bool   `json:"forces_replacement,omitempty"`
}

// leaf keeps the real value beside the shown one, so that a hidden value that changes is listed.
type leaf struct{ shown, real string }

// The engine gives a value as a tree of any shape, with two trees of the same shape that hold true
// where it is sensitive or unknown. No struct fits that, so this file walks them untyped.
type tree struct{ value, sensitive, unknown any }

// sides are an object's leaves before and after a change, by path.
type sides struct {
	before, after map[string]leaf
	paths         []string
}

func flattenChange(c *tfjson.Change, secrets *Secrets) sides {
	s := sides{before: map[string]leaf{}, after: map[string]leaf{}}
	// What is sensitive on one side is hidden on both, or marking a value would print it.
	sensitive := eitherMarks(c.BeforeSensitive, c.AfterSensitive)
	tree{value: c.Before, sensitive: sensitive}.flatten("", secrets, s.before)
	tree{value: c.After, sensitive: sensitive, unknown: c.AfterUnknown}.flatten("", secrets, s.after)
	s.paths = slices.AppendSeq(slices.Collect(maps.Keys(s.before)), maps.Keys(s.after))
	slices.Sort(s.paths)
	s.paths = slices.Compact(s.paths)
	return s
}

// differ reports whether the leaf changes. An empty block that comes or goes is no change.
func (s sides) differ(path string) bool {
	before, after := s.before[path], s.after[path]
	return before != after && before.shown+after.shown != ""
}

func (s sides) attributes(replacePaths []any, secrets *Secrets) []Attribute {
	var attrs []Attribute
	for _, path := range s.paths {
		if s.differ(path) {
			before, after := s.before[path], s.after[path]
			attrs = append(attrs, Attribute{
				Path: secrets.Scrub(path), Before: before.shown, After: after.shown, ForcesReplacement: forces(replacePaths, path),
			})
		}
	}
	return attrs
}

// flatten adds each leaf at or under path to into.
func (t tree) flatten(path string, secrets *Secrets, into map[string]leaf) {
	steps := append(stepsOf(t.value), stepsOf(t.unknown)...)
	switch {
	case t.unknown == true:
		into[path] = leaf{shown: Unknown, real: Unknown}
	case t.sensitive == true && t.value != nil:
		into[path] = leaf{shown: Hidden, real: encode(t.value)}
	case len(steps) > 0:
		slices.SortFunc(steps, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for _, step := range slices.Compact(steps) {
			next := tree{child(t.value, step), child(t.sensitive, step), child(t.unknown, step)}
			next.flatten(extend(path, step), secrets, into)
		}
	case t.value != nil:
		text := encode(t.value)
		into[path] = leaf{shown: secrets.Scrub(text), real: text}
		// Providers give every unused block as an empty list. An empty element of a list does mean something.
		if (text == "[]" || text == "{}") && !strings.HasSuffix(path, "]") {
			into[path] = leaf{real: text}
		}
	}
}

// stepsOf lists a container's keys or indexes.
func stepsOf(v any) []any {
	var steps []any
	switch v := v.(type) {
	case map[string]any:
		for key := range v {
			steps = append(steps, key)
		}
	case []any:
		for i := range v {
			steps = append(steps, i)
		}
	}
	return steps
}

// child returns the element of an object or a list at a step, or nil if there is none.
func child(v, step any) any {
	if object, ok := v.(map[string]any); ok {
		key, _ := step.(string)
		return object[key]
	}
	list, _ := v.([]any)
	if i, ok := step.(int); ok && i < len(list) {
		return list[i]
	}
	return nil
}

// eitherMarks joins two trees of marks. Where their shapes differ, any mark hides the whole.
func eitherMarks(a, b any) any {
	switch {
	case !marked(a):
		return b
	case !marked(b):
		return a
	}
	objectA, isObjectA := a.(map[string]any)
	objectB, isObjectB := b.(map[string]any)
	listA, isListA := a.([]any)
	listB, isListB := b.([]any)
	switch {
	case isObjectA && isObjectB:
		joined := maps.Clone(objectA)
		for key, marks := range objectB {
			joined[key] = eitherMarks(objectA[key], marks)
		}
		return joined
	case isListA && isListB:
		joined := make([]any, max(len(listA), len(listB)))
		for i := range joined {
			joined[i] = eitherMarks(child(a, i), child(b, i))
		}
		return joined
	}
	return true
}

// marked reports whether a tree of marks holds true anywhere.
func marked(marks any) bool {
	return marks == true || slices.ContainsFunc(stepsOf(marks), func(step any) bool { return marked(child(marks, step)) })
}

var plainKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// extend adds a key or an index to an attribute's path.
func extend(path string, step any) string {
	if key, ok := step.(string); ok && plainKey.MatchString(key) {
		return strings.TrimPrefix(path+"."+key, ".")
	}
	return path + "[" + encode(step) + "]"
}

// forces reports whether path is at or under one of the plan's replace_paths.
func forces(replacePaths []any, path string) bool {
	return slices.ContainsFunc(replacePaths, func(steps any) bool {
		prefix := ""
		for _, i := range stepsOf(steps) {
			prefix = extend(prefix, child(steps, i))
		}
		return path == prefix || strings.HasPrefix(path, prefix+".") || strings.HasPrefix(path, prefix+"[")
	})
}

func encode(v any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // v came from JSON, so it encodes.
	return strings.TrimSuffix(b.String(), "\n")
}
