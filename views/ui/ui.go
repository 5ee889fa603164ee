// Package ui is the design system: the small parts that pages are built from. It knows nothing of
// requests. Its tokens are in static/tokens.css, and its styles in static/components.css.
package ui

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

const circle = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0"

// icons are drawn on a grid of 24.
var icons = map[string]string{
	"check":    "M5 12.5l4.5 4.5L19 7.5",
	"cross":    "M6 6l12 12M18 6 6 18",
	"minus":    "M7 12h10",
	"plus":     "M12 5v14M5 12h14",
	"tilde":    "M4 14c2-6 6-5 8-2s6 4 8-2",
	"swap":     "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
	"arrow":    "M4 12h15M13 6l6 6-6 6",
	"spinner":  "M12 3a9 9 0 1 0 9 9",
	"clock":    circle + "M12 7v5l3 2",
	"alert":    "M12 4 2.5 20h19zM12 10v4M12 17v.1",
	"info":     circle + "M12 11v5M12 8v.1",
	"pencil":   "M4 20l1-5L16 4l4 4L9 19z",
	"play":     "M8 5v14l11-7z",
	"file":     "M6 3h8l5 5v13H6zM9 13h7M9 17h7",
	"merge":    "M7 4v16M7 7c0 5 4 7 9 7M16 14a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
	"user":     "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M4 21c1-4 4-6 8-6s7 2 8 6",
	"bell":     "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4",
	"comment":  "M4 5h16v11H10l-4 4v-4H4z",
	"search":   "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l5 5",
	"inbox":    "M3 13l3-8h12l3 8v6H3zM3 13h5l1 3h6l1-3h5",
	"key":      "M3 15a4 4 0 1 0 8 0 4 4 0 1 0-8 0M10 12l9-8M16 7l3 3",
	"download": "M12 4v11M7 11l5 5 5-5M5 20h14",
	"bundle":   "M4 4h7v7H4zM13 4h7v7h-7zM4 13h7v7H4zM13 13h7v7h-7z",
	"storage":  "M4 6c0-3.5 16-3.5 16 0s-16 3.5-16 0l2 13c.5 2.5 11.5 2.5 12 0l2-13",
	"compute":  "M6 6h12v12H6zM10 10h4v4h-4zM9 3v3M15 3v3M9 18v3M15 18v3M3 9h3M3 15h3M18 9h3M18 15h3",
	"network":  circle + "M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18",
}

// iconPath gives a box for a name that it does not know.
func iconPath(name string) string {
	if path, known := icons[name]; known {
		return path
	}
	return "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9"
}
