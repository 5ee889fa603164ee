//go:build lab

package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

func lab(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv("LAB_" + name)
	if value == "" {
		t.Fatalf("LAB_%s is not set; run these tests with `make test-lab`", name)
	}
	return value
}

// startLab starts the portal on the production modules. The lab's servers outlive a test, so the
// names in these tests carry the engine's.
func startLab(t *testing.T, offers ...string) (s *Server, suffix string) {
	t.Helper()
	company := scaffold.Example()
	company.Offers = offers
	files, err := scaffold.For(company)
	Must(t, err)
	if len(offers) > 0 {
		Must(t, files.Add(os.DirFS(lab(t, "DIR")), "offers/environments", "environments"))
	}
	Must(t, files.Add(os.DirFS(lab(t, "DIR")), "environments", "environments"))
	repo := t.TempDir()
	_, err = files.Write(repo, time.Now())
	Must(t, err)
	s = NewServer(t, "--real-providers", "--repo", repo)
	s.Env = append(s.Env, "SUTLER_CONFIG="+filepath.Join(lab(t, "DIR"), "server.hcl"), "SUTLER_PROVIDER_MIRROR="+lab(t, "PROVIDERS"))
	return s.Start(), "-" + filepath.Base(EngineProgram())
}

func checkConverged(s *Server, resource string) {
	s.T.Helper()
	Equal(s.T, "a second plan", s.Await(s.Submit(Alpha, s.Submission("sync", resource, `{}`)), "in_review").Plan, &api.Plan{})
}

func TestLabBucket(t *testing.T) {
	tier.Exhaustive(t)
	t.Parallel()
	s, suffix := startLab(t)
	resource, bucket := "dev/alpha/bucket/datasets"+suffix, "alpha-dev-datasets"+suffix
	s.Land(s.InReview(resource, `{"lifecycle_days": 90, "versioning": true, "description": "The \"golden\" copy, 한글"}`), "done")

	root := S3Client(t, s.Output(resource, "endpoint"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	Equal(t, "days until expiry", expiryDays(t, root, bucket), 90)
	versioning, err := root.GetBucketVersioning(t.Context(), bucket)
	Must(t, err)
	Equal(t, "versioning", versioning.Enabled(), true)
	tags, err := root.GetBucketTagging(t.Context(), bucket)
	Must(t, err)
	Equal(t, "tags", tags.ToMap(), map[string]string{"team": "alpha", "environment": "dev", "managed-by": "sutler", "description": "The golden copy"})
	policy, err := root.GetBucketPolicy(t.Context(), bucket)
	Must(t, err)
	Contains(t, policy, `"arn:aws:iam:::user/alpha"`, "s3:PutObject")

	out, err := as(t, "alpha", snippetsOf(s, resource, "sh")[0])
	Must(t, err)
	Contains(t, out, "hello.txt")
	useBucket(s, resource, "alpha")
	_, err = as(t, "beta", snippetsOf(s, resource, "sh")[0])
	Contains(t, fmt.Sprint(err), "AccessDenied")
	Send(t, s.SignedOut().HTTP, "GET", s.Output(resource, "endpoint")+"/"+bucket+"/hello.txt", nil).Expect(403)

	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"lifecycle_days": null}`)), "in_review"), "done")
	Equal(t, "days once the expiry is removed", expiryDays(t, root, bucket), 0)
}

func pod(name string, gpus int) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}, "spec": {"containers": [
		{"name": "train", "image": "train", "resources": {"limits": {"nvidia.com/gpu": %d}}}]}}`, name, gpus)
}

func TestLabQuota(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	resource := "dev/alpha/quota/training" + suffix
	s.Land(s.InReview(resource, `{"cpu": "4", "memory": "16Gi", "gpus": 2}`), "done")
	kubectl := "kubectl --namespace " + s.Output(resource, "namespace")
	create := func(team, name string, gpus int) error {
		_, err := as(t, team, "echo '"+pod(name, gpus)+"' | "+kubectl+" create --validate=false -f -")
		return err
	}

	Contains(t, fmt.Sprint(create("alpha", "three", 3)), "exceeded quota", "requests.nvidia.com/gpu=3")
	// A pod that starts during a review changes the quota's resource_version, which must not void the approval.
	raise := s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"cpu": "6"}`)), "in_review")
	gpuPod := snippetsOf(s, resource, "sh")[1]
	_, err := as(t, "beta", gpuPod)
	Contains(t, fmt.Sprint(err), `User "beta" cannot create`)
	_, err = as(t, "alpha", gpuPod+gpuPod)
	Must(t, err)
	s.Land(raise, "done")
	Contains(t, fmt.Sprint(create("alpha", "one-more", 1)), "exceeded quota")
	_, err = as(t, "alpha", kubectl+" delete resourcequota team")
	Contains(t, fmt.Sprint(err), `User "alpha" cannot delete`)

	out, err := as(t, "alpha", snippetsOf(s, resource, "sh")[0])
	Must(t, err)
	Contains(t, strings.Join(strings.Fields(out), " "), "requests.nvidia.com/gpu 2 2", "requests.cpu 200m 6", "16Gi")
	checkConverged(s, resource)

	record := "dev/alpha/dns/served" + suffix
	s.Land(s.InReview(record, `{"records": ["192.0.2.10"]}`), "done")
	host, err := as(t, "alpha", kubectl+" apply -o 'jsonpath={.spec.rules[0].host}' -f - <<'END'\n"+snippetsOf(s, record, "yaml")[0]+"END")
	Must(t, err)
	Equal(t, "the Ingress's host", host, s.Output(record, "fqdn"))
}

func TestLabRecords(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	CheckRecordTypes(t, s, suffix)
	resource := "dev/alpha/dns/a" + suffix
	out, err := as(t, "alpha", snippetsOf(s, resource, "sh")[0])
	Must(t, err)
	Equal(t, "what dig prints", out, "192.0.2.10\n")

	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"type": "CNAME", "records": ["a.example.com"]}`)), "in_review"), "done")
	Equal(t, "after a change of type", s.Resolve(resource), []string{"a.example.com."})
	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"type": "A", "records": ["192.0.2.11"]}`)), "in_review"), "done")
	Equal(t, "after the change back", s.Resolve(resource), []string{"192.0.2.11"})

	// With the state left behind in the built-in backend, a plan would make the record a second time.
	repo := s.Clone()
	repo.Git("mv", "environments/prod/backend.hcl", "environments/dev/backend.hcl")
	repo.Push()
	Contains(t, s.Await(s.Submit(Alpha, s.Submission("sync", resource, `{}`)), "held").WaitingFor, "state backend has changed")
}

func TestLabStateInTheEnvironmentsBackend(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	resource := "prod/alpha/dns/api" + suffix
	root := S3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	key := resource + ".tfstate"
	r := s.InReview(resource, `{"records": ["192.0.2.20"]}`)

	lock := `{"ID": "held-by-the-test"}`
	_, err := root.PutObject(t.Context(), "tfstate", key+".tflock", strings.NewReader(lock), int64(len(lock)), minio.PutObjectOptions{})
	Must(t, err)
	s.LandInProd(r, "failed")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+r.ID), "state lock")
	Must(t, root.RemoveObject(t.Context(), "tfstate", key+".tflock", minio.RemoveObjectOptions{}))
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.LandInProd(s.Await(r, "in_review"), "done")

	Equal(t, "the record", s.Resolve(resource), []string{"192.0.2.20"})
	_, err = root.StatObject(t.Context(), "tfstate", key, minio.StatObjectOptions{})
	Must(t, err)
	checkConverged(s, resource)

	env := byHandEnv(s)
	Contains(t, planWithoutSutler(s, resource, env...), "No changes.")
	fqdn := s.Output(resource, "fqdn")
	Equal(t, "what Terraform reads from the state, and from the URL", readInTerraform(s, resource, "fqdn", env...), []string{fqdn, fqdn})
}

// byHandEnv is what a platform engineer runs the engine with, for DNS.
func byHandEnv(s *Server) []string {
	s.T.Helper()
	credentials, err := config.Load(filepath.Join(lab(s.T, "DIR"), "server.hcl"))
	Must(s.T, err)
	variables, _ := credentials.For(config.Subject{ResourceID: request.ResourceID{Kind: "dns"}}, config.PlanPhase)
	s.Write("cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", lab(s.T, "PROVIDERS")))
	env := []string{"TF_CLI_CONFIG_FILE=" + filepath.Join(s.Scratch, "cli.tfrc")}
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	return env
}

func TestLabAnAdminUnlocksOnlyTheInterruptedApplysOwnLockInS3(t *testing.T) {
	t.Parallel()
	suffix := strings.ToLower(rand.Text()[:6])
	backend := fmt.Sprintf("backend \"s3\" {\nbucket = \"tfstate\"\nkey = \"%s/${root}.tfstate\"\nregion = \"us-east-1\"\nuse_lockfile = true\nuse_path_style = true\n"+
		"endpoints = { s3 = \"http://%s\" }\nskip_credentials_validation = true\nskip_metadata_api_check = true\nskip_requesting_account_id = true\n}\n", suffix, lab(t, "S3"))
	s := NewNotes(t, scaffold.Files{"environments/dev/backend.hcl": []byte(backend)})
	s.Args = append(s.Args, "--real-providers")
	s.AddConfig(`credentials { secrets = { AWS_ACCESS_KEY_ID = %q, AWS_SECRET_ACCESS_KEY = %q } }`, lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	r := startHeldApply(s.Start())
	Must(t, syscall.Kill(enginePID(s), syscall.SIGKILL))
	Equal(t, "a lock is feared", s.Await(r, "interrupted").NeedsUnlock, true)
	s.Engine.Release("apply")

	root, key := S3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET")), suffix+"/"+Note+".tfstate.tflock"
	object, err := root.GetObject(t.Context(), "tfstate", key, minio.GetObjectOptions{})
	Must(t, err)
	own, err := io.ReadAll(object)
	Must(t, err)
	put := func(lock string) {
		_, err := root.PutObject(t.Context(), "tfstate", key, strings.NewReader(lock), int64(len(lock)), minio.PutObjectOptions{})
		Must(t, err)
	}
	put(fmt.Sprintf(`{"ID": "by-hand", "Who": "someone@laptop", "Created": %q}`, time.Now().UTC().Format(time.RFC3339Nano)))
	s.Decide(Admin, "unlock", r, nil).Expect(200)
	browser := s.SignIn(Admin)
	Eventually(t, "it leaves another's lock", func() bool { return strings.Contains(browser.Text("/requests/"+r.ID), "someone@laptop took it") })
	put(string(own))
	unlock(s, r)
	s.Decide(Alpha, "retry", r, nil).Expect(200)
	s.Land(s.Await(r, "in_review"), "done")
}
