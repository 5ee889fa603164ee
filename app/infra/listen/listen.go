// Package listen opens and serves the listeners of a process.
package listen

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// Loopback listens on 127.0.0.1, on the port noted in file if it is free, and otherwise on a new one,
// which it notes. moved reports that a noted port had to be given up.
func Loopback(ctx context.Context, file string) (l net.Listener, moved bool, err error) {
	noted, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	port := string(noted)
	for range 100 {
		if port == "" {
			port = randomPort()
		}
		l, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+port)
		if err != nil {
			port = ""
			continue
		}
		if port == string(noted) { // On a full disk, writing it again would lose it.
			return l, false, nil
		}
		return l, len(noted) > 0, os.WriteFile(file, []byte(port), 0o600)
	}
	return nil, false, fmt.Errorf("listen on loopback: %w", err)
}

// randomPort is below the range that the kernel gives to outgoing connections, one of which could otherwise take the port
// while the server is down.
func randomPort() string {
	return strconv.Itoa(22000 + rand.IntN(10000)) //nolint:gosec // A port is no secret.
}

// IsLoopback reports whether a host, with or without a port, can be reached only from this machine.
func IsLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}
