// Package usage renders a module's USAGE.md.tmpl with a resource's live values.
//
// The template is the platform team's, but the values may be a requester's own text. So the
// Markdown is parsed with a placeholder wherever the template prints something, and the values go
// in afterwards as text: none can open a link or close a code block.
package usage

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Data is what a template can refer to.
type Data struct {
	Name        string
	Team        string
	Environment string
	Outputs     map[string]json.RawMessage
	Values      map[string]json.RawMessage
}

// Template is a parsed USAGE.md.tmpl.
type Template struct {
	root *template.Template
}

const holdFunc = "_hold"

// Parse reads a template.
func Parse(name, src string) (*Template, error) {
	// A carriage return would be pasted into a shell along with a snippet.
	src = strings.ReplaceAll(strings.TrimPrefix(src, "\ufeff"), "\r\n", "\n")
	root, err := template.New(name).Funcs(template.FuncMap{"shell": shellWord, "json": jsonText, holdFunc: fmt.Sprint}).Parse(src)
	if err != nil {
		return nil, err
	}
	for _, t := range root.Templates() {
		holdPrints(t.Root)
	}
	return &Template{root: root}, nil
}

// holdPrints ends every printing action with a call of holdFunc.
func holdPrints(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch n := node.(type) {
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				call := &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(holdFunc)}}
				n.Pipe.Cmds = append(n.Pipe.Cmds, call)
			}
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.RangeNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		}
		if branch != nil {
			holdPrints(branch.List)
			holdPrints(branch.ElseList)
		}
	}
}

// HTML renders the template. Raw HTML in the Markdown is left out.
func (t *Template) HTML(data Data) (string, error) {
	var plain, escaped []string
	// Starting with a digit, and this long, it can pass for neither a tag's name nor a link's scheme.
	mark := "0" + rand.Text() + rand.Text()
	hold := func(v any) string {
		placeholder := fmt.Sprintf("%s%dX", mark, len(plain))
		plain = append(plain, placeholder, valueText(v))
		escaped = append(escaped, placeholder, html.EscapeString(valueText(v)))
		return placeholder
	}
	root, err := t.root.Clone()
	if err != nil {
		return "", err
	}
	var markdown bytes.Buffer
	if err := root.Option("missingkey=error").Funcs(template.FuncMap{holdFunc: hold}).Execute(&markdown, data.decoded()); err != nil {
		return "", err
	}

	md := goldmark.New(goldmark.WithExtensions(extension.Table))
	doc := md.Parser().Parse(text.NewReader(markdown.Bytes()))
	fillDestinations(doc, strings.NewReplacer(plain...))
	var out strings.Builder
	if err := md.Renderer().Render(&out, markdown.Bytes(), doc); err != nil {
		return "", err
	}
	return strings.NewReplacer(escaped...).Replace(out.String()), nil
}

// fillDestinations puts values into link targets before rendering, so that the renderer's check
// for javascript: and the like sees them.
func fillDestinations(doc ast.Node, values *strings.Replacer) {
	_ = ast.Walk(doc, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok {
			link.Destination = []byte(values.Replace(string(link.Destination)))
		}
		if image, ok := node.(*ast.Image); ok {
			image.Destination = []byte(values.Replace(string(image.Destination)))
		}
		return ast.WalkContinue, nil
	})
}

// decodedData is Data as a template walks it. Outputs have whatever shape their module gives them.
type decodedData struct {
	Name, Team, Environment string
	Outputs, Values         map[string]any
}

func (d Data) decoded() decodedData {
	decode := func(raw map[string]json.RawMessage) map[string]any {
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
	return decodedData{d.Name, d.Team, d.Environment, decode(d.Outputs), decode(d.Values)}
}

func valueText(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	return jsonText(v)
}

func jsonText(v any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // Only what came from JSON gets here.
	return strings.TrimSuffix(b.String(), "\n")
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

func shellWord(v any) string { return ShellWord(valueText(v)) }

// ShellWord quotes s as one word for a POSIX shell.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
