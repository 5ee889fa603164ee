package e2e

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/miekg/dns"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/sutler-portal/sutler/app/api"
)

func s3Client(t *testing.T, endpoint, key, secret string) *minio.Client {
	t.Helper()
	client, err := minio.New(strings.TrimPrefix(endpoint, "http://"), &minio.Options{Creds: credentials.NewStaticV4(key, secret, ""), Region: "us-east-1"})
	must(t, err)
	return client
}

func expiryDays(t *testing.T, client *minio.Client, bucket string) int {
	t.Helper()
	config, err := client.GetBucketLifecycle(t.Context(), bucket)
	must(t, err)
	if len(config.Rules) != 1 || config.Rules[0].Status != "Enabled" {
		t.Fatalf("want one enabled lifecycle rule, got %+v", config.Rules)
	}
	return int(config.Rules[0].Expiration.Days)
}

// resolve asks the published name server for the published name, and returns the answers' data.
func (s *server) resolve(resource string) (answers []string) {
	s.t.Helper()
	query := new(dns.Msg).SetQuestion(dns.Fqdn(s.output(resource, "fqdn")), dns.StringToType[s.output(resource, "type")])
	answer, err := dns.ExchangeContext(s.t.Context(), query, net.JoinHostPort(s.output(resource, "nameserver"), s.output(resource, "nameserver_port")))
	must(s.t, err)
	for _, record := range answer.Answer {
		answers = append(answers, strings.TrimPrefix(record.String(), record.Header().String()))
	}
	return answers
}

func TestABucketGoesFromRequestToAnEndpointThatWorks(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	const resource, file = "dev/alpha/bucket/datasets", "environments/dev/alpha/bucket/datasets.tfvars"

	r := s.inReview(resource, `{"lifecycle_days": 90}`)
	equal(t, "plan", r.Plan, &api.Plan{Add: 1})
	equal(t, "whose turn", r.WaitingFor, "Waiting for 1 approval from a platform reviewer.")
	equal(t, "merge request", r.MergeRequest, &api.MergeRequest{Number: 1, URL: s.URL + "/merge-requests/1"})
	equal(t, "on main before the review", s.onMain(file), false)
	s.call(alpha, "GET", "/resources/"+resource, nil).expect(404)
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "+1 bucket", "sandbox_bucket.this", "lifecycle_days 90")
	contains(t, s.signIn(reviewer2).text("/inbox"), "Your turn 1 With others 0 Stuck 0", "Create bucket datasets")

	s.land(r, "done")
	equal(t, "the file on main", s.git("show", "main:"+file), `# Values for modules/s3-bucket. Change them through Sutler.
name           = "datasets"
team           = "alpha"
environment    = "dev"
lifecycle_days = 90`)
	browser := s.signIn(alpha)
	eventually(t, "the merge request has the outcome", func() bool {
		return strings.Contains(browser.text("/merge-requests/1"), "sutler/apply Passed Applied")
	})
	contains(t, browser.text("/merge-requests/1"), "Merged", "+ lifecycle_days = 90", "create sandbox_bucket.this")
	s.awaitOnlyBranches("main")
	s.git("fsck", "--strict")

	bucket := s.output(resource, "bucket")
	equal(t, "bucket", bucket, "alpha-dev-datasets")
	client := s3Client(t, s.output(resource, "endpoint"), "any", "thing")
	_, err := client.PutObject(t.Context(), bucket, "a.txt", strings.NewReader("hello"), 5, minio.PutObjectOptions{})
	must(t, err)
	equal(t, "days until expiry", expiryDays(t, client, bucket), 90)

	// The same directory resumes, with the same endpoint and the object still there.
	s.stop(syscall.SIGTERM)
	s.start()
	object, err := client.GetObject(t.Context(), bucket, "a.txt", minio.GetObjectOptions{})
	must(t, err)
	content, err := io.ReadAll(object)
	must(t, err)
	equal(t, "the object", string(content), "hello")
	contains(t, s.signIn(alpha).text("/teams/alpha"), client.EndpointURL().String(), "aws s3 cp - s3://alpha-dev-datasets/hello.txt")

	s.land(s.await(s.submit(alpha, s.wish("update", resource, `{"lifecycle_days": 365}`)), "in_review"), "done")
	equal(t, "days after the change", expiryDays(t, client, bucket), 365)

	info, err := os.Stat(filepath.Join(s.data, "demo.json"))
	must(t, err)
	equal(t, "mode of demo.json", info.Mode(), 0o600)
	equal(t, "the server's log", strings.Contains(s.read("server.log"), "level="), false)
}

func TestAQuotaIsServedAsItWasAskedFor(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	const resource = "dev/alpha/quota/training"
	s.land(s.inReview(resource, `{"cpu": 16, "memory": "64 GiB", "gpus": 2}`), "done")
	target := s.output(resource, "cluster_url") + "/api/v1/namespaces/" + s.output(resource, "namespace") + "/resourcequotas/team"
	send(t, s.signedOut().client, "GET", target, nil).
		expect(200, `"requests.cpu":"16"`, `"requests.memory":"64Gi"`, `"requests.nvidia.com/gpu":"2"`, `"namespace":"alpha-dev-training"`)
}

// checkRecordTypes creates one record of each type, as people would type it, and looks it up.
func checkRecordTypes(t *testing.T, s *server, suffix string) {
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
		s.land(s.inReview("dev/alpha/dns/"+name+suffix, tt.values), "done")
		equal(t, name, s.resolve("dev/alpha/dns/"+name+suffix), tt.want)
	}
}

func TestRecordsOfEveryTypeResolve(t *testing.T) {
	t.Parallel()
	checkRecordTypes(t, startSandbox(t), "")
}

func TestAFourthKindIsAFolderAndOneBlock(t *testing.T) {
	t.Parallel()
	s := startSandbox(t)
	repo := s.clone()
	repo.Write("modules/topic/main.tf", `
variable "name" { type = string }
variable "partitions" {
  type    = number
  default = 3
}
variable "labels" { type = map(string) }
resource "terraform_data" "this" { input = [var.name, var.partitions, var.labels] }
output "topic" { value = "${var.name}-${var.partitions}-${var.labels.tier}" }
`)
	repo.Replace("sutler.hcl", `kind "dns"`, "kind \"topic\" { module = \"modules/topic\" }\nkind \"dns\"")
	repo.Push()

	contains(t, s.signIn(alpha).text("/new/topic"), "Topic", "Partitions", "Labels (required)")
	s.land(s.inReview("dev/alpha/topic/events", `{"labels": {"tier": "gold"}}`), "done")
	equal(t, "output", s.output("dev/alpha/topic/events", "topic"), "events-3-gold")
}
