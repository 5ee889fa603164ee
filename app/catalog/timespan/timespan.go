// Package timespan reads a length of time as people write it, in sutler.hcl or on a form.
package timespan

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day     = 24 * time.Hour
	longest = 3660 * day
)

var (
	part          = regexp.MustCompile(`^([0-9]{1,5}(?:\.[0-9]+)?) ?([a-z]+),? ?`)
	units         = map[string]time.Duration{"seconds": time.Second, "minutes": time.Minute, "hours": time.Hour, "days": day, "weeks": 7 * day}
	abbreviations = strings.NewReplacer("secs", "sec", "mins", "min", "hrs", "h", "hr", "h")

	errInvalid = errors.New(`write a length of time with its unit, such as "90m", "12 hours" or "7d"`)
)

// Parse reads a length of time, such as "7d", "1 week" or "1h 30min", of up to ten years.
func Parse(text string) (time.Duration, error) {
	var total float64
	rest := strings.ToLower(strings.Join(strings.Fields(text), " "))
	for {
		match := part.FindStringSubmatch(rest)
		if match == nil {
			return 0, errInvalid
		}
		n, _ := strconv.ParseFloat(match[1], 64) // It is digits.
		unit := unitOf(match[2])
		total += n * float64(unit)
		if unit == 0 || total > float64(longest) {
			return 0, errInvalid
		}
		rest = rest[len(match[0]):]
		if rest == "" {
			return time.Duration(total), nil
		}
	}
}

// unitOf returns the unit whose name starts with word, or 0.
func unitOf(word string) time.Duration {
	word = abbreviations.Replace(word)
	for name, length := range units {
		if strings.HasPrefix(name, word) {
			return length
		}
	}
	return 0
}
