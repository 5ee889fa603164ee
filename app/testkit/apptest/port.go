package apptest

import (
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// reservePort returns a free TCP port that no other test takes until this one ends, even while its server is down.
// It lies below the ports that Sutler picks by itself. A UDP socket with the same number holds it against other tests, in any process.
func reservePort(t testing.TB) string {
	t.Helper()
	var listen net.ListenConfig
	for range 100 {
		port := strconv.Itoa(12000 + rand.IntN(8000))
		reservation, err := listen.ListenPacket(t.Context(), "udp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		t.Cleanup(func() { Must(t, reservation.Close()) })
		free, err := listen.Listen(t.Context(), "tcp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		Must(t, free.Close())
		return port
	}
	t.Fatal("no port is free")
	return ""
}

// reserveStatePort gives the state backend its port before the first start. Another test's server could otherwise take that port
// during a restart, and refuse the state of an apply that is still running.
func (s *Server) reserveStatePort() {
	s.T.Helper()
	file := filepath.Join(s.Data, "state.port")
	if _, err := os.Stat(file); err == nil {
		return
	}
	Must(s.T, os.MkdirAll(s.Data, 0o700))
	Must(s.T, os.WriteFile(file, []byte(reservePort(s.T)), 0o600))
}
