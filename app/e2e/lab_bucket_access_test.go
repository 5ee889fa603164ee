//go:build lab

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

// iam calls IAM as the account's owner would. parameters are pairs of name and value.
func (a *fakeAWS) iam(action string, parameters ...string) Reply {
	a.t.Helper()
	form := url.Values{"Action": {action}, "Version": {"2010-05-08"}}
	for pair := range slices.Chunk(parameters, 2) {
		form.Set(pair[0], pair[1])
	}
	signature := "AWS4-HMAC-SHA256 Credential=owner/20260101/us-east-1/iam/aws4_request, SignedHeaders=host, Signature=0"
	return Send(a.t, http.DefaultClient, "POST", a.url+"/", strings.NewReader(form.Encode()),
		"Authorization", signature, "Content-Type", "application/x-www-form-urlencoded").Expect(200)
}

// enforcingIAM runs calls while moto verifies signatures and applies IAM policies, which it otherwise does not.
func (a *fakeAWS) enforcingIAM(calls func()) {
	a.t.Helper()
	allowUnchecked := func(count string) {
		Send(a.t, http.DefaultClient, "POST", a.url+"/moto-api/reset-auth", strings.NewReader(count), "Content-Type", "text/plain").Expect(200)
	}
	allowUnchecked("0")
	calls()
	allowUnchecked("inf")
}

// The config allows no health check, so none goes to AWS.
func startSharingOnFakeAWS(t *testing.T, aws *fakeAWS) *Server {
	t.Helper()
	company := scaffold.Example()
	company.Offers = []string{"bucket-access"}
	files, err := scaffold.For(company)
	Must(t, err)
	values := []byte(`
region = "` + awsRegion + `"
team_principals = {
  alpha = ["arn:aws:iam::123456789012:role/teams/ml-alpha", "arn:aws:iam::123456789012:user/alpha"]
  beta  = ["arn:aws:iam::123456789012:role/ml-beta"]
}`)
	files["environments/dev/bucket.tfvars"], files["environments/dev/bucket-access.tfvars"] = values, values
	s := NewServer(t, "--real-providers", "--repo", writeRepo(t, files))
	s.AddConfig(`%s
credentials {
  secrets = { AWS_ACCESS_KEY_ID = "key-for-moto", AWS_SECRET_ACCESS_KEY = "secret-for-moto" }
}`, aws.credentials())
	s.Env = append(s.Env, "SUTLER_CONFIG="+filepath.Join(s.Scratch, "server.hcl"), "SUTLER_PROVIDER_MIRROR="+lab(t, "PROVIDERS"))
	return s.Start()
}

// Each plan with the AWS provider takes seconds, so the drift check and the end of the access are left to `make test-all`.
func TestLabAccessToAnotherTeamsBucketOnAFakeOfAWS(t *testing.T) {
	t.Parallel()
	aws := startFakeAWS(t)
	aws.iam("CreateRole", "RoleName", "ml-alpha", "Path", "/teams/", "AssumeRolePolicyDocument", "{}")
	aws.iam("CreateUser", "UserName", "alpha")
	key := aws.iam("CreateAccessKey", "UserName", "alpha")
	s := startSharingOnFakeAWS(t, aws)
	const owned, bucket, access = "dev/beta/bucket/photos", "beta-dev-photos", "dev/alpha/bucket-access/photos"
	s.Land(s.Await(s.Submit(Beta, s.Submission("create", owned, `{}`)), "in_review"), "done")
	aws.s3("PUT", bucket+"/cat.txt", "a cat").Expect(200)
	aws.makeBucket("beta-dev-private")

	s.Call(Alpha, "POST", "/requests", s.Submission("create", access, `{"bucket": "`+bucket+`"}`)).Expect(422)
	r := s.InReview(access, `{"bucket": {"ref": "`+owned+`"}}`)
	s.Approve(Beta, r).Expect(200)
	Equal(t, "the plan", *s.Land(s.Await(r, "in_review"), "done").Plan, api.Plan{Add: 2})
	Contains(t, aws.iam("ListRolePolicies", "RoleName", "ml-alpha").Body, "sutler.alpha.dev.photos")

	// The snippets name AWS's own endpoint, which has to be replaced with the fake's.
	asAlpha := func(script string) (string, error) {
		settings := fmt.Sprintf("export AWS_ACCESS_KEY_ID=%s AWS_SECRET_ACCESS_KEY=%s AWS_DEFAULT_REGION=%s AWS_ENDPOINT_URL=%s HTTPS_PROXY=%s\n",
			key.Find(`<AccessKeyId>(.*?)<`), key.Find(`<SecretAccessKey>(.*?)<`), awsRegion, aws.url, aws.tripwire)
		return as(t, "", settings+strings.ReplaceAll(script, "https://s3."+awsRegion+".amazonaws.com", aws.url))
	}
	list, read := snippetsOf(s, access, "sh")[0], inPython(snippetsOf(s, access, "python")[0])
	aws.enforcingIAM(func() {
		out, err := asAlpha(list + read)
		Must(t, err)
		Contains(t, out, " cat.txt", "cat.txt b'a cat'")
		for _, forbidden := range []string{"echo dog | aws s3 cp - s3://" + bucket + "/cat.txt", strings.ReplaceAll(list, "photos", "private")} {
			_, err = asAlpha(forbidden)
			Contains(t, fmt.Sprint(err), "AccessDenied")
		}
	})
	if !tier.IsExhaustive() {
		return
	}

	Equal(t, "the status", s.CheckDrift(access).Sync, "synced")
	ending := s.Call(Beta, "POST", "/resources/"+owned+"/end-access", api.AccessEnd{User: access, Reason: "The project is over"})
	s.Land(s.Await(Decode[api.Request](ending.Expect(201)), "in_review"), "done")
	Absent(t, aws.iam("ListRolePolicies", "RoleName", "ml-alpha").Body, "sutler.")
	aws.enforcingIAM(func() {
		_, err := asAlpha(list)
		Contains(t, fmt.Sprint(err), "AccessDenied")
	})
}
