//go:build lab

package e2e

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// objectStore is a real S3 server, and the account that a target has there.
type objectStore struct{ address, key, secret string }

func (o objectStore) client(t *testing.T) *minio.Client {
	return S3Client(t, o.address, o.key, o.secret)
}

// startMinIO starts a server of the test's own, which knows only a new account.
func startMinIO(t *testing.T) objectStore {
	t.Helper()
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	store := objectStore{address: free.Addr().String(), key: rand.Text()[:16], secret: rand.Text()}
	Must(t, free.Close())
	dir := t.TempDir()
	server := exec.CommandContext(t.Context(), "minio", "server", "--quiet", "--address", store.address,
		"--certs-dir", filepath.Join(dir, "certs"), filepath.Join(dir, "data"))
	server.Env = []string{
		"HOME=" + dir, "MINIO_ROOT_USER=" + store.key, "MINIO_ROOT_PASSWORD=" + store.secret,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
	}
	Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has killed it by then.
	Eventually(t, "the second MinIO answers", func() bool {
		_, err := store.client(t).ListBuckets(t.Context())
		return err == nil
	})
	return store
}

// witness is an engine that first writes down its command, its environment and the files of its work directory.
const witness = `#!/bin/sh
[ ! -d ../../environments ] || {
  echo "command: $1"
  env
  find ../../.. -type f ! -path '*/providers/*' -exec tail -v -n +1 {} +
} > "$(mktemp %q)"
exec %q "$@"
`

func TestLabTwoTargetsRunAgainstTwoServersAndNeitherSeesTheOther(t *testing.T) {
	tier.Exhaustive(t) // The AWS provider is slow to start.
	t.Parallel()
	stores := map[string]objectStore{"eu": {lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET")}, "us": startMinIO(t)}
	other := map[string]string{"eu": "us", "us": "eu"}
	files, err := scaffold.Default()
	Must(t, err)
	for target, store := range stores {
		files["environments/dev/bucket."+target+".tfvars"] = fmt.Appendf(nil, "endpoint = %q\n", "http://"+store.address)
	}
	repo := t.TempDir()
	_, err = files.Write(repo, time.Now())
	Must(t, err)
	s := NewServer(t, "--real-providers", "--repo", repo)
	for target, store := range stores {
		s.AddConfig("credentials {\ntarget = %q\nenv = { AWS_ACCESS_KEY_ID = %q, AWS_ENDPOINT_URL = %q }\nsecrets = { AWS_SECRET_ACCESS_KEY = %q }\n}",
			target, store.key, "http://"+store.address, store.secret)
	}
	s.Write("engine", fmt.Sprintf(witness, filepath.Join(s.Scratch, "run.XXXXXX"), EngineProgram()))
	s.Env = append(s.Env, "SUTLER_CONFIG="+filepath.Join(s.Scratch, "server.hcl"), "SUTLER_PROVIDER_MIRROR="+lab(t, "PROVIDERS"),
		"SUTLER_ENGINE="+filepath.Join(s.Scratch, "engine"))
	s.Start().ConfigureDev("target \"eu\" {}\ntarget \"us\" {}")

	suffix := "-" + strings.ToLower(rand.Text()[:6])
	requests := map[string]api.Request{}
	for target := range stores {
		submission := s.Submission("create", "dev/alpha/bucket/"+target+suffix, `{}`)
		submission.Target = target
		requests[target] = s.Submit(Alpha, submission)
	}
	for _, r := range requests {
		s.Land(s.Await(r, "in_review"), "done")
	}
	Equal(t, "after a drift check in us", s.CheckDrift("dev/alpha/bucket/us"+suffix).Sync, "synced")

	for target, store := range stores {
		for made := range stores {
			exists, err := store.client(t).BucketExists(t.Context(), "alpha-dev-"+made+suffix)
			Must(t, err)
			Equal(t, "the server of "+target+" has the bucket of "+made, exists, made == target)
		}
		foreign := objectStore{stores[other[target]].address, store.key, store.secret}
		_, err := foreign.client(t).ListBuckets(t.Context())
		Equal(t, "the other server's answer to the account of "+target, minio.ToErrorResponse(err).Code, "InvalidAccessKeyId")
	}

	records, err := filepath.Glob(filepath.Join(s.Scratch, "run.*"))
	Must(t, err)
	commands := map[string]string{}
	for _, name := range records {
		content, err := os.ReadFile(name)
		Must(t, err)
		seen, target := string(content), "eu"
		if strings.Contains(seen, "/bucket/us"+suffix+".tfvars <==") {
			target = "us"
		}
		own, foreign := stores[target], stores[other[target]]
		Contains(t, seen, "AWS_SECRET_ACCESS_KEY="+own.secret, "/bucket."+target+".tfvars <==", `endpoint = "http://`+own.address)
		Absent(t, seen, foreign.key, foreign.secret, foreign.address, "bucket."+other[target]+".tfvars", other[target]+suffix)
		command, _, _ := strings.Cut(seen, "\n")
		commands[target] += command + "\n"
	}
	for target := range stores {
		Contains(t, commands[target], "command: init", "command: plan", "command: apply")
	}
}
