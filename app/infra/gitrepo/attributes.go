package gitrepo

import (
	"bytes"
	"io/fs"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"
)

// Attributes says what a checkout does to files, by the repo's .gitattributes. It is not safe for concurrent use.
type Attributes struct {
	files fs.FS
	// rules are those of each directory that was looked at.
	rules map[string][]gitattributes.MatchAttribute
}

// ReadAttributes reads each .gitattributes when it is first needed.
func ReadAttributes(files fs.FS) *Attributes {
	return &Attributes{files: files, rules: map[string][]gitattributes.MatchAttribute{}}
}

// CheckedOut returns a file's content with the line ends that a checkout gives it.
func (a *Attributes) CheckedOut(name string, content []byte) []byte {
	states := a.statesOf(name)
	switch text := states["text"]; {
	case states["eol"] != "crlf" || text == unset:
		return content
	case text == "auto" && bytes.ContainsAny(content, "\r\x00"): // Git leaves alone what is binary, or was committed with such line ends.
		return content
	}
	plain := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n"))
}

// Rewriting names the attribute by which a checkout changes more of a file than its line ends, such as "filter=lfs", or is "".
func (a *Attributes) Rewriting(name string, content []byte) string {
	states := a.statesOf(name)
	for _, attribute := range []string{"filter", "working-tree-encoding"} {
		if value := states[attribute]; value != "" && value != set && value != unset {
			return attribute + "=" + value
		}
	}
	if states["ident"] == set && bytes.Contains(content, []byte("$Id")) {
		return "ident"
	}
	return ""
}

// The states of an attribute that has no value. A value cannot hold a space.
const (
	set   = "is set"
	unset = "is unset"
)

// statesOf returns the state of each attribute for a file. Later lines and deeper files win, as in git. The library's own matcher
// lets earlier ones win.
func (a *Attributes) statesOf(name string) map[string]string {
	states, parts := map[string]string{}, strings.Split(name, "/")
	for depth := range parts {
		for _, rule := range a.rulesIn(parts[:depth]) {
			if rule.Pattern != nil && rule.Pattern.Match(parts) {
				a.apply(states, rule.Attributes, true)
			}
		}
	}
	return states
}

func (a *Attributes) apply(states map[string]string, attributes []gitattributes.Attribute, withMacros bool) {
	for _, attribute := range attributes {
		switch name := attribute.Name(); {
		case attribute.IsUnset():
			states[name] = unset
		case !attribute.IsSet():
			states[name] = attribute.Value()
		case name == "binary":
			states["text"] = unset
		default:
			states[name] = set
			if withMacros {
				a.apply(states, a.macro(name), false)
			}
		}
	}
}

func (a *Attributes) macro(name string) []gitattributes.Attribute {
	for _, rule := range a.rulesIn(nil) {
		if rule.Pattern == nil && rule.Name == name {
			return rule.Attributes
		}
	}
	return nil
}

// rulesIn reads a directory's .gitattributes. It skips a file or a line that cannot be read, as git does.
func (a *Attributes) rulesIn(dir []string) []gitattributes.MatchAttribute {
	name := path.Join(path.Join(dir...), ".gitattributes")
	rules, read := a.rules[name]
	if read {
		return rules
	}
	text, _ := fs.ReadFile(a.files, name)
	for line := range strings.Lines(string(text)) {
		rule, err := gitattributes.ParseAttributesLine(line, dir, len(dir) == 0)
		// A pattern that ends in a slash matches no file. The library panics on it, and on two slashes in a row.
		if err == nil && rule.Name != "" && !strings.HasSuffix(rule.Name, "/") && !strings.Contains(rule.Name, "//") {
			rules = append(rules, rule)
		}
	}
	a.rules[name] = rules
	return rules
}
