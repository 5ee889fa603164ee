//go:build lab

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/minio/minio-go/v7"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/plan"
)

// writeRecord changes the lab's zone as its admin would by hand.
func writeRecord(t *testing.T, name, rest string) {
	t.Helper()
	secret, err := os.ReadFile(filepath.Join(lab(t, "DIR"), "dns", "secret"))
	must(t, err)
	rr, err := dns.NewRR(name + ". " + rest)
	must(t, err)
	update := new(dns.Msg).SetUpdate(labZone + ".")
	update.RemoveRRset([]dns.RR{rr})
	update.Insert([]dns.RR{rr})
	client := dns.Client{TsigSecret: map[string]string{"lab.": strings.TrimSpace(string(secret))}}
	reply, _, err := client.ExchangeContext(t.Context(), update.SetTsig("lab.", dns.HmacSHA256, 300, time.Now().Unix()), lab(t, "DNS"))
	must(t, err)
	equal(t, "the update", reply.Rcode, dns.RcodeSuccess)
}

const labZone = "lab.test"

func TestLabLifeOfARecord(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	fqdn := func(name, environment string) string { return name + suffix + ".alpha." + environment + "." + labZone }
	life{
		server: s, kind: "dns", name: "life" + suffix, field: "ttl", more: `, "records": ["192.0.2.1"]`, file: "environments/dev/alpha/dns/life" + suffix + ".tfvars",
		real:   func(environment string) int { return timeToLive(t, lab(t, "DNS"), fqdn("life", environment)) },
		tamper: func(ttl int) { writeRecord(t, fqdn("life", "dev"), fmt.Sprint(ttl, " A 192.0.2.1")) },
	}.live(60)

	resource := "dev/alpha/dns/taken" + suffix
	writeRecord(t, fqdn("taken", "dev"), "300 A 192.0.2.7")
	r := s.await(s.submit(alpha, s.wish("create", resource, `{"records": ["192.0.2.8"]}`)), "held")
	s.decide(alpha, "import", r, nil).expect(200)
	equal(t, "the import", *s.land(s.await(r, "in_review"), "done").Plan, api.Plan{Import: 1, Change: 1})
	equal(t, "its addresses", s.resolve(resource), []string{"192.0.2.8"})
	writeRecord(t, fqdn("taken", "dev"), `300 TXT "by hand"`)
	r = s.await(s.submit(alpha, s.wish("update", resource, `{"type": "TXT", "records": ["ours"]}`)), "held")
	contains(t, r.WaitingFor, "has records already")
}

func TestLabLifeOfAQuota(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	kubectl := func(args ...string) (string, error) {
		return run(t, "", []string{"KUBECONFIG=" + lab(t, "KUBECONFIG")}, "kubectl", args...)
	}
	life{
		server: s, kind: "quota", name: "life" + suffix, field: "gpus", file: "environments/dev/alpha/quota/life" + suffix + ".tfvars",
		real: func(environment string) int {
			out, err := kubectl("--namespace", "alpha-"+environment+"-life"+suffix, "get", "resourcequota", "team", "--ignore-not-found", "-o", `jsonpath={.spec.hard.requests\.nvidia\.com/gpu}`)
			must(t, err)
			n, _ := strconv.Atoi(out)
			return n
		},
		tamper: func(gpus int) {
			_, err := kubectl("--namespace", "alpha-dev-life"+suffix, "patch", "resourcequota", "team", "-p", fmt.Sprintf(`{"spec": {"hard": {"requests.nvidia.com/gpu": "%d"}}}`, gpus))
			must(t, err)
		},
	}.live(2)

	_, err := kubectl("create", "namespace", "alpha-dev-bare"+suffix)
	must(t, err)
	resource := "dev/alpha/quota/bare" + suffix
	equal(t, "the import", *s.land(s.await(s.askTo("import", resource), "in_review"), "done").Plan, api.Plan{Import: 1, Change: 1})
	equal(t, "what is let go", *s.land(s.await(s.askTo("forget", resource), "in_review"), "done").Plan, api.Plan{Forget: 1})
	_, err = kubectl("get", "namespace", "alpha-dev-bare"+suffix)
	must(t, err)
}

func TestLabLifeOfABucketThatWasMadeByHand(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	resource, bucket := "dev/alpha/bucket/by-hand"+suffix, "alpha-dev-by-hand"+suffix
	root := s3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	must(t, root.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
	_, err := root.PutObject(t.Context(), bucket, "data", strings.NewReader("kept"), 4, minio.PutObjectOptions{})
	must(t, err)

	r := s.land(s.inReview(resource, `{"lifecycle_days": 90}`), "failed")
	s.decide(alpha, "import", r, nil).expect(200)
	r = s.land(s.await(r, "in_review"), "done")
	equal(t, "the import", *r.Plan, api.Plan{Import: 1, Change: 1})
	equal(t, "the losses of a first retention, seen in the plan", len(r.Losses), 1)
	equal(t, "days after the import", expiryDays(t, root, bucket), 90)
	equal(t, "the rest of the module", *s.land(s.await(s.askTo("sync", resource), "in_review"), "done").Plan, api.Plan{Add: 1})
	s.probed(resource, "healthy")

	setExpiry(t, root, bucket, 7)
	equal(t, "the drift", s.checked(resource).Drift, []plan.Change{{
		Address: "aws_s3_bucket.this", Type: "aws_s3_bucket", Verb: plan.Update,
		Attributes: []plan.Attribute{{Path: "lifecycle_rule[0].expiration[0].days", Before: "7", After: "90"}},
	}})
	equal(t, "whether a longer retention loses data", s.land(s.await(s.askTo("sync", resource), "in_review"), "done").LosesData, false)
	equal(t, "days after the restore", expiryDays(t, root, bucket), 90)

	contains(t, s.land(s.await(s.askTo("delete", resource), "in_review"), "failed").WaitingFor, "still holds objects")
	_, err = root.StatObject(t.Context(), bucket, "data", minio.StatObjectOptions{})
	must(t, err)
}
