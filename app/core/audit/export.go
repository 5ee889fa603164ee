package audit

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"regexp"
	"strconv"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
)

// Format is a way to write the log out. Its value is the file's extension.
type Format string

// The formats.
const (
	// JSONLines keeps every text exactly.
	JSONLines Format = "jsonl"
	// CSV is for spreadsheets.
	CSV Format = "csv"
)

// ParseFormat reads a format's name. A blank one is JSON Lines.
func ParseFormat(name string) (Format, error) {
	switch Format(request.CleanName(name)) {
	case JSONLines, "":
		return JSONLines, nil
	case CSV:
		return CSV, nil
	}
	return "", fault.InvalidField("format", "Choose jsonl or csv.")
}

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == CSV {
		return "text/csv; charset=utf-8"
	}
	return "application/jsonl"
}

// Write writes the entries until they end or fail.
func (f Format) Write(w io.Writer, entries iter.Seq2[Entry, error]) error {
	if f == CSV {
		return writeCSV(w, entries)
	}
	return writeJSONLines(w, entries)
}

func writeJSONLines(w io.Writer, entries iter.Seq2[Entry, error]) error {
	encoder := json.NewEncoder(w)
	for entry, err := range entries {
		if err != nil {
			return err
		}
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
	return nil
}

func writeCSV(w io.Writer, entries iter.Seq2[Entry, error]) error {
	table := csv.NewWriter(w)
	if err := table.Write(columns); err != nil {
		return err
	}
	for entry, err := range entries {
		if err != nil {
			return err
		}
		if err := table.Write(entry.cells()); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}

// columns is the CSV header. Without the byte order mark in front, Excel garbles every name that is not ASCII.
var columns = []string{
	"\ufeffid", "time", "actor_id", "actor", "actor_email", "via", "address", "action", "result",
	"team", "resource", "request", "revision", "seal", "detail", "ticket",
}

// formula finds what a spreadsheet would run. A cell may also begin after a semicolon, a tab or a
// line end, in one that splits rows on another separator than the comma and so misreads the quotes.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([\p{Z}\p{Cf}"]*[=+\-@＝＋－＠])`)

func (e Entry) cells() []string {
	cells := []string{
		strconv.FormatInt(e.ID, 10), e.Time.Format(time.RFC3339Nano), e.ActorID, e.Actor, e.ActorEmail, e.Via, e.Address,
		string(e.Action), string(e.Result), e.Team, e.Resource, e.Request, strconv.Itoa(e.Revision), e.Seal, e.Detail, e.Ticket,
	}
	for i, cell := range cells {
		cells[i] = formula.ReplaceAllString(cell, "$1'$2")
	}
	return cells
}
