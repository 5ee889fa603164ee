package plan

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Diagnostic is an error in the engine's own words. The JSON names are a stored format.
type Diagnostic struct {
	Summary string `json:"summary"`
	Detail  string `json:"detail,omitempty"`
	// Where names the object, or the file and line.
	Where string `json:"where,omitempty"`
}

type message struct {
	Text       string `json:"@message"`
	Level      string `json:"@level"`
	Diagnostic *struct {
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
		Detail   string `json:"detail"`
		Address  string `json:"address"`
		Range    *struct {
			Filename string `json:"filename"`
			Start    struct {
				Line int `json:"line"`
			} `json:"start"`
		} `json:"range"`
	} `json:"diagnostic"`
}

// An object's ID may be a secret that nobody knew before the apply.
var objectID = regexp.MustCompile(`(?s) \[(id|name)=.*\]`)

// The engine advises committing the lock file that it has just written, in a directory that is about to go.
var lockAdvice = regexp.MustCompile(`has created a lock file|Incomplete lock file information`)

// LogLine turns one line of the engine's -json output into text for the log, and into a diagnostic
// if it is an error. That output carries no attribute values, which is why Sutler logs it and not
// the engine's own rendering of a plan. A line that is not JSON, such as a crash's, stays as it is.
func LogLine(line string, secrets *Secrets) (string, *Diagnostic) {
	clean := func(text string) string {
		return secrets.Scrub(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
	}
	var m message
	if json.Unmarshal([]byte(line), &m) != nil || m.Level == "" {
		return clean(line), nil
	}
	d := m.Diagnostic
	if m.Level != "error" && lockAdvice.MatchString(m.Text) {
		return "", nil
	}
	if d == nil {
		return clean(objectID.ReplaceAllString(m.Text, "")), nil
	}
	where := d.Address
	if d.Range != nil {
		where = strings.TrimPrefix(fmt.Sprintf("%s, %s line %d", where, d.Range.Filename, d.Range.Start.Line), ", ")
	}
	if d.Severity != "error" {
		return clean(m.Text), nil
	}
	text := strings.TrimSpace(m.Text + "\n" + d.Detail)
	return clean(text), &Diagnostic{Summary: clean(d.Summary), Detail: clean(d.Detail), Where: clean(where)}
}
