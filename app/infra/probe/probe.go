// Package probe asks a real thing whether it is there: by HTTP, TCP or DNS. It reads no body, follows no redirect and uses no
// proxy, and a health check reaches only what the server's config allows.
package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sutler-portal/sutler/app/catalog/healthcheck"
)

const timeout = 5 * time.Second

// Prober runs health checks and looks names up. The zero Prober allows no health check.
type Prober struct {
	Allowed Allowed
	// Resolver, if set, is the one DNS server that is ever asked.
	Resolver string
}

// Run returns what a working thing answered, or an error that its team may read.
func (p Prober) Run(ctx context.Context, probe healthcheck.Probe) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch probe.Protocol {
	case healthcheck.HTTP:
		return p.get(ctx, probe)
	case healthcheck.TCP:
		return p.connect(ctx, probe.Target)
	}
	return p.resolve(ctx, probe)
}

// dial checks the address that is really connected to, so a name cannot pass and then point elsewhere.
func (p Prober) dial(ctx context.Context, network, target string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(target)
	if err != nil || !p.Allowed.allowsHost(host, port) {
		return nil, fmt.Errorf("%w %.200s", ErrNotAllowed, target)
	}
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if found, err := netip.ParseAddrPort(address); err != nil || !p.Allowed.allowsResolved(found.Addr(), port) {
			return fmt.Errorf("%w %s, where %s leads", ErrNotAllowed, address, host)
		}
		return nil
	}}
	return dialer.DialContext(ctx, network, target)
}

func (p Prober) get(ctx context.Context, probe healthcheck.Probe) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, probe.Target, nil)
	if err != nil {
		return "", fmt.Errorf("%.200q is no URL", probe.Target)
	}
	req.Header.Set("User-Agent", "Sutler health check")
	transport := &http.Transport{DialContext: p.dial, DisableKeepAlives: true}
	resp, err := headOrGet(transport, req)
	if err != nil {
		return "", unanswered(req.URL.Redacted(), err)
	}
	_ = resp.Body.Close() // Only the status counts.
	said := fmt.Sprintf("%s answers with status %d", req.URL.Redacted(), resp.StatusCode)
	if !isHealthy(resp.StatusCode, probe.Statuses) {
		return "", errors.New(said)
	}
	if resp.StatusCode >= http.StatusBadRequest {
		said += ", which is an expected answer for this check"
	}
	return said, nil
}

// headOrGet sends a HEAD request, and repeats it as a GET to a server that does not take HEAD.
func headOrGet(transport http.RoundTripper, req *http.Request) (*http.Response, error) {
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusMethodNotAllowed && resp.StatusCode != http.StatusNotImplemented {
		return resp, nil
	}
	_ = resp.Body.Close() // It has no body.
	req.Method = http.MethodGet
	return transport.RoundTrip(req)
}

// isHealthy reports whether the status is a wanted one or, if wanted is nil, 2xx or 3xx.
func isHealthy(status int, wanted []int) bool {
	if wanted == nil {
		return status >= 200 && status < 400
	}
	return slices.Contains(wanted, status)
}

// connect opens a TCP connection to host:port, or to the host and port of a URL.
func (p Prober) connect(ctx context.Context, target string) (string, error) {
	if u, err := url.Parse(target); err == nil && strings.Contains(target, "://") {
		target = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	}
	conn, err := p.dial(ctx, "tcp", target)
	if err != nil {
		return "", unanswered(target, err)
	}
	_ = conn.Close() // It was reached.
	return target + " accepts connections", nil
}

// unanswered words a failure for a team. It quotes nothing that the other side sent, and no address of the server's own.
func unanswered(target string, err error) error {
	why := "does not answer as it should"
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, noName := errors.AsType[*net.DNSError](err)
	switch failed, dialling := errors.AsType[*net.OpError](err); {
	case errors.Is(err, ErrNotAllowed) && dialling:
		return failed.Err
	case errors.Is(err, ErrNotAllowed):
		return err
	case noName:
		why = "has a name that does not resolve"
	case badCertificate:
		why = "has a certificate that the server does not trust"
	case errors.Is(err, syscall.ECONNREFUSED):
		why = "refuses connections"
	case errors.Is(err, context.DeadlineExceeded) || os.IsTimeout(err):
		why = "does not answer within " + timeout.String()
	}
	return fmt.Errorf("%.200s %s", target, why)
}
