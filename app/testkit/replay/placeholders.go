package replay

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// placeholders turns what differs between runs into names such as <<uuid1>>, and back. IDs and ports are numbered in the order in which
// a command meets them, so two states that differ only in those have the same text.
type placeholders struct {
	// values are by placeholder.
	values map[string]string
}

func newPlaceholders() *placeholders { return &placeholders{values: map[string]string{}} }

func (p *placeholders) clone() *placeholders { return &placeholders{values: maps.Clone(p.values)} }

var (
	uuid        = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}`)
	address     = regexp.MustCompile(`127\.0\.0\.1:(\d{5})\b`)
	port        = regexp.MustCompile(`\b\d{5}\b`)
	placeholder = regexp.MustCompile(`<<(uuid\d+|port\d+|dir|time)>>`)
)

// unsteady lists what the engine says of the clock and the host, and what a recording has in its place.
var unsteady = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`,"@timestamp":"[^"]*"`), ""},
	{regexp.MustCompile(`"(timestamp|Created)":"[^"]*"`), `"$1":"<<time>>"`},
	{regexp.MustCompile(`"Who":"[^"]*"`), `"Who":"sutler@test"`},
	{regexp.MustCompile(`"elapsed_seconds":\d+`), `"elapsed_seconds":0`},
	{regexp.MustCompile(`(complete|errored) after \d+s`), `$1 after 0s`},
	{regexp.MustCompile(`(?m)^.*"type":"apply_progress".*\n`), ""},
}

// hide replaces what differs between runs with placeholders.
func (p *placeholders) hide(text string) string {
	if dir := p.values["<<dir>>"]; dir != "" {
		text = strings.ReplaceAll(text, dir, "<<dir>>")
	}
	for _, u := range unsteady {
		text = u.pattern.ReplaceAllString(text, u.replacement)
	}
	text = uuid.ReplaceAllStringFunc(text, func(id string) string { return p.name("uuid", id) })
	for _, match := range address.FindAllStringSubmatch(text, -1) {
		p.name("port", match[1])
	}
	// A module may also give a port apart from its address.
	return port.ReplaceAllStringFunc(text, func(number string) string {
		for name, value := range p.values {
			if value == number {
				return name
			}
		}
		return number
	})
}

// sortChecks puts the results of checks into a fixed order, which the engine does not. Any text but a state is left as it is.
func sortChecks(text string) string {
	var state struct {
		Checks json.RawMessage `json:"check_results"`
	}
	if json.Unmarshal([]byte(text), &state) != nil {
		return text
	}
	var checks []map[string]any
	if json.Unmarshal(state.Checks, &checks) != nil {
		return text
	}
	for _, check := range checks {
		objects, _ := check["objects"].([]any)
		slices.SortFunc(objects, byText)
	}
	slices.SortFunc(checks, byText)
	sorted, _ := json.Marshal(checks) // It has just been decoded.
	return strings.Replace(text, string(state.Checks), string(sorted), 1)
}

func byText[T any](a, b T) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }

// name returns the placeholder of a value, which is the next free one of its kind if the value is new.
func (p *placeholders) name(kind, value string) string {
	for n := 1; ; n++ {
		name := fmt.Sprintf("<<%s%d>>", kind, n)
		known, taken := p.values[name]
		if !taken || known == value {
			p.values[name] = value
			return name
		}
	}
}

// fill replaces placeholders with this run's values. An ID that the engine made up is made up anew.
func (p *placeholders) fill(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		if name == "<<time>>" {
			return time.Now().UTC().Format(time.RFC3339)
		}
		if _, known := p.values[name]; !known && strings.HasPrefix(name, "<<uuid") {
			p.values[name] = newUUID()
		}
		return p.values[name]
	})
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // It never fails.
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
