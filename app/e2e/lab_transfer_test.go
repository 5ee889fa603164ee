//go:build lab

package e2e

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestLabAQuotaAndABucketMoveToAnotherTeam(t *testing.T) {
	t.Parallel()
	s, _ := startLab(t)
	name := "moved-" + strings.ToLower(rand.Text()[:6])
	realName := "alpha-dev-" + name
	quota := s.Submit(Alpha, s.Submission("create", "dev/alpha/quota/"+name, `{"gpus": 2}`))
	s.Land(s.InReview("dev/alpha/bucket/"+name, `{}`), "done")
	s.Land(s.Await(quota, "in_review"), "done")

	kubectl := "kubectl --namespace " + realName
	startPod := func(team, podName string) error {
		_, err := as(t, team, "echo '"+pod(podName, 1)+"' | "+kubectl+" create --validate=false -f -")
		return err
	}
	root := S3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	// onServers is what tells an object from a new one of the same name.
	onServers := func() []string {
		uids, err := Run(t, "", []string{"KUBECONFIG=" + lab(t, "KUBECONFIG")}, "kubectl", "--namespace", realName, "get",
			"namespace/"+realName, "resourcequota/team", "limitrange/defaults", "rolebinding/team", "pod/first", "-o", "jsonpath={..metadata.uid}")
		Must(t, err)
		data, err := root.StatObject(t.Context(), realName, "hello.txt", minio.StatObjectOptions{})
		Must(t, err)
		return append(strings.Fields(uids), data.ETag, data.LastModified.String())
	}
	Must(t, startPod("alpha", "first"))
	Contains(t, fmt.Sprint(startPod("beta", "early")), `User "beta" cannot create`)
	_, err := root.PutObject(t.Context(), realName, "hello.txt", strings.NewReader("kept"), 4, minio.PutObjectOptions{})
	Must(t, err)
	before := onServers()
	Equal(t, "marks of identity", len(before), 7)

	all := api.TeamSubmission{Action: "transfer", ToTeam: "beta", Reason: "The teams are merged"}
	moves := Decode[api.TeamOutcome](s.Call(Alpha, "POST", "/teams/alpha/requests", all).Expect(200)).Resources
	Equal(t, "transfers", len(moves), 2)
	for _, move := range moves {
		r := s.LandTransfer(s.Await(api.Request{ID: move.Request}, "in_review"), Beta, "done")
		Equal(t, "what the transfer adds and destroys", []int{r.Plan.Add, r.Plan.Destroy}, []int{0, 0})
	}

	Equal(t, "the objects and the data", onServers(), before)
	Equal(t, "the namespace", s.Output("dev/beta/quota/"+name, "namespace"), realName)
	Contains(t, fmt.Sprint(startPod("alpha", "late")), `User "alpha" cannot create`)
	Must(t, startPod("beta", "second"))
	Contains(t, fmt.Sprint(startPod("beta", "third")), "exceeded quota")

	// MinIO stores a bucket's policy, and does not apply it to its own users.
	policy, err := root.GetBucketPolicy(t.Context(), realName)
	Must(t, err)
	Contains(t, policy, `"arn:aws:iam:::user/beta"`)
	Absent(t, policy, "user/alpha")
	tags, err := root.GetBucketTagging(t.Context(), realName)
	Must(t, err)
	Equal(t, "the bucket's tag", tags.ToMap()["team"], "beta")
}
