package input_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/internal/input"
)

var (
	freezeEnd = input.Deadline{Field: "until", Subject: "A freeze", MaxDays: 90}
	tuesday   = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
)

// read gives the end that the text names, or else the complaint.
func read(field input.Deadline, text string, now time.Time) string {
	var problems input.Problems
	end := field.Read(text, now, &problems)
	if len(problems) > 0 {
		return problems[0].Message
	}
	return end.Format("ends 2006-01-02 15:04")
}

func TestAnEndIsReadAsPeopleWriteIt(t *testing.T) {
	for want, texts := range map[string][]string{
		"ends 2030-01-01 13:30": {
			"90m", "1h30m", " 1 Hour, 30 mins ", "1.5 hrs", "2030-01-01 13:30", "2030/1/1  13:30 utc", "2030-01-01t14:30+01:00",
			"2030-01-01T13:30:00.000Z", "2030-01-02 00:30 +11:00", "today 13:30", "1 Jan at 1:30 pm",
		},
		"ends 2030-01-02 00:00": {"today", "Tuesday", "tues", "1 Jan"},
		"ends 2030-01-03 00:00": {"2030-01-02", "2030.1.2", "tomorrow", "Tomorrow.", "3 Jan 2030, 00:00 UTC"},
		"ends 2030-01-04 17:00": {"Friday 17:00", "next Friday at 5pm", "Fri, 4 Jan 2030, 17:00 UTC"},
		"ends 2030-01-05 00:00": {"friday", "until Fri", "next Friday", "this friday", "4 Jan 2030", "january 4, 2030", "Friday, 4 January"},
		"ends 2030-01-08 12:00": {"7d", "7 days", "1 week", "for a week", "168h"},
		"ends 2030-01-09 00:00": {"next Tuesday"},
		"ends 2030-02-01 00:00": {"31 Jan", "Jan 31", "JANUARY 31st", "the 31st of January", "31. Jan", "Jan. 31", "31-Jan-2030", "31\u00a0jan"},
		"ends 2030-03-01 12:00": {"2 months", "for 2 Months", "in 2mo"},
		"cannot read this":      {"", "4", "1,5h", "2030-01-02 10:00 CET", "-1h", "31 Feb", "Monday 4 Jan", "Friday 25:00", "next", "Jan"},
		"the day first":         {"01/02/2030", "1.2.2030", "31/1", "01-02-30"},
		"which has passed":      {"2029-12-31", "0h", "today 11:00"},
		"90 days at most":       {"91d", "1y", "3 Sept"},
	} {
		for _, text := range texts {
			if got := read(freezeEnd, text, tuesday); !strings.Contains(got, want) {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}

func TestADateWithoutAYearIsTheNextOneToCome(t *testing.T) {
	december := time.Date(2031, 12, 20, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{"31 Dec": "ends 2032-01-01 00:00", "31 Jan": "ends 2032-02-01 00:00", "Feb 29": "ends 2032-03-01 00:00"} {
		if got := read(freezeEnd, text, december); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestABareMIsMinutesForScriptsAndAmbiguousOnAPage(t *testing.T) {
	onPage := freezeEnd
	onPage.OnPage = true
	for _, tt := range []struct {
		field      input.Deadline
		text, want string
	}{
		{freezeEnd, "3m", "ends 2030-01-01 12:03"},
		{onPage, "3m", "minutes or months"},
		{onPage, "for 3 M", "minutes or months"},
		{onPage, "3 min", "ends 2030-01-01 12:03"},
		{onPage, "1h30m", "ends 2030-01-01 13:30"},
	} {
		if got := read(tt.field, tt.text, tuesday); !strings.Contains(got, tt.want) {
			t.Errorf("%q gives %s, want %s", tt.text, got, tt.want)
		}
	}
}

func TestAnEndThatSutlerHasWrittenIsReadBack(t *testing.T) {
	midnight := time.Date(2030, 2, 1, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		input.DeadlineText(midnight):                  midnight,
		input.DeadlineText(midnight.Add(time.Hour)):   midnight.Add(time.Hour),
		input.DeadlineText(midnight.Add(time.Second)): midnight.Add(time.Second),
		request.EndDate(midnight):                     midnight,
		request.EndDate(midnight.Add(time.Hour)):      midnight.Add(time.Hour),
	} {
		var problems input.Problems
		if got := freezeEnd.Read(text, tuesday, &problems); !got.Equal(want) {
			t.Errorf("%q gives %s (%v), want %s", text, got, problems, want)
		}
	}
}
