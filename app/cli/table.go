package cli

import (
	"context"
	"fmt"
	"strings"
)

// Output chooses between text for people and JSON for scripts.
type Output struct {
	JSON bool `help:"Print JSON."`
}

// show prints an answer of the API as it is, or as describe puts it on a sheet.
func (o Output) show(t Terminal, answer any, describe func(*sheet)) error {
	if o.JSON {
		return printJSON(t.Out, answer)
	}
	var s sheet
	describe(&s)
	return s.print(t.Out)
}

// Listing is what the commands share that print a list.
type Listing struct {
	Limit      int `short:"n" default:"50" help:"The most rows to print."`
	Output     `embed:""`
	Connection `embed:""`
}

// table says how a list is printed for people.
type table[T any] struct {
	// header has the titles of the columns, with commas between them.
	header string
	row    func(T) []string
	// empty is what to say of a list without items.
	empty string
}

// list prints the list at a path of the API.
func (tb table[T]) list(ctx context.Context, t Terminal, l Listing, path string) error {
	c, err := l.open(t)
	if err != nil {
		return err
	}
	if l.Limit < 1 {
		return fail(ExitInvalid, "--limit must be 1 or more.")
	}
	items, err := fetchAll[T](ctx, c, path, l.Limit)
	if err != nil {
		return err
	}
	return tb.print(t, l.Output, items)
}

func (tb table[T]) print(t Terminal, o Output, items []T) error {
	if len(items) == 0 && !o.JSON {
		_, err := fmt.Fprintln(t.Err, tb.empty)
		return err
	}
	return o.show(t, items, func(s *sheet) { tb.addTo(s, items) })
}

func (tb table[T]) addTo(s *sheet, items []T) {
	s.line(strings.Split(tb.header, ",")...)
	for _, item := range items {
		s.line(tb.row(item)...)
	}
}

// section adds the table under a title, or says that it has no items.
func (tb table[T]) section(s *sheet, title string, items []T) {
	if s.text.Len() > 0 {
		s.line()
	}
	if len(items) == 0 {
		s.line(tb.empty)
		return
	}
	s.line(title)
	tb.addTo(s, items)
}
