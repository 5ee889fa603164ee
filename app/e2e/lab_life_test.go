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
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// writeRecord changes the lab's zone as its admin would by hand.
func writeRecord(t *testing.T, name, rest string) {
	t.Helper()
	secret, err := os.ReadFile(filepath.Join(lab(t, "DIR"), "dns", "secret"))
	Must(t, err)
	rr, err := dns.NewRR(name + ". " + rest)
	Must(t, err)
	update := new(dns.Msg).SetUpdate(labZone + ".")
	update.RemoveRRset([]dns.RR{rr})
	update.Insert([]dns.RR{rr})
	client := dns.Client{TsigSecret: map[string]string{"lab.": strings.TrimSpace(string(secret))}}
	reply, _, err := client.ExchangeContext(t.Context(), update.SetTsig("lab.", dns.HmacSHA256, 300, time.Now().Unix()), lab(t, "DNS"))
	Must(t, err)
	Equal(t, "the update", reply.Rcode, dns.RcodeSuccess)
}

const labZone = "lab.test"

func TestLabLifeOfARecord(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	fqdn := func(name, environment string) string { return name + suffix + ".alpha." + environment + "." + labZone }
	Life{
		Server: s, Kind: "dns", Name: "life" + suffix, Field: "ttl", More: `, "records": ["192.0.2.1"]`, File: "environments/dev/alpha/dns/life" + suffix + ".tfvars",
		Real:   func(environment string) int { return TimeToLive(t, lab(t, "DNS"), fqdn("life", environment)) },
		Tamper: func(ttl int) { writeRecord(t, fqdn("life", "dev"), fmt.Sprint(ttl, " A 192.0.2.1")) },
	}.Live(60)

	resource := "dev/alpha/dns/taken" + suffix
	writeRecord(t, fqdn("taken", "dev"), "300 A 192.0.2.7")
	r := s.Await(s.Submit(Alpha, s.Submission("create", resource, `{"records": ["192.0.2.8"]}`)), "held")
	s.Decide(Alpha, "import", r, nil).Expect(200)
	Equal(t, "the import", *s.Land(s.Await(r, "in_review"), "done").Plan, api.Plan{Import: 1, Change: 1})
	Equal(t, "its addresses", s.Resolve(resource), []string{"192.0.2.8"})
	writeRecord(t, fqdn("taken", "dev"), `300 TXT "by hand"`)
	r = s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"type": "TXT", "records": ["ours"]}`)), "held")
	Contains(t, r.WaitingFor, "has records already")
}

func TestLabLifeOfAQuota(t *testing.T) {
	tier.Exhaustive(t)
	t.Parallel()
	s, suffix := startLab(t)
	kubectl := func(args ...string) (string, error) {
		return Run(t, "", []string{"KUBECONFIG=" + lab(t, "KUBECONFIG")}, "kubectl", args...)
	}
	Life{
		Server: s, Kind: "quota", Name: "life" + suffix, Field: "gpus", File: "environments/dev/alpha/quota/life" + suffix + ".tfvars",
		Real: func(environment string) int {
			out, err := kubectl("--namespace", "alpha-"+environment+"-life"+suffix, "get", "resourcequota", "team", "--ignore-not-found", "-o", `jsonpath={.spec.hard.requests\.nvidia\.com/gpu}`)
			Must(t, err)
			n, _ := strconv.Atoi(out)
			return n
		},
		Tamper: func(gpus int) {
			_, err := kubectl("--namespace", "alpha-dev-life"+suffix, "patch", "resourcequota", "team", "-p", fmt.Sprintf(`{"spec": {"hard": {"requests.nvidia.com/gpu": "%d"}}}`, gpus))
			Must(t, err)
		},
	}.Live(2)

	_, err := kubectl("create", "namespace", "alpha-dev-bare"+suffix)
	Must(t, err)
	resource := "dev/alpha/quota/bare" + suffix
	Equal(t, "the import", *s.Land(s.Await(s.AskTo("import", resource), "in_review"), "done").Plan, api.Plan{Import: 1, Change: 1})
	Equal(t, "what is let go", *s.Land(s.Await(s.AskTo("forget", resource), "in_review"), "done").Plan, api.Plan{Forget: 1})
	_, err = kubectl("get", "namespace", "alpha-dev-bare"+suffix)
	Must(t, err)
}

func TestLabLifeOfABucketThatWasMadeByHand(t *testing.T) {
	tier.Exhaustive(t)
	t.Parallel()
	s, suffix := startLab(t)
	resource, bucket := "dev/alpha/bucket/by-hand"+suffix, "alpha-dev-by-hand"+suffix
	root := S3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	Must(t, root.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
	_, err := root.PutObject(t.Context(), bucket, "data", strings.NewReader("kept"), 4, minio.PutObjectOptions{})
	Must(t, err)

	r := s.Land(s.InReview(resource, `{"lifecycle_days": 90}`), "failed")
	s.Decide(Alpha, "import", r, nil).Expect(200)
	r = s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "the import", *r.Plan, api.Plan{Import: 1, Change: 1})
	Equal(t, "the losses of a first retention, seen in the plan", len(r.Losses), 1)
	Equal(t, "days after the import", expiryDays(t, root, bucket), 90)
	Equal(t, "the rest of the module", *s.Land(s.Await(s.AskTo("sync", resource), "in_review"), "done").Plan, api.Plan{Add: 1})
	s.AwaitHealth(resource, "healthy")

	SetExpiry(t, root, bucket, 7)
	Equal(t, "the drift", s.CheckDrift(resource).Drift, []plan.Change{{
		Address: "aws_s3_bucket.this", Type: "aws_s3_bucket", Verb: plan.Update,
		Attributes: []plan.Attribute{{Path: "lifecycle_rule[0].expiration[0].days", Before: "7", After: "90"}},
	}})
	Equal(t, "whether a longer retention loses data", s.Land(s.Await(s.AskTo("sync", resource), "in_review"), "done").LosesData, false)
	Equal(t, "days after the restore", expiryDays(t, root, bucket), 90)

	Contains(t, s.Land(s.Await(s.AskTo("delete", resource), "in_review"), "failed").WaitingFor, "still contains objects")
	_, err = root.StatObject(t.Context(), bucket, "data", minio.StatObjectOptions{})
	Must(t, err)
}
