package drift

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/request"
)

// Schedule says when resources are checked. Each is a flag and an environment variable.
type Schedule struct {
	DriftEvery  time.Duration `env:"SUTLER_DRIFT_EVERY" default:"24h" help:"How often each root module is checked for drift. With 0, checks run only when someone starts one."`
	DriftWindow string        `env:"SUTLER_DRIFT_WINDOW" default:"01:00-05:00" help:"If --drift-every is a whole number of days, the checks are spread over these hours, in the server's time zone."`
	HealthEvery time.Duration `env:"SUTLER_HEALTH_EVERY" default:"5m" help:"How often each resource's health is checked."`
}

const day = 24 * time.Hour

// Check refuses settings that cannot be kept to.
func (s Schedule) Check() error {
	if s.HealthEvery < time.Second || s.DriftEvery != 0 && s.DriftEvery < time.Second {
		return errors.New("--health-every must be a second or more, and so must --drift-every unless it is 0")
	}
	_, _, err := s.window()
	return err
}

func (s Schedule) window() (start, length time.Duration, err error) {
	var at [2]time.Duration
	from, to, _ := strings.Cut(strings.NewReplacer(" ", "", "–", "-", ".", ":").Replace(s.DriftWindow), "-")
	for i, text := range []string{from, to} {
		if !strings.Contains(text, ":") {
			text += ":00"
		}
		clock, err := time.Parse("15:04", strings.Replace(text, "24:00", "0:00", 1))
		if err != nil {
			return 0, 0, fmt.Errorf("--drift-window is %q, and must be like 01:00-05:00", s.DriftWindow)
		}
		at[i] = time.Duration(clock.Hour())*time.Hour + time.Duration(clock.Minute())*time.Minute
	}
	return at[0], (at[1]-at[0]+day-1)%day + 1, nil
}

// NextDrift is a root's first turn after now. Each root has its own, and keeps it across restarts.
func (s Schedule) NextDrift(root request.RootID, now time.Time) time.Time {
	if s.DriftEvery == 0 {
		return now.AddDate(100, 0, 0)
	}
	digest := sha256.Sum256([]byte(root))
	share := func(i int, of time.Duration) time.Duration {
		return time.Duration(float64(of) * float64(binary.BigEndian.Uint32(digest[4*i:])) / (1 << 32))
	}
	offset := share(0, s.DriftEvery)
	if s.DriftEvery%day == 0 {
		start, length, _ := s.window() // Check has read it.
		_, zone := now.Zone()
		offset = offset.Truncate(day) + start + share(1, length) - time.Duration(zone)*time.Second
	}
	return now.Add(-offset).Truncate(s.DriftEvery).Add(offset + s.DriftEvery)
}
