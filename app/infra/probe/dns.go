package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/miekg/dns"

	"github.com/sutler-portal/sutler/app/catalog/healthcheck"
)

type dialFunc func(ctx context.Context, network, target string) (net.Conn, error)

// server returns the address of the DNS server to ask: the Resolver, or else the one named, or else the host's own.
func (p Prober) server(named string) (string, error) {
	named = cmp.Or(p.Resolver, named)
	if named != "" {
		if _, _, err := net.SplitHostPort(named); err != nil {
			named = net.JoinHostPort(named, "53")
		}
		return named, nil
	}
	config, err := dns.ClientConfigFromFile("/etc/resolv.conf")
	if err != nil || len(config.Servers) == 0 {
		return "", errors.New("the server's host has no resolver")
	}
	return net.JoinHostPort(config.Servers[0], config.Port), nil
}

// ask returns the name's own records of one type, in order.
func ask(ctx context.Context, dial dialFunc, server, name, recordType string) (records []string, err error) {
	query := new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.StringToType[recordType])
	var reply *dns.Msg
	for _, network := range []string{"udp", "tcp"} {
		reply, err = exchange(ctx, dial, network, server, query)
		if err != nil {
			return nil, unanswered("the DNS server "+server, err)
		}
		if !reply.Truncated {
			break
		}
	}
	answered := reply.Rcode == dns.RcodeSuccess || reply.Rcode == dns.RcodeNameError
	knows := reply.Authoritative || reply.RecursionAvailable
	if !answered || !knows {
		return nil, fmt.Errorf("the DNS server %s will not say what %s has (%s)", server, name, dns.RcodeToString[reply.Rcode])
	}
	for _, rr := range reply.Answer {
		if header := rr.Header(); header.Rrtype == query.Question[0].Qtype && strings.EqualFold(header.Name, query.Question[0].Name) {
			records = append(records, recordText(rr))
		}
	}
	slices.Sort(records)
	return records, nil
}

func exchange(ctx context.Context, dial dialFunc, network, server string, query *dns.Msg) (*dns.Msg, error) {
	conn, err := dial(ctx, network, server)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	client := dns.Client{Timeout: timeout}
	reply, _, err := client.ExchangeWithConnContext(ctx, query, &dns.Conn{Conn: conn})
	return reply, err
}

// escaped matches a byte of a TXT record that the library has escaped as in a zone file.
var escaped = regexp.MustCompile(`\\([0-9]{3}|.)`)

func recordText(rr dns.RR) string {
	txt, isText := rr.(*dns.TXT)
	if !isText {
		return plainRecord(strings.TrimPrefix(rr.String(), rr.Header().String()))
	}
	return escaped.ReplaceAllStringFunc(strings.Join(txt.Txt, ""), func(escape string) string {
		if code, err := strconv.ParseUint(escape[1:], 10, 8); err == nil && len(escape) == 4 {
			return string([]byte{byte(code)})
		}
		return escape[1:]
	})
}

// plainRecord gives an address or a host name one spelling.
func plainRecord(text string) string {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String()
	}
	return cleanName(text)
}

func (p Prober) resolve(ctx context.Context, probe healthcheck.Probe) (string, error) {
	q, dial := probe.Question, dialFunc(p.dial)
	if q.Server == "" {
		// The host's own resolver need not be allowed. But the name decides which server that asks, so the name has to be.
		if !p.Allowed.allowsHost(q.Name, "") {
			return "", fmt.Errorf("%w %.200s", ErrNotAllowed, q.Name)
		}
		dial = new(net.Dialer).DialContext
	}
	server, err := p.server(q.Server)
	if err != nil {
		return "", err
	}
	q.Type = cmp.Or(q.Type, "A")
	records, err := ask(ctx, dial, server, q.Name, q.Type)
	said := q.Name + " answers with its " + q.Type + " record"
	if err != nil {
		return said, err
	}
	return said, checkRecords(q, records, probe.Records)
}

// checkRecords returns an error unless there are records, and all the wanted ones are among them.
func checkRecords(q healthcheck.DNSQuestion, records, wanted []string) error {
	if len(records) == 0 {
		return fmt.Errorf("%s has no %s record", q.Name, q.Type)
	}
	for _, want := range wanted {
		if !slices.Contains(records, want) && !slices.Contains(records, plainRecord(want)) {
			return fmt.Errorf("%s does not answer with %.200q", q.Name, want)
		}
	}
	return nil
}

// Taken reports whether a name has records of its own, which a wildcard's are not. The server is the platform team's choice, so
// it need not be allowed.
func (p Prober) Taken(ctx context.Context, q healthcheck.DNSQuestion) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()
	server, err := p.server(q.Server)
	if err != nil {
		return false, err
	}
	types := []string{"CNAME", "A", "AAAA", "TXT", "MX", "SRV"}
	if q.Type != "" {
		types = []string{q.Type}
	}
	_, parent, _ := strings.Cut(q.Name, ".")
	dial := new(net.Dialer).DialContext
	randomSibling := strings.ToLower(rand.Text()) + "." + parent // Only a wildcard answers for it.
	for _, recordType := range types {
		own, err := ask(ctx, dial, server, q.Name, recordType)
		if err != nil {
			return false, err
		}
		if len(own) == 0 {
			continue
		}
		wildcard, err := ask(ctx, dial, server, randomSibling, recordType)
		if err != nil {
			return false, err
		}
		if !slices.Equal(own, wildcard) {
			return true, nil
		}
	}
	return false, nil
}
