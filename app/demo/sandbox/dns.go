package sandbox

import (
	"context"
	"net"
	"strings"

	"github.com/miekg/dns"
)

func (s *Sandbox) serveDNS(ctx context.Context) error {
	handler := dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		_ = w.WriteMsg(s.resolve(query)) // The client has gone if this fails.
	})
	failed := make(chan error, 2)
	for _, server := range []*dns.Server{{PacketConn: s.dnsUDP, Handler: handler}, {Listener: s.dnsTCP, Handler: handler}} {
		go func() { failed <- server.ActivateAndServe() }()
	}
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	_, _ = s.dnsUDP.Close(), s.dnsTCP.Close() // This is what ends the servers.
	return err
}

// resolve answers from the table alone. It never asks another server.
func (s *Sandbox) resolve(query *dns.Msg) *dns.Msg {
	reply := new(dns.Msg).SetReply(query)
	reply.Authoritative = true
	question := query.Question[0] // The library refuses a query without exactly one.
	record, found := lookup[Record](s, RecordType, strings.ToLower(strings.TrimSuffix(question.Name, ".")))
	if !found {
		reply.Rcode = dns.RcodeNameError
		return reply
	}
	header := dns.RR_Header{Name: question.Name, Rrtype: dns.StringToType[record.Type], Class: dns.ClassINET, Ttl: record.TTL}
	if header.Rrtype != question.Qtype && header.Rrtype != dns.TypeCNAME && question.Qtype != dns.TypeANY {
		return reply
	}
	for _, value := range record.Records {
		switch header.Rrtype {
		case dns.TypeA:
			reply.Answer = append(reply.Answer, &dns.A{Hdr: header, A: net.ParseIP(value)})
		case dns.TypeAAAA:
			reply.Answer = append(reply.Answer, &dns.AAAA{Hdr: header, AAAA: net.ParseIP(value)})
		case dns.TypeCNAME:
			reply.Answer = append(reply.Answer, &dns.CNAME{Hdr: header, Target: dns.Fqdn(value)})
		case dns.TypeTXT:
			reply.Answer = append(reply.Answer, &dns.TXT{Hdr: header, Txt: []string{value}})
		}
	}
	return reply
}
