package hosted

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// Clients are the ways to the forge. Both trust its CA, and use the proxy that HTTPS_PROXY,
// HTTP_PROXY and NO_PROXY name.
type Clients struct {
	// API makes conditional requests, keeps to rate limits, and returns a *StatusError for any answer but a success.
	API *http.Client
	Git *http.Client
	// Failures counts the calls through either that got no answer, or one that says the forge or the token is in trouble.
	Failures *atomic.Uint64
}

// NewClients calls nobody.
func NewClients(s Settings, now func() time.Time) (Clients, error) {
	network := &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute,
		TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: time.Minute, HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
	if s.CAFile != "" {
		roots, rootsErr := x509.SystemCertPool()
		pem, err := os.ReadFile(s.CAFile)
		if err := errors.Join(rootsErr, err); err != nil {
			return Clients{}, fmt.Errorf("read the forge's CA: %w", err)
		}
		if !roots.AppendCertsFromPEM(pem) {
			return Clients{}, fmt.Errorf("%s holds no PEM certificate; one starts with -----BEGIN CERTIFICATE-----", s.CAFile)
		}
		network.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	wire := counted{network, new(atomic.Uint64)}
	return Clients{
		Failures: wire.failures,
		API:      &http.Client{Transport: newLimits(strict{newConditional(wire)}, s.Kind == GitHub, now), Timeout: 2 * time.Minute},
		Git:      &http.Client{Transport: wire, Timeout: 10 * time.Minute},
	}, nil
}

type counted struct {
	next     http.RoundTripper
	failures *atomic.Uint64
}

func (c counted) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := c.next.RoundTrip(req)
	if err != nil && !errors.Is(err, context.Canceled) ||
		err == nil && (resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusTooManyRequests) {
		c.failures.Add(1)
	}
	return resp, err
}

// StatusError is an answer other than a success.
type StatusError struct {
	Code int
	// Message is the forge's own, on one line.
	Message string
	header  http.Header
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the forge answered %d: %s", e.Code, e.Message)
}

// Answered returns the forge's message, and whether err is an answer with one of the codes.
func Answered(err error, codes ...int) (string, bool) {
	if e, ok := errors.AsType[*StatusError](err); ok && slices.Contains(codes, e.Code) {
		return e.Message, true
	}
	return "", false
}

// Denied reports whether err says that the token may not see something, which forges also word as not found.
func Denied(err error) bool {
	_, denied := Answered(err, http.StatusForbidden, http.StatusNotFound)
	return denied
}

// strict gives the three vendors' libraries one kind of error, with the message that one of them
// drops. It also stops redirects, which would turn a POST into a GET or carry the token elsewhere.
type strict struct{ next http.RoundTripper }

func (s strict) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := s.next.RoundTrip(req)
	if err != nil || resp.StatusCode < http.StatusMultipleChoices {
		return resp, err
	}
	defer func() { _ = resp.Body.Close() }()
	var body struct{ Message, Error, Errors json.RawMessage }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(&body) // A proxy's error page leaves the status to speak.
	var message string
	if json.Unmarshal(body.Message, &message) != nil {
		message = string(body.Message) + string(body.Error) // GitLab also sends lists and objects.
	}
	if len(body.Errors) > len("null") {
		message += " " + string(body.Errors)
	}
	if to := resp.Header.Get("Location"); to != "" {
		message = "moved to " + to + "; check SUTLER_FORGE_URL and SUTLER_FORGE_REPO"
	}
	if message = strings.Join(strings.Fields(message), " "); message == "" {
		message = http.StatusText(resp.StatusCode)
	}
	return nil, &StatusError{Code: resp.StatusCode, Message: fmt.Sprintf("%.300s", message), header: resp.Header}
}
