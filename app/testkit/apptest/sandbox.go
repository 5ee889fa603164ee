package apptest

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/lifecycle"
)

// StartSandbox starts the demo as a newcomer gets it.
func StartSandbox(t *testing.T) *Server {
	t.Helper()
	return NewServer(t).Start()
}

// BucketForm is the form for a bucket, filled in.
func BucketForm(name, days string) url.Values {
	return url.Values{
		"environment": {"dev"}, "team": {"alpha"}, "name": {name}, "nonce": {"n1"}, "reason": {"For <training>"},
		"v.lifecycle_days": {days}, "v.description": {`The "golden" copy`}, "v.versioning": {"false", "true"},
	}
}

// SandboxAddress is where one of the sandbox's servers listens: "s3", "dns", "cluster" or "control".
func (s *Server) SandboxAddress(server string) string {
	port, err := os.ReadFile(filepath.Join(s.Data, "sandbox", server+".port"))
	Must(s.T, err)
	return "127.0.0.1:" + strings.TrimSpace(string(port))
}

// Tamper changes an object of the sandbox, as someone would in a console.
func (s *Server) Tamper(method, object, attributes string) {
	s.T.Helper()
	token, err := os.ReadFile(filepath.Join(s.Data, "sandbox", "token"))
	Must(s.T, err)
	target := "http://" + s.SandboxAddress("control") + "/" + object
	Send(s.T, http.DefaultClient, method, target, strings.NewReader(attributes), "Authorization", string(token)).Expect(200)
}

// S3Client connects to the sandbox's S3, or to the lab's.
func S3Client(t *testing.T, endpoint, key, secret string) *minio.Client {
	t.Helper()
	options := &minio.Options{Creds: credentials.NewStaticV4(key, secret, ""), Region: "us-east-1"}
	client, err := minio.New(strings.TrimPrefix(endpoint, "http://"), options)
	Must(t, err)
	return client
}

// BucketExists asks the sandbox's S3.
func BucketExists(t *testing.T, s *Server, name string) bool {
	t.Helper()
	exists, err := S3Client(t, s.SandboxAddress("s3"), "any", "any").BucketExists(t.Context(), name)
	Must(t, err)
	return exists
}

// SetExpiry changes after how many days a bucket's objects expire, as someone would by hand.
func SetExpiry(t *testing.T, client *minio.Client, bucket string, days int) {
	t.Helper()
	config, err := client.GetBucketLifecycle(t.Context(), bucket)
	if err != nil {
		config = &lifecycle.Configuration{Rules: []lifecycle.Rule{{ID: "by-hand", Status: "Enabled"}}}
	}
	config.Rules[0].Expiration.Days = lifecycle.ExpirationDays(days)
	Must(t, client.SetBucketLifecycle(t.Context(), bucket, config))
}

// RecordJSON is a DNS record's attributes, for Tamper.
func RecordJSON(name string, ttl int) string {
	return fmt.Sprintf(`{"name": %q, "type": "A", "records": ["192.0.2.1"], "ttl": %d}`, name, ttl)
}

// TimeToLive is 0 for a name with no address.
func TimeToLive(t *testing.T, server, name string) int {
	t.Helper()
	reply, err := dns.ExchangeContext(t.Context(), new(dns.Msg).SetQuestion(dns.Fqdn(name), dns.TypeA), server)
	Must(t, err)
	if len(reply.Answer) == 0 {
		return 0
	}
	return int(reply.Answer[0].Header().Ttl)
}

// Resolve asks the published name server for the published name, and returns the answers' data.
func (s *Server) Resolve(resource string) (answers []string) {
	s.T.Helper()
	query := new(dns.Msg).SetQuestion(dns.Fqdn(s.Output(resource, "fqdn")), dns.StringToType[s.Output(resource, "type")])
	nameserver := net.JoinHostPort(s.Output(resource, "nameserver"), s.Output(resource, "nameserver_port"))
	answer, err := dns.ExchangeContext(s.T.Context(), query, nameserver)
	Must(s.T, err)
	for _, record := range answer.Answer {
		answers = append(answers, strings.TrimPrefix(record.String(), record.Header().String()))
	}
	return answers
}

// CheckRecordTypes creates one record of each type, as people would type it, and looks it up.
func CheckRecordTypes(t *testing.T, s *Server, suffix string) {
	t.Helper()
	for name, tt := range map[string]struct {
		values string
		want   []string
	}{
		"a":     {`{"records": ["192.0.2.10"]}`, []string{"192.0.2.10"}},
		"aaaa":  {`{"type": "aaaa", "records": ["2001:DB8::10 "]}`, []string{"2001:db8::10"}},
		"cname": {`{"type": "CNAME", "records": ["Ingress.Example.com"]}`, []string{"ingress.example.com."}},
		"txt":   {`{"type": "TXT", "records": ["\"v=spf1 a, ${b}; -all\""]}`, []string{`"v=spf1 a, ${b}; -all"`}},
	} {
		s.Land(s.InReview("dev/alpha/dns/"+name+suffix, tt.values), "done")
		Equal(t, name, s.Resolve("dev/alpha/dns/"+name+suffix), tt.want)
	}
}
