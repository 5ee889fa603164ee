package cli

import (
	"encoding/json"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/sutler-portal/sutler/app/core/printable"
)

// plain replaces the characters with which other people's text could move the cursor, or reorder what is around it.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// sheet is output in columns. Nothing reaches the terminal through it but plain text.
type sheet struct{ text strings.Builder }

// line adds a row. It keeps each cell's own lines in its column, behind a bar, so that none can pass for a line of Sutler's.
func (s *sheet) line(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.NewReplacer("\t", " ", "\n", "\n"+strings.Repeat("\t", i)+"| ").Replace(plain(cell))
	}
	s.text.WriteString(strings.Join(cells, "\t") + "\n")
}

// note adds a row with the label for each text that is not blank.
func (s *sheet) note(label string, texts ...string) {
	for _, text := range texts {
		if text != "" {
			s.line("  "+label, text)
		}
	}
}

func (s *sheet) heading(title string) { s.text.WriteString("\n" + plain(title) + "\n") }

func (s *sheet) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(w, s.text.String()); err != nil {
		return err
	}
	return w.Flush()
}

func printJSON(out io.Writer, v any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(out, printable.Text(text.String())) // JSON itself leaves DEL and the C1 controls raw.
	return err
}
