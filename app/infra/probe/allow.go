package probe

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

// ErrNotAllowed means that the server's config does not let a probe go there. Nothing was sent.
var ErrNotAllowed = errors.New("the server's config does not allow a health check of")

// Allowed lists where probes may go. Nil allows nothing.
type Allowed []place

// place is a name, all names under one, or a range of addresses. Its port is "" for any.
type place struct {
	name      string
	addresses netip.Prefix
	port      string
}

var (
	namePattern = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	portPattern = regexp.MustCompile(`^([1-9][0-9]{0,4})?$`)
)

// Allow reads entries such as "api.example.com", "*.example.com:443", "10.0.0.0/8" and "127.0.0.1:9000".
func Allow(entries []string) (allowed Allowed, err error) {
	for _, entry := range entries {
		p, ok := parsePlace(entry)
		if !ok {
			return nil, fmt.Errorf(`%q must be like "api.example.com", "*.example.com:443" or "10.0.0.0/8"`, entry)
		}
		allowed = append(allowed, p)
	}
	return allowed, nil
}

func parsePlace(entry string) (place, bool) {
	var p place
	host := strings.TrimSpace(entry)
	if name, port, err := net.SplitHostPort(host); err == nil {
		host, p.port = name, port
	}
	if address, err := netip.ParseAddr(host); err == nil {
		p.addresses = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
	} else if prefix, err := netip.ParsePrefix(host); err == nil {
		p.addresses = prefix
	} else {
		p.name = cleanName(host)
	}
	validHost := p.addresses.IsValid() || namePattern.MatchString(p.name)
	return p, validHost && portPattern.MatchString(p.port)
}

func cleanName(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".") }

func (a Allowed) has(port string, fits func(place) bool) bool {
	return slices.ContainsFunc(a, func(p place) bool { return (p.port == "" || p.port == port) && fits(p) })
}

// allowsHost reports whether a name, or an address, is listed as such.
func (a Allowed) allowsHost(host, port string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return a.has(port, func(p place) bool { return p.addresses.Contains(address.Unmap()) })
	}
	host = cleanName(host)
	return a.has(port, func(p place) bool {
		suffix, under := strings.CutPrefix(p.name, "*")
		return p.name != "" && (host == p.name || under && strings.HasSuffix(host, suffix))
	})
}

// metadata lists the addresses outside the link-local range at which clouds serve credentials.
var metadata = []netip.Addr{
	netip.MustParseAddr("fd00:ec2::254"),
	netip.MustParseAddr("fd20:ce::254"),
	netip.MustParseAddr("100.100.100.200"),
	netip.MustParseAddr("168.63.129.16"),
}

// allowsResolved reports whether an allowed name may lead to that address. Teams choose where their names point, so the host
// itself and what only it can reach have to be listed by address.
func (a Allowed) allowsResolved(address netip.Addr, port string) bool {
	address = address.Unmap()
	ordinary := address.IsGlobalUnicast() && !slices.Contains(metadata, address)
	return ordinary || a.allowsHost(address.String(), port)
}
