// Package ui holds the small parts that pages are built from. It knows nothing of requests.
package ui

import (
	"time"

	"github.com/dustin/go-humanize"
)

// Tone is a status colour. It always comes with an icon or a word, so that colour is never the only cue.
type Tone string

// The tones.
const (
	Plain Tone = "plain"
	Good  Tone = "good"
	Busy  Tone = "busy"
	Wait  Tone = "wait"
	Bad   Tone = "bad"
)

func (t Tone) icon() string {
	return map[Tone]string{Plain: "minus", Good: "check", Busy: "spinner", Wait: "clock", Bad: "alert"}[t]
}

// iconPath draws an icon on a grid of 24. A name that it does not know gives a box.
func iconPath(name string) string {
	const circle = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0"
	path, known := map[string]string{
		"check":   "M5 12.5l4.5 4.5L19 7.5",
		"cross":   "M6 6l12 12M18 6 6 18",
		"minus":   "M7 12h10",
		"plus":    "M12 5v14M5 12h14",
		"spinner": "M12 3a9 9 0 1 0 9 9",
		"clock":   circle + "M12 7v5l3 2",
		"alert":   "M12 4 2.5 20h19zM12 10v4M12 17v.1",
		"info":    circle + "M12 11v5M12 8v.1",
		"pencil":  "M4 20l1-5L16 4l4 4L9 19z",
		"play":    "M8 5v14l11-7z",
		"file":    "M6 3h8l5 5v13H6zM9 13h7M9 17h7",
		"merge":   "M7 4v16M7 7c0 5 4 7 9 7M16 14a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
		"user":    "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4 21c1-4 4-6 8-6s7 2 8 6",
		"storage": "M4 6c0-3.5 16-3.5 16 0s-16 3.5-16 0l2 13c.5 2.5 11.5 2.5 12 0l2-13",
		"compute": "M6 6h12v12H6zM10 10h4v4h-4zM9 3v3M15 3v3M9 18v3M15 18v3M3 9h3M3 15h3M18 9h3M18 15h3",
		"network": circle + "M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18",
	}[name]
	if !known {
		return "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9"
	}
	return path
}

func ago(t, now time.Time) string {
	if now.Sub(t) < time.Minute {
		return "just now"
	}
	return humanize.RelTime(t, now, "ago", "from now")
}
