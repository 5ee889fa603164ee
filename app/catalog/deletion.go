package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Deletion is what an environment demands of a request to delete, apart from the grace period in its Rules.
type Deletion struct {
	Forbidden, NeedsTicket bool
}

type deleteBlock struct {
	Allow  *bool  `hcl:"allow,optional"`
	Ticket bool   `hcl:"ticket,optional"`
	Grace  string `hcl:"grace,optional"`
}

func (b *deleteBlock) rule() (rule Deletion, grace time.Duration, err error) {
	if b == nil {
		return rule, 0, nil
	}
	if b.Grace != "" {
		if grace, err = ParseSpan(b.Grace); err != nil {
			return rule, 0, fmt.Errorf("grace is %q: %w", b.Grace, err)
		}
	}
	return Deletion{Forbidden: b.Allow != nil && !*b.Allow, NeedsTicket: b.Ticket}, grace, nil
}

var (
	spanPart  = regexp.MustCompile(`^([0-9]{1,5}(?:\.[0-9]+)?) ?([a-z]+),? ?`)
	spanUnits = map[string]time.Duration{"seconds": time.Second, "minutes": time.Minute, "hours": time.Hour, "days": 24 * time.Hour, "weeks": 7 * 24 * time.Hour}
	errSpan   = errors.New(`write a length of time with its unit, such as "90m", "12 hours" or "7d"`)
)

// ParseSpan reads a length of time, such as "7d", "1 week" or "1h 30min", of up to ten years.
func ParseSpan(text string) (time.Duration, error) {
	var total float64
	for rest := strings.ToLower(strings.Join(strings.Fields(text), " ")); ; {
		match := spanPart.FindStringSubmatch(rest)
		if match == nil {
			return 0, errSpan
		}
		n, _ := strconv.ParseFloat(match[1], 64) // It is digits.
		word, unit := strings.NewReplacer("secs", "sec", "mins", "min", "hrs", "h", "hr", "h").Replace(match[2]), time.Duration(0)
		for name, length := range spanUnits {
			if strings.HasPrefix(name, word) {
				unit = length
			}
		}
		if total += n * float64(unit); unit == 0 || total > float64(3660*spanUnits["days"]) {
			return 0, errSpan
		}
		if rest = rest[len(match[0]):]; rest == "" {
			return time.Duration(total), nil
		}
	}
}
