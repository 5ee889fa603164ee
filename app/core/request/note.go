package request

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// NoteKind is a sort of thing that a slot records about a field besides its value. A note is a comment, which the engine ignores:
//
//	# sutler: link points_to = dev/alpha/service/api host
//
// So git alone has it, and the seal, conflicts and reverts cover it like the values. The comments are a stored format.
// They count only before the first value, where no requester's text can be.
type NoteKind string

// The kinds of note.
const (
	// LinkNote says which output of which resource the field's value comes from.
	LinkNote NoteKind = "link"
	// SecretNote names the stored secret that is the field's value.
	SecretNote NoteKind = "secret"
)

var (
	noteKinds   = []NoteKind{LinkNote, SecretNote}
	notePattern = regexp.MustCompile(`(?i)^\s*#\s*sutler\s*:\s*(link|secret)\s+([\pL\pN_-]+)\s*=(.*)`)
)

// IsNote reports whether a line of text is a note.
func IsNote(line string) bool { return notePattern.MatchString(line) }

// Notes returns the notes of one kind, by field. The map is never nil.
func (c Content) Notes(kind NoteKind) map[string]string {
	notes := map[string]string{}
	head, _ := SplitHead(c.Text)
	for _, line := range head {
		match := notePattern.FindStringSubmatch(line)
		if match != nil && strings.EqualFold(match[1], string(kind)) {
			notes[match[2]] = strings.Join(strings.Fields(match[3]), " ")
		}
	}
	return notes
}

// NoteLines returns every note as a comment in its usual spelling and order, without a line end.
func (c Content) NoteLines() []string {
	var lines []string
	for _, kind := range noteKinds {
		lines = append(lines, noteLines(kind, c.Notes(kind))...)
	}
	return lines
}

func noteLines(kind NoteKind, byField map[string]string) []string {
	var lines []string
	for _, field := range slices.Sorted(maps.Keys(byField)) {
		lines = append(lines, "# sutler: "+string(kind)+" "+field+" = "+strings.Join(strings.Fields(byField[field]), " "))
	}
	return lines
}

// WithNotes returns the content with exactly those notes of that kind. Content that has them already, or is absent, stays as it is.
func (c Content) WithNotes(kind NoteKind, byField map[string]string) Content {
	if !c.Present || maps.Equal(c.Notes(kind), byField) {
		return c
	}
	lineEnd := "\n"
	if strings.Contains(c.Text, "\r\n") {
		lineEnd = "\r\n"
	}
	var b strings.Builder
	for _, each := range noteKinds {
		notes := c.Notes(each)
		if each == kind {
			notes = byField
		}
		for _, line := range noteLines(each, notes) {
			b.WriteString(line + lineEnd)
		}
	}
	head, rest := SplitHead(c.Text)
	c.Text = b.String() + strings.Join(slices.DeleteFunc(head, IsNote), "") + rest
	return c
}

// WithNotesOf returns the content with the notes that other has, and no more.
func (c Content) WithNotesOf(other Content) Content {
	for _, kind := range noteKinds {
		c = c.WithNotes(kind, other.Notes(kind))
	}
	return c
}

// WithNoteChanges returns the content with those notes added, changed or removed that the edit adds, changes or removes.
func (c Content) WithNoteChanges(e Edit) Content {
	for _, kind := range noteKinds {
		notes, before, after := c.Notes(kind), e.Before.Notes(kind), e.After.Notes(kind)
		for field := range before {
			if _, kept := after[field]; !kept {
				delete(notes, field)
			}
		}
		for field, value := range after {
			if before[field] != value {
				notes[field] = value
			}
		}
		c = c.WithNotes(kind, notes)
	}
	return c
}

// SplitHead returns the comments and blank lines that a text starts with, each with its line end, and the text after them.
func SplitHead(text string) (head []string, rest string) {
	rest = strings.TrimPrefix(text, "\ufeff")
	for line := range strings.Lines(rest) {
		content := strings.TrimSpace(line)
		if content != "" && !strings.HasPrefix(content, "#") {
			break
		}
		head = append(head, line)
		rest = rest[len(line):]
	}
	return head, rest
}
