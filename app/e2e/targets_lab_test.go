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

var otherTarget = map[string]string{"eu": "us", "us": "eu"}

// twoStores returns a server for each of the targets eu and us. Neither knows the other's account.
func twoStores(t *testing.T) map[string]objectStore {
	t.Helper()
	stores := map[string]objectStore{"eu": {lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET")}, "us": startMinIO(t)}
	for target, store := range stores {
		foreign := objectStore{stores[otherTarget[target]].address, store.key, store.secret}
		_, err := foreign.client(t).ListBuckets(t.Context())
		Equal(t, "the other server's answer to the account of "+target, minio.ToErrorResponse(err).Code, "InvalidAccessKeyId")
	}
	return stores
}

// createInBothTargets starts s with the witness as its engine, and creates a resource in each target, named after it.
func createInBothTargets(s *Server, stores map[string]objectStore, kind, suffix string) {
	s.T.Helper()
	const credentials = `credentials {
  target  = %q
  env     = { AWS_ACCESS_KEY_ID = %q, AWS_ENDPOINT_URL = %q, AWS_ENDPOINT_URL_S3 = %[3]q }
  secrets = { AWS_SECRET_ACCESS_KEY = %q }
}`
	for target, store := range stores {
		s.AddConfig(credentials, target, store.key, "http://"+store.address, store.secret)
	}
	s.Write("witness", fmt.Sprintf(witness, filepath.Join(s.Scratch, "run.XXXXXX"), EngineProgram()))
	s.Env = append(s.Env, "SUTLER_CONFIG="+filepath.Join(s.Scratch, "server.hcl"), "SUTLER_ENGINE="+filepath.Join(s.Scratch, "witness"))
	s.Start().ConfigureDev("target \"eu\" {}\ntarget \"us\" {}")
	var requests []api.Request
	for target := range stores {
		submission := s.Submission("create", "dev/alpha/"+kind+"/"+target+suffix, `{}`)
		submission.Target = target
		requests = append(requests, s.Submit(Alpha, submission))
	}
	for _, r := range requests {
		s.Land(s.Await(r, "in_review"), "done")
	}
}

// The module needs no provider. What each run writes to its server is its state.
func TestLabTwoTargetsRunAgainstTwoServersAndNeitherSeesTheOther(t *testing.T) {
	t.Parallel()
	stores, suffix := twoStores(t), "-"+strings.ToLower(rand.Text()[:6])
	bucket := "states" + suffix
	files := scaffold.Files{"environments/dev/backend.hcl": fmt.Appendf(nil, `backend "s3" {
  bucket                      = %q
  key                         = root
  region                      = "us-east-1"
  use_path_style              = true
  use_lockfile                = true
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
`, bucket)}
	for target, store := range stores {
		Must(t, store.client(t).MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
		files["environments/dev/note."+target+".tfvars"] = fmt.Appendf(nil, "region = %q\n", "http://"+store.address)
	}
	s := NewNotes(t, files)
	s.Args = append(s.Args, "--real-providers")
	createInBothTargets(s, stores, "note", suffix)

	for target, store := range stores {
		var keys []string
		for object := range store.client(t).ListObjects(t.Context(), bucket, minio.ListObjectsOptions{Recursive: true}) {
			Must(t, object.Err)
			keys = append(keys, object.Key)
		}
		Equal(t, "the states on the server of "+target, keys, []string{"dev/alpha/note/" + target + suffix})
	}
	expectNoRunSawTheOtherTarget(t, s, stores, "note", suffix)
}

func TestLabTheBucketsOfTwoTargetsAreMadeOnTheirOwnServers(t *testing.T) {
	tier.Exhaustive(t) // The AWS provider is slow to start.
	t.Parallel()
	stores, suffix := twoStores(t), "-"+strings.ToLower(rand.Text()[:6])
	files, err := scaffold.Default()
	Must(t, err)
	for target, store := range stores {
		files["environments/dev/bucket."+target+".tfvars"] = fmt.Appendf(nil, "endpoint = %q\n", "http://"+store.address)
	}
	repo := t.TempDir()
	_, err = files.Write(repo, time.Now())
	Must(t, err)
	s := NewServer(t, "--real-providers", "--repo", repo)
	s.Env = append(s.Env, "SUTLER_PROVIDER_MIRROR="+lab(t, "PROVIDERS"))
	createInBothTargets(s, stores, "bucket", suffix)
	Equal(t, "after a drift check in us", s.CheckDrift("dev/alpha/bucket/us"+suffix).Sync, "synced")

	for target, store := range stores {
		for made := range stores {
			exists, err := store.client(t).BucketExists(t.Context(), "alpha-dev-"+made+suffix)
			Must(t, err)
			Equal(t, "the server of "+target+" has the bucket of "+made, exists, made == target)
		}
	}
	expectNoRunSawTheOtherTarget(t, s, stores, "bucket", suffix)
}

// expectNoRunSawTheOtherTarget reads what the witness has written down.
func expectNoRunSawTheOtherTarget(t *testing.T, s *Server, stores map[string]objectStore, kind, suffix string) {
	t.Helper()
	records, err := filepath.Glob(filepath.Join(s.Scratch, "run.*"))
	Must(t, err)
	commands := map[string]string{}
	for _, name := range records {
		content, err := os.ReadFile(name)
		Must(t, err)
		seen, target := string(content), "eu"
		if strings.Contains(seen, "/"+kind+"/us"+suffix+".tfvars <==") {
			target = "us"
		}
		own, foreign := stores[target], stores[otherTarget[target]]
		Contains(t, seen, "AWS_SECRET_ACCESS_KEY="+own.secret, "/"+kind+"."+target+".tfvars <==", ` = "http://`+own.address)
		Absent(t, seen, foreign.key, foreign.secret, foreign.address, kind+"."+otherTarget[target]+".tfvars", otherTarget[target]+suffix)
		command, _, _ := strings.Cut(seen, "\n")
		commands[target] += command + "\n"
	}
	for target := range stores {
		Contains(t, commands[target], "command: init", "command: plan", "command: apply")
	}
}
