package tfvars

import (
	"errors"
	"slices"
	"strings"
)

// HasComments reports whether the file's syntax has comments. JSON has none.
func (m *Map) HasComments() bool { return !m.file.isJSON() }

// Comments returns the lines that an entry starts with, between its brace and its first attribute, for which ours is true.
func (m *Map) Comments(key string, ours func(line string) bool) []string {
	var lines []string
	for _, s := range m.commentSpans(key, ours) {
		lines = append(lines, strings.TrimSpace(m.file.source(s)))
	}
	return lines
}

func (m *Map) commentSpans(key string, ours func(line string) bool) []span {
	it, found := m.entries[key]
	if !found || it.value.shape != keyed || !m.HasComments() {
		return nil
	}
	var spans []span
	start := it.value.start + 1
	for line := range strings.Lines(m.file.text[start:m.file.skip(start, true)]) {
		if ours(line) && m.file.lineStart(start) == start {
			spans = append(spans, span{start, start + len(line)})
		}
		start += len(line)
	}
	return spans
}

// PutComments returns the file with lines in the place of what Comments returns. The entry has to exist.
func (m *Map) PutComments(key string, ours func(line string) bool, lines []string) (string, error) {
	f := m.file
	if slices.Equal(m.Comments(key, ours), lines) {
		return f.bom + f.text, nil
	}
	it, found := m.entries[key]
	if !found || !m.HasComments() {
		return "", m.unsafe(key, errors.New("it has no place for a comment"))
	}
	var splices []splice
	if len(lines) > 0 {
		splices = append(splices, f.commentsAtStart(it.value, lines))
	}
	for _, s := range m.commentSpans(key, ours) {
		splices = append(splices, splice{span: s})
	}
	return m.edit(key, it.value.evaluate(), func(*Map) []splice {
		once := splices
		splices = nil
		return once
	})
}

// commentsAtStart adds comments after an object's opening brace, each on a line of its own.
func (f *File) commentsAtStart(n node, lines []string) splice {
	s := f.style(n)
	indent := f.indent(n.start) + s.unit
	text := indent + strings.Join(lines, s.eol+indent) + s.eol
	if line := f.nextLine(n.start + 1); line >= 0 {
		return splice{at(line), text}
	}
	rest := strings.TrimLeft(f.text[n.start+1:], " \t")
	return splice{span{n.start + 1, len(f.text) - len(rest)}, s.eol + text + indent}
}
