package probe

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/sutler-portal/sutler/app/catalog/healthcheck"
)

func allow(t *testing.T, entries ...string) Allowed {
	t.Helper()
	allowed, err := Allow(entries)
	if err != nil {
		t.Fatal(err)
	}
	return allowed
}

// Nothing is dialled here.
func TestWhatAnAllowedListLetsThrough(t *testing.T) {
	allowed := allow(t, " *.ML.example.com. ", "api.example.com:443", "10.0.0.0/8", "[::1]:53")
	for target, want := range map[string]bool{
		"a.b.ml.example.com:80": true, "A.ML.example.com.:80": true, "ml.example.com:80": false, "xml.example.com:80": false,
		"api.example.com:443": true, "api.example.com:80": false, "10.1.2.3:22": true, "[::ffff:10.1.2.3]:22": true, "11.0.0.1:22": false,
		"[::1]:53": true, "[::1]:54": false, ":80": false,
	} {
		if host, port, _ := net.SplitHostPort(target); allowed.allowsHost(host, port) != want {
			t.Errorf("%s is allowed: %t", target, !want)
		}
	}
	for address, want := range map[string]bool{"192.168.0.1": true, "127.0.0.1": false, "0.0.0.0": false, "169.254.0.9": false, "::ffff:169.254.0.9": false, metadata[0].String(): false} {
		if allowed.allowsResolved(netip.MustParseAddr(address), "80") != want {
			t.Errorf("a name may lead to %s: %t", address, !want)
		}
	}
	for _, entry := range []string{"*", "", "https://example.com", "example.com:http", "a b"} {
		if _, err := Allow([]string{entry}); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestAProbeSaysWhatItMet(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	}))
	t.Cleanup(service.Close)
	untrusted := httptest.NewTLSServer(nil)
	t.Cleanup(untrusted.Close)
	zone := serveZone(t, `a.test. 5 A 192.0.2.1`, `a.test. 5 TXT "caf\195\169 \"" "B"`, `c.test. 5 CNAME A.test.`)
	ask := func(name, recordType string, records ...string) healthcheck.Probe {
		return healthcheck.Probe{Protocol: healthcheck.DNS, Question: healthcheck.DNSQuestion{Name: name, Type: recordType, Server: zone}, Records: records}
	}
	for want, probe := range map[string]healthcheck.Probe{
		"status 200<nil>":         {Protocol: healthcheck.HTTP, Target: service.URL},
		"status 200$":             {Protocol: healthcheck.HTTP, Target: service.URL, Statuses: []int{403}},
		"does not trust":          {Protocol: healthcheck.HTTP, Target: untrusted.URL},
		"connections<nil>":        {Protocol: healthcheck.TCP, Target: service.URL},
		"A record<nil>":           ask("a.test", "", "192.0.2.1"),
		"TXT record<nil>":         ask("a.test", "TXT", `café "B`),
		"CNAME record<nil>":       ask("c.test", "CNAME", "a.test."),
		`answer with "192.0.2.2"`: ask("a.test", "A", "192.0.2.2"),
		"has no A record":         ask("b.test", "A"),
	} {
		said, err := Prober{Allowed: allow(t, "127.0.0.1")}.Run(t.Context(), probe)
		if got := fmt.Sprintf("%s%v$", said, err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
		if _, err := (Prober{}).Run(t.Context(), probe); !errors.Is(err, ErrNotAllowed) {
			t.Errorf("with nothing allowed, %v gives %v", probe, err)
		}
	}
	byName := healthcheck.Probe{Protocol: healthcheck.HTTP, Target: strings.Replace(service.URL, "127.0.0.1", "localhost", 1)}
	if _, err := (Prober{Allowed: allow(t, "localhost")}).Run(t.Context(), byName); !errors.Is(err, ErrNotAllowed) {
		t.Errorf("a name that leads to the host itself gives %v", err)
	}
}

// serveZone is a fake DNS server, which knows of wildcards. It refuses names outside .test.
func serveZone(t *testing.T, lines ...string) string {
	conn, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	server := dns.Server{PacketConn: conn, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply, q := new(dns.Msg).SetReply(query), query.Question[0]
		if reply.Authoritative = true; !strings.HasSuffix(q.Name, ".test.") {
			reply.Rcode = dns.RcodeRefused
		}
		_, parent, _ := strings.Cut(q.Name, ".")
		for _, owner := range []string{q.Name, "*." + parent} {
			for _, line := range lines {
				if rr, _ := dns.NewRR(line); rr.Header().Name == owner && rr.Header().Rrtype == q.Qtype && len(reply.Answer) == 0 {
					rr.Header().Name, reply.Answer = q.Name, []dns.RR{rr}
				}
			}
		}
		_ = w.WriteMsg(reply)
	})}
	go func() { _ = server.ActivateAndServe() }()
	return conn.LocalAddr().String()
}

func TestANameIsTakenByItsOwnRecordsAndNotByAWildcards(t *testing.T) {
	zone := serveZone(t, `a.test. 5 TXT "x"`, `*.apps.test. 5 A 192.0.2.1`, `own.apps.test. 5 A 192.0.2.2`)
	for q, want := range map[healthcheck.DNSQuestion]string{
		{Name: "a.test"}: "true <nil>", {Name: "a.test", Type: "A"}: "false <nil>", {Name: "b.test"}: "false <nil>",
		{Name: "new.apps.test"}: "false <nil>", {Name: "own.apps.test"}: "true <nil>", {Name: "a.invalid"}: "REFUSED",
	} {
		q.Server = zone
		if got := fmt.Sprintln(Prober{}.Taken(t.Context(), q)); !strings.Contains(got, want) {
			t.Errorf("%v gives %s, want %s", q, got, want)
		}
	}
}
