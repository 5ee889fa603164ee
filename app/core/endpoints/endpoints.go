// Package endpoints writes published outputs as files for scripts and docs. A value may be a
// requester's own text, and stays text in each format.
package endpoints

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/printable"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	JSON     Format = "json"
	Dotenv   Format = "env"
	Markdown Format = "md"
)

// ParseFormat takes a format's name or a common other spelling. A blank gives JSON.
func ParseFormat(name string) (Format, error) {
	format, known := map[string]Format{
		"": JSON, "json": JSON, "env": Dotenv, "dotenv": Dotenv, "md": Markdown, "markdown": Markdown,
	}[strings.TrimPrefix(request.CleanName(name), ".")]
	if !known {
		return "", fault.InvalidField("format", "Choose json, env or md.")
	}
	return format, nil
}

// File is outputs written in one format.
type File struct {
	ContentType string
	Content     []byte
}

var contentTypes = map[Format]string{
	JSON:     "application/json",
	Dotenv:   "text/plain; charset=utf-8",
	Markdown: "text/markdown; charset=utf-8",
}

func (f Format) file(content []byte, err error) (File, error) {
	return File{ContentType: contentTypes[f], Content: content}, err
}

// One writes a resource's outputs under their own names.
func (f Format) One(r request.Resource) (File, error) {
	switch f {
	case Dotenv:
		return f.file(dotenv([]request.Resource{r}, func(request.ResourceID) []string { return nil }))
	case Markdown:
		return f.file([]byte(section("#", r)), nil)
	}
	return f.file(encode(flat(r)))
}

// Team writes the outputs of a team's resources.
func (f Format) Team(team string, list []request.Resource) (File, error) {
	switch f {
	case Dotenv:
		return f.file(dotenv(list, func(id request.ResourceID) []string { return []string{id.Environment, id.Kind, id.Name} }))
	case Markdown:
		text := []byte("# Endpoints of team " + team + "\n")
		for _, r := range list {
			text = append(text, "\n"+section("##", r)...)
		}
		return f.file(text, nil)
	}
	byID := map[string]map[string]json.RawMessage{}
	for _, r := range list {
		byID[r.ID.String()] = flat(r)
	}
	return f.file(encode(byID))
}

func flat(r request.Resource) map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for _, output := range r.Outputs {
		values[output.Name] = output.Value
	}
	return values
}

func encode(v any) ([]byte, error) {
	text, err := json.Marshal(v)
	return []byte(printable.Text(string(text)) + "\n"), err
}

var backticks = regexp.MustCompile("`+")

// section writes a resource's outputs as a Markdown list under a heading.
func section(level string, r request.Resource) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s\n\n", level, r.ID)
	for _, output := range r.Outputs {
		fmt.Fprintf(&b, "- `%s`:%s\n", output.Name, asCode(printable.Text(output.Text())))
	}
	return b.String()
}

// indentLines keeps the lines of a code block inside its list item.
var indentLines = strings.NewReplacer("\r\n", "\n  ", "\r", "\n  ", "\n", "\n  ")

// asCode puts a value in a code span, or in a code block where a span would lose its line ends.
func asCode(text string) string {
	if text == "" {
		return ""
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if strings.ContainsAny(text, "\r\n") {
		fence = max(fence, "```")
		return fmt.Sprintf("\n  %s\n  %s\n  %[1]s", fence, indentLines.Replace(text))
	}
	// Markdown strips one space from each end of a span, unless the span is all spaces.
	needsPadding := strings.Trim(text, " `") != text && strings.Trim(text, " ") != ""
	if needsPadding {
		text = " " + text + " "
	}
	return " " + fence + text + fence
}
