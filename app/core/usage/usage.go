// Package usage renders a module's USAGE.md.tmpl with a resource's live values, within fixed limits.
//
// The template is the platform team's, but the values may be a requester's own text. So the
// Markdown is parsed with a placeholder wherever the template prints something, and the values go
// in afterwards as text: none can open a link or close a code block.
package usage

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

// Data is what a template can refer to.
type Data struct {
	Name        string
	Team        string
	Environment string
	// Address is the resource's ENV/TEAM/KIND/NAME, as commands accept it. It is "" for a bundle.
	Address string
	Outputs map[string]json.RawMessage
	Values  map[string]json.RawMessage
	// Parts are a bundle's resources, by the labels of their part blocks.
	Parts map[string]Data
}

// Template is a parsed USAGE.md.tmpl.
type Template struct {
	root *template.Template
}

// Parse reads a template.
func Parse(name, src string) (*Template, error) {
	if len(src) > maxSource {
		return nil, fmt.Errorf("%s: %w", name, pastLimit("it is longer than %s", size(maxSource)))
	}
	// A carriage return would be pasted into a shell along with a snippet.
	src = strings.ReplaceAll(strings.TrimPrefix(src, "\ufeff"), "\r\n", "\n")
	// The parser only needs the names. It does not get those that rewriteList adds, so no template can call them.
	root, err := template.New(name).Funcs(template.FuncMap{"shell": fmt.Sprint, "json": fmt.Sprint}).Parse(src)
	if err != nil {
		return nil, err
	}
	for _, t := range root.Templates() {
		if err := rewriteList(t.Root, 0); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return &Template{root: root}, nil
}

// Notes are a template, rendered.
type Notes struct {
	// HTML is safe to put in a page. Raw HTML in the Markdown is left out.
	HTML string
	// Incomplete is true where NotAvailable stands in for something.
	Incomplete bool
}

// Render fills the template in. It stops when ctx ends.
func (t *Template) Render(ctx context.Context, data Data) (Notes, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, pastLimit("it takes longer than %s", timeLimit))
	defer cancel()
	b := &budget{ctx: ctx}
	// Starting with a digit, and this long, a mark can pass for neither a tag's name nor a link's scheme.
	values := &placeholders{budget: b, mark: "0" + rand.Text() + rand.Text()[:8]}

	root, err := t.root.Clone()
	if err != nil {
		return Notes{}, fmt.Errorf("copy the template: %w", err)
	}
	root.Funcs(b.functions()).Funcs(template.FuncMap{holdFunc: values.hold})
	markdown := &cappedBuffer{limit: maxMarkdown}
	if err := root.Execute(markdown, data.decoded()); err != nil {
		return Notes{}, executionError{err}
	}

	marked := &cappedBuffer{limit: maxMarkdown + maxHTML}
	fillTarget := func(target []byte) ([]byte, error) {
		return values.fill(target, func(text string) string { return text })
	}
	if err := renderMarkdown(b, markdown.text.Bytes(), fillTarget, marked); err != nil {
		return Notes{}, err
	}
	filled, err := values.fill(marked.text.Bytes(), html.EscapeString)
	if err != nil {
		return Notes{}, err
	}
	return Notes{HTML: string(filled), Incomplete: values.incomplete}, nil
}

// placeholders stand in for the values that a template has printed. Each is mark, the value's number and an X.
type placeholders struct {
	*budget
	mark       string
	texts      []string
	incomplete bool
}

// hold keeps a value, and returns its placeholder.
func (p *placeholders) hold(value any) (string, error) {
	if err := p.spendText(weigh(value, 0)); err != nil {
		return "", err
	}
	text := valueText(value)
	p.incomplete = p.incomplete || strings.Contains(text, NotAvailable)
	p.texts = append(p.texts, text)
	return fmt.Sprintf("%s%dX", p.mark, len(p.texts)-1), nil
}

// fill replaces the placeholders in marked.
func (p *placeholders) fill(marked []byte, escape func(string) string) ([]byte, error) {
	out := &cappedBuffer{limit: maxHTML}
	before, rest, found := bytes.Cut(marked, []byte(p.mark))
	for found && out.err == nil {
		number, after, _ := bytes.Cut(rest, []byte("X"))
		i, err := strconv.Atoi(string(number))
		if err != nil || i < 0 || i >= len(p.texts) {
			return nil, errors.New("the Markdown has broken a value's placeholder")
		}
		if err := p.spendText(len(p.texts[i])); err != nil {
			return nil, err
		}
		_, _ = out.Write(append(bytes.Clone(before), escape(p.texts[i])...)) // out keeps its error.
		before, rest, found = bytes.Cut(after, []byte(p.mark))
	}
	_, err := out.Write(before)
	return out.text.Bytes(), err
}

// executionError keeps the file, the line and the cause, and leaves out the rewritten code that text/template quotes.
type executionError struct{ err error }

var quotedCode = regexp.MustCompile(`(?s)executing ".*?" at <.*?>: (error calling _\w+: )?`)

func (e executionError) Error() string {
	return fmt.Sprintf("%.500s", quotedCode.ReplaceAllString(e.err.Error(), ""))
}

func (e executionError) Unwrap() error { return e.err }
