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
func startLab(t *testing.T) (s *server, suffix string) {
	t.Helper()
	files, err := scaffold.Default()
	must(t, err)
	must(t, files.Add(os.DirFS(lab(t, "DIR")), "environments", "environments"))
	repo := t.TempDir()
	_, err = files.Write(repo, time.Now())
	must(t, err)
	s = newServer(t, "--real-providers", "--repo", repo)
	s.env = append(s.env, "SUTLER_CONFIG="+filepath.Join(lab(t, "DIR"), "server.hcl"), "SUTLER_PROVIDER_MIRROR="+lab(t, "PROVIDERS"))
	return s.start(), "-" + filepath.Base(engine)
}

func (s *server) checkConverged(resource string) {
	s.t.Helper()
	equal(s.t, "a second plan", s.await(s.submit(alpha, s.wish("sync", resource, `{}`)), "in_review").Plan, &api.Plan{})
}

func TestLabBucket(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	resource, bucket := "dev/alpha/bucket/datasets"+suffix, "alpha-dev-datasets"+suffix
	s.land(s.inReview(resource, `{"lifecycle_days": 90, "versioning": true, "description": "The \"golden\" copy, 한글"}`), "done")

	root := s3Client(t, s.output(resource, "endpoint"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	equal(t, "days until expiry", expiryDays(t, root, bucket), 90)
	versioning, err := root.GetBucketVersioning(t.Context(), bucket)
	must(t, err)
	equal(t, "versioning", versioning.Enabled(), true)
	tags, err := root.GetBucketTagging(t.Context(), bucket)
	must(t, err)
	equal(t, "tags", tags.ToMap(), map[string]string{"team": "alpha", "environment": "dev", "managed-by": "sutler", "description": "The golden copy"})
	policy, err := root.GetBucketPolicy(t.Context(), bucket)
	must(t, err)
	contains(t, policy, `"arn:aws:iam:::user/alpha"`, "s3:PutObject")

	out, err := as(t, "alpha", s.snippets(resource, "sh")[0])
	must(t, err)
	contains(t, out, "hello.txt")
	s.useBucket(resource, "alpha")
	_, err = as(t, "beta", s.snippets(resource, "sh")[0])
	contains(t, fmt.Sprint(err), "AccessDenied")
	send(t, s.signedOut().client, "GET", s.output(resource, "endpoint")+"/"+bucket+"/hello.txt", nil).expect(403)

	s.land(s.await(s.submit(alpha, s.wish("update", resource, `{"lifecycle_days": null}`)), "in_review"), "done")
	equal(t, "days once the expiry is removed", expiryDays(t, root, bucket), 0)
}

func pod(name string, gpus int) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q}, "spec": {"containers": [
		{"name": "train", "image": "train", "resources": {"limits": {"nvidia.com/gpu": %d}}}]}}`, name, gpus)
}

func TestLabQuota(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	resource := "dev/alpha/quota/training" + suffix
	s.land(s.inReview(resource, `{"cpu": "4", "memory": "16Gi", "gpus": 2}`), "done")
	kubectl := "kubectl --namespace " + s.output(resource, "namespace")
	create := func(team, name string, gpus int) error {
		_, err := as(t, team, "echo '"+pod(name, gpus)+"' | "+kubectl+" create --validate=false -f -")
		return err
	}

	contains(t, fmt.Sprint(create("alpha", "three", 3)), "exceeded quota", "requests.nvidia.com/gpu=3")
	// A pod that starts during a review changes the quota's resource_version, which must not void the approval.
	raise := s.await(s.submit(alpha, s.wish("update", resource, `{"cpu": "6"}`)), "in_review")
	gpuPod := s.snippets(resource, "sh")[1]
	_, err := as(t, "beta", gpuPod)
	contains(t, fmt.Sprint(err), `User "beta" cannot create`)
	_, err = as(t, "alpha", gpuPod+gpuPod)
	must(t, err)
	s.land(raise, "done")
	contains(t, fmt.Sprint(create("alpha", "one-more", 1)), "exceeded quota")
	_, err = as(t, "alpha", kubectl+" delete resourcequota team")
	contains(t, fmt.Sprint(err), `User "alpha" cannot delete`)

	out, err := as(t, "alpha", s.snippets(resource, "sh")[0])
	must(t, err)
	contains(t, strings.Join(strings.Fields(out), " "), "requests.nvidia.com/gpu 2 2", "requests.cpu 200m 6", "16Gi")
	s.checkConverged(resource)

	record := "dev/alpha/dns/served" + suffix
	s.land(s.inReview(record, `{"records": ["192.0.2.10"]}`), "done")
	host, err := as(t, "alpha", kubectl+" apply -o 'jsonpath={.spec.rules[0].host}' -f - <<'END'\n"+s.snippets(record, "yaml")[0]+"END")
	must(t, err)
	equal(t, "the Ingress's host", host, s.output(record, "fqdn"))
}

func TestLabRecords(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	checkRecordTypes(t, s, suffix)
	resource := "dev/alpha/dns/a" + suffix
	out, err := as(t, "alpha", s.snippets(resource, "sh")[0])
	must(t, err)
	equal(t, "what dig prints", out, "192.0.2.10\n")

	s.land(s.await(s.submit(alpha, s.wish("update", resource, `{"type": "CNAME", "records": ["a.example.com"]}`)), "in_review"), "done")
	equal(t, "after a change of type", s.resolve(resource), []string{"a.example.com."})
	s.land(s.await(s.submit(alpha, s.wish("update", resource, `{"type": "A", "records": ["192.0.2.11"]}`)), "in_review"), "done")
	equal(t, "after the change back", s.resolve(resource), []string{"192.0.2.11"})

	// With the state left behind in the built-in backend, a plan would make the record a second time.
	repo := s.clone()
	repo.Git("mv", "environments/prod/backend.hcl", "environments/dev/backend.hcl")
	repo.Push()
	contains(t, s.await(s.submit(alpha, s.wish("sync", resource, `{}`)), "held").WaitingFor, "state backend has changed")
}

func TestLabStateInTheEnvironmentsBackend(t *testing.T) {
	t.Parallel()
	s, suffix := startLab(t)
	resource := "prod/alpha/dns/api" + suffix
	root := s3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	key := resource + ".tfstate"
	r := s.inReview(resource, `{"records": ["192.0.2.20"]}`)

	lock := `{"ID": "held-by-the-test"}`
	_, err := root.PutObject(t.Context(), "tfstate", key+".tflock", strings.NewReader(lock), int64(len(lock)), minio.PutObjectOptions{})
	must(t, err)
	s.landInProd(r, "failed")
	contains(t, s.signIn(alpha).text("/requests/"+r.ID), "state lock")
	must(t, root.RemoveObject(t.Context(), "tfstate", key+".tflock", minio.RemoveObjectOptions{}))
	s.decide(alpha, "retry", r, nil).expect(200)
	s.landInProd(s.await(r, "in_review"), "done")

	equal(t, "the record", s.resolve(resource), []string{"192.0.2.20"})
	_, err = root.StatObject(t.Context(), "tfstate", key, minio.StatObjectOptions{})
	must(t, err)
	s.checkConverged(resource)

	env := s.byHandEnv()
	contains(t, s.planWithoutSutler(resource, env...), "No changes.")
	fqdn := s.output(resource, "fqdn")
	equal(t, "what Terraform reads from the state, and from the URL", s.readInTerraform(resource, "fqdn", env...), []string{fqdn, fqdn})
}

// byHandEnv is what a platform engineer runs the engine with, for DNS.
func (s *server) byHandEnv() []string {
	s.t.Helper()
	credentials, err := config.Load(filepath.Join(lab(s.t, "DIR"), "server.hcl"))
	must(s.t, err)
	variables, _ := credentials.For(request.ResourceID{Kind: "dns"}, config.PlanPhase)
	s.write("cli.tfrc", fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", lab(s.t, "PROVIDERS")))
	env := []string{"TF_CLI_CONFIG_FILE=" + filepath.Join(s.scratch, "cli.tfrc")}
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
	s := newNotes(t, scaffold.Files{"environments/dev/backend.hcl": []byte(backend)})
	s.args = append(s.args, "--real-providers")
	s.tell(`credentials { secrets = { AWS_ACCESS_KEY_ID = %q, AWS_SECRET_ACCESS_KEY = %q } }`, lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	r := s.start().startHeldApply()
	must(t, syscall.Kill(s.enginePID(), syscall.SIGKILL))
	equal(t, "a lock is feared", s.await(r, "interrupted").NeedsUnlock, true)
	s.release("hold-apply")

	root, key := s3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET")), suffix+"/"+note+".tfstate.tflock"
	object, err := root.GetObject(t.Context(), "tfstate", key, minio.GetObjectOptions{})
	must(t, err)
	own, err := io.ReadAll(object)
	must(t, err)
	put := func(lock string) {
		_, err := root.PutObject(t.Context(), "tfstate", key, strings.NewReader(lock), int64(len(lock)), minio.PutObjectOptions{})
		must(t, err)
	}
	put(fmt.Sprintf(`{"ID": "by-hand", "Who": "someone@laptop", "Created": %q}`, time.Now().UTC().Format(time.RFC3339Nano)))
	s.decide(admin, "unlock", r, nil).expect(200)
	browser := s.signIn(admin)
	eventually(t, "it leaves another's lock", func() bool { return strings.Contains(browser.text("/requests/"+r.ID), "someone@laptop took it") })
	put(string(own))
	s.unlock(r)
	s.decide(alpha, "retry", r, nil).expect(200)
	s.land(s.await(r, "in_review"), "done")
}
