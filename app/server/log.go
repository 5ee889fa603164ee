package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"golang.org/x/term"
)

// LogSettings say what a server writes to standard error.
type LogSettings struct {
	LogFormat string `env:"SUTLER_LOG_FORMAT" placeholder:"FORMAT" help:"json or text. The default is text on a terminal, and json elsewhere."`
	LogLevel  string `env:"SUTLER_LOG_LEVEL" placeholder:"LEVEL" help:"info, warn or error. The default is info, and warn for the demo."`
}

// Logger logs from usual up, unless the settings name a level.
func (s LogSettings) Logger(usual slog.Level) (*slog.Logger, error) {
	if err := usual.UnmarshalText([]byte(cmp.Or(strings.TrimSpace(s.LogLevel), usual.String()))); err != nil {
		return nil, fmt.Errorf("--log-level is %q, and has to be info, warn or error", s.LogLevel)
	}
	options := &slog.HandlerOptions{Level: usual}
	switch format := strings.ToLower(strings.TrimSpace(s.LogFormat)); {
	case format == "text", format == "" && term.IsTerminal(int(os.Stderr.Fd())):
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case format == "json", format == "":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return nil, fmt.Errorf("--log-format is %q, and has to be json or text", s.LogFormat)
}
