package apptest

import (
	"encoding/json"
	"net/http"
	"strings"
)

// MetricsToken is the bearer token that Probe sends.
const MetricsToken = "metrics-token-4e1b"

// Probe gets a path that is for machines, such as /readyz.
func (s *Server) Probe(path string) Reply {
	s.T.Helper()
	return Send(s.T, http.DefaultClient, "GET", s.URL+path, nil, "Authorization", "Bearer "+MetricsToken)
}

// AwaitMetrics returns once /metrics has those lines.
func (s *Server) AwaitMetrics(lines ...string) string {
	s.T.Helper()
	var text string
	for _, line := range lines {
		Eventually(s.T, "/metrics says "+line, func() bool {
			text = s.Probe("/metrics").Expect(200).Body
			return strings.Contains(text, "\n"+line+"\n")
		})
	}
	return text
}

// LogLine is one line of the server's log.
type LogLine struct{ Level, Msg, Request, Run, Environment, Purpose, Result, Line string }

// LogLines fails on anything but JSON, apart from what `serve` says on standard output.
func (s *Server) LogLines() (lines []LogLine) {
	s.T.Helper()
	for text := range strings.Lines(s.Read("server.log")) {
		var line LogLine
		if !strings.HasPrefix(text, "Sutler is serving") && !strings.HasPrefix(text, "Its redirect URI") {
			Must(s.T, json.Unmarshal([]byte(text), &line))
			lines = append(lines, line)
		}
	}
	return lines
}
