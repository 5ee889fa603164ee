package audit_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sutler-portal/sutler/app/core/audit"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/testkit/proptest"
)

func TestEveryKindOfEventHasAnActionAndAResult(t *testing.T) {
	src, err := os.ReadFile("../request/event.go")
	kinds := regexp.MustCompile(`EventKind = "(\w+)"`).FindAllSubmatch(src, -1)
	if err != nil || len(kinds) < 20 {
		t.Fatalf("found %d kinds, %v", len(kinds), err)
	}
	for _, kind := range kinds {
		e := audit.OfEvent(&request.Request{}, request.Event{Kind: request.EventKind(kind[1])})
		if !slices.Contains(audit.Actions, e.Action) || !slices.Contains(audit.Results, e.Result) {
			t.Errorf("%s is logged as %q with the result %q", kind[1], e.Action, e.Result)
		}
	}
}

func export(t interface{ Fatal(...any) }, format audit.Format, e audit.Entry) string {
	var out bytes.Buffer
	if err := format.Write(&out, func(yield func(audit.Entry, error) bool) { yield(e, nil) }); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNoTextBecomesAFormulaAndJSONLinesKeepsItExactly(t *testing.T) {
	piece := rapid.SampledFrom([]string{"=", "+", "-", "@", "＝", " ", "\u00a0", "\t", "\r", "\n", ";", ",", `"`, "SUM(A1)", "é"})
	proptest.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "")
		entry := audit.Entry{Actor: text, ActorEmail: text, Via: text, Detail: text, Ticket: text}
		file := export(t, audit.CSV, entry)
		rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("%q is %d rows, %v", file, len(rows), err)
		}
		if got := strings.ReplaceAll(rows[1][14], "'", ""); got != strings.ReplaceAll(text, "\r\n", "\n") && !strings.Contains(text, "\r") {
			t.Fatalf("%q came out as %q", text, rows[1][14])
		}
		// The second list is what a spreadsheet sees that splits on other separators and minds no quotes.
		for _, cell := range slices.Concat(rows[1], strings.FieldsFunc(file, func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) })) {
			if cell = strings.TrimLeft(cell, " \u00a0\t\r\n\""); strings.IndexAny(cell, "=+-@＝") == 0 {
				t.Fatalf("%q gives the cell %q", text, cell)
			}
		}
		var back audit.Entry
		if line := export(t, audit.JSONLines, entry); json.Unmarshal([]byte(line), &back) != nil || back != entry || strings.Count(line, "\n") != 1 {
			t.Fatalf("%q came out as %q", text, line)
		}
	})
}

func TestTheCSVHasEveryFieldOfTheJSON(t *testing.T) {
	e := audit.Entry{
		ID: 1, Time: time.Unix(2, 0).UTC(), ActorID: "c", Actor: "d", ActorEmail: "e", Via: "f", Address: "g", Action: "h", Result: "i",
		Team: "j", Resource: "k", Request: "l", Revision: 3, Seal: "m", Detail: "n", Ticket: "o",
	}
	var fields map[string]json.RawMessage
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(export(t, audit.CSV, e), "\ufeff"))).ReadAll()
	if err := errors.Join(err, json.Unmarshal([]byte(export(t, audit.JSONLines, e)), &fields)); err != nil || len(rows[0]) != len(fields) {
		t.Fatalf("%v against %s, %v", rows, fields, err)
	}
	for i, column := range rows[0] {
		if want := strings.Trim(string(fields[column]), `"`); rows[1][i] != want {
			t.Errorf("%s is %q, want %q", column, rows[1][i], want)
		}
	}
}

func TestAFilterAsPeopleTypeIt(t *testing.T) {
	want := audit.Filter{
		Actor: "josé", Team: "alpha", Action: audit.Approve,
		From: time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), To: time.Date(2026, 3, 4, 23, 59, 59, 999e6, time.UTC),
	}
	for _, day := range []string{"2026-03-04", " 2026/3/4 ", "2026.03.04"} {
		if got, err := (audit.Query{Actor: " JOSÉ", Team: "Alpha ", Action: "Request.Approve", From: day, To: day}).Filter(time.Now()); err != nil || got != want {
			t.Errorf("%q gives %+v, %v", day, got, err)
		}
	}
	for want, q := range map[string]audit.Query{
		"from: Write the year first": {From: "03/04/2026"},
		"to: This is before":         {From: "2026-03-04T10:00:00+02:00", To: "2026-03-03"},
		"action: There is no such":   {Action: "approve"},
		"result: Choose":             {Result: "good"},
		"actor: Keep this":           {Actor: "a\x00"},
	} {
		if _, err := q.Filter(time.Now()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v gives %v, want %q", q, err, want)
		}
	}
}

func TestADateCoversTheDayMinuteOrSecondThatItNames(t *testing.T) {
	now := time.Date(2026, 12, 30, 23, 0, 0, 0, time.UTC)
	for want, spellings := range map[string][]string{
		"29 00:00:00.000 to 29 23:59:59.999": {
			"2026-12-29", "20261229", "29 Dec 2026", "29th december 2026", "29. Dec 2026", "December 29th, 2026", "29-Dec-2026", " Yesterday",
		},
		"30 00:00:00.000 to 30 23:59:59.999": {"today"},
		"29 02:00:00.000 to 29 02:00:59.999": {
			"2026-12-29 02:00", "2026-12-29  2:00 utc", "2026/12/29 02:00", "2026-12-29T02:00", "2026-12-29t02:00z", "2026-12-29 03:00 +01:00",
			"29 Dec 2026, 02:00 UTC", "Dec 29, 2026 2:00 am", "2026-12-29 2am",
		},
		"29 02:00:07.000 to 29 02:00:07.999": {"2026-12-29 02:00:07", "29 Dec 2026, 02:00:07 UTC"},
		"29 02:00:07.000 to 29 02:00:07.000": {"2026-12-29T02:00:07Z", "2026-12-29T04:00:07+02:00"},
	} {
		for _, typed := range spellings {
			f, err := audit.Query{From: typed, To: typed}.Filter(now)
			const layout = "02 15:04:05.000"
			if got := f.From.UTC().Format(layout) + " to " + f.To.UTC().Format(layout); err != nil || got != want {
				t.Errorf("%q gives %s, %v, want %s", typed, got, err, want)
			}
		}
	}
	for _, typed := range []string{"12/11/2026", "12.11.2026 02:00", "2026-13-01", "2026-12-29 25:00", "2026-12-29 02:00 CET", "soon"} {
		if f, err := (audit.Query{From: typed}).Filter(now); err == nil {
			t.Errorf("%q is taken for %s", typed, f.From)
		}
	}
}
