package plan

import (
	"cmp"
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
	// Field is the field of the form that it is about, if that can be told.
	Field string `json:"field,omitempty"`
	// Restricted is true where it may tell of the rest of a shared root.
	Restricted bool `json:"restricted,omitempty"`
}

// Explanation returns the error's explanation, without the pointer into the code that the engine adds to a failed validation.
func (d Diagnostic) Explanation() string {
	detail, _, _ := strings.Cut(d.Detail, "\n\nThis was checked by")
	return cmp.Or(strings.TrimSpace(detail), d.Summary)
}

// Subject returns the address of the object that a line of the engine's -json output is about, and the code that
// it quotes. Either may be "". Neither is scrubbed.
func Subject(line string) (address, code string) {
	type about struct {
		Resource struct {
			Address string `json:"addr"`
		} `json:"resource"`
	}
	var m struct {
		Hook       about `json:"hook"`
		Change     about `json:"change"`
		Diagnostic struct {
			Address string `json:"address"`
			Snippet struct {
				Code string `json:"code"`
			} `json:"snippet"`
		} `json:"diagnostic"`
	}
	_ = json.Unmarshal([]byte(line), &m) // Any other line is about nothing.
	return cmp.Or(m.Hook.Resource.Address, m.Change.Resource.Address, m.Diagnostic.Address), m.Diagnostic.Snippet.Code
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

// where names the object that the message's diagnostic is about, and its place in the code.
func (m message) where() string {
	d := m.Diagnostic
	if d.Range == nil {
		return d.Address
	}
	return strings.TrimPrefix(fmt.Sprintf("%s, %s line %d", d.Address, d.Range.Filename, d.Range.Start.Line), ", ")
}

// An object's ID may be a secret that nobody knew before the apply.
var objectID = regexp.MustCompile(`(?s) \[(id|name)=.*\]`)

// The engine advises committing the lock file that it has just written, in a directory that is about to go.
var lockAdvice = regexp.MustCompile(`has created a lock file|Incomplete lock file information`)

// LogLine turns one line of the engine's -json output into text for the log, and into a diagnostic
// if it is an error. That output carries no attribute values, which is why Sutler logs it and not
// the engine's own rendering of a plan. A line that is not JSON, such as a crash's, stays as it is.
func LogLine(line string, secrets *Secrets) (string, *Diagnostic) {
	clean := secrets.clean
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
	if d.Severity != "error" {
		return clean(m.Text), nil
	}
	text := strings.TrimSpace(m.Text + "\n" + d.Detail)
	return clean(text), &Diagnostic{Summary: clean(d.Summary), Detail: clean(d.Detail), Where: clean(m.where())}
}
