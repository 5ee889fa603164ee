//go:build lab

package e2e

import (
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

func TestLabOneFormAndOneApprovalGiveATeamAnMLProject(t *testing.T) {
	t.Parallel()
	s, _ := startLab(t, "ml-project")
	const token = "hf_the_projects_token"
	name := freshName()
	values := `{"token": {"value": "` + token + `"}, "www": {"records": ["192.0.2.30"]}}`
	project := s.SubmitBundle(Alpha, s.BundleSubmission("dev/alpha/ml-project/"+name, values))
	s.LandBundle(s.AwaitBundle(project, "in_review"), "done")

	Equal(t, "the DNS name", s.Resolve("dev/alpha/dns/"+name), []string{"192.0.2.30"})
	held, err := as(t, "alpha", "kubectl --namespace alpha-dev-"+name+"-gpus get resourcequota/team secret/"+name+"-token -o "+
		`'go-template={{index (index .items 0).spec.hard "requests.nvidia.com/gpu"}} {{(index .items 1).data.HF_TOKEN | base64decode}}'`)
	Must(t, err)
	Equal(t, "the namespace's GPUs and token", held, "1 "+token)

	page := s.SignIn(Alpha).Page("/bundles/" + project.ID).Expect(200)
	url := revealedURL(s, Alpha, "dev/alpha/database/"+name+"-db")
	Absent(t, page.Body, token, Reply{T: t, Body: url}.Find(`:(\w{32})@`), "not available")
	// The bundle's own notes come before those of its parts.
	logRun, startPod := page.All(`<code class="language-python">(.*?)</code>`)[0], page.All(`<code class="language-sh">(.*?)</code>`)[0]
	out, err := paste(s, startPod+inPython(logRun))
	Must(t, err)
	Contains(t, out, "pod/hello-")

	artifacts, err := runSQL(t, url, "SELECT artifact_uri FROM runs JOIN metrics USING (run_uuid) WHERE status = 'FINISHED' AND key = 'accuracy'")
	Must(t, err)
	bucket := "alpha-dev-" + name + "-data"
	folder, inBucket := strings.CutPrefix(artifacts, "s3://"+bucket+"/")
	Equal(t, "whether the run in the database has its files in the bucket, with "+artifacts, inBucket, true)
	root := S3Client(t, lab(t, "S3"), lab(t, "S3_KEY"), lab(t, "S3_SECRET"))
	_, err = root.StatObject(t.Context(), bucket, folder+"/hello.txt", minio.StatObjectOptions{})
	Must(t, err)
}
