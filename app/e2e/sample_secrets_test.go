package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// checkTheSamplesSecrets rotates the password of the sample's project, and replaces its token.
func checkTheSamplesSecrets(s *Server) {
	t := s.T
	const database, secret, token = "dev/alpha/database/query-rewriter-db", "dev/alpha/secret/query-rewriter-token", "hf_a_visitors_token"
	revealURL := func() string {
		url, err := s.CLI(Alpha, "outputs", database, "--reveal", "url")
		Must(t, err)
		return strings.TrimSpace(url)
	}
	connect := func(url string) string {
		_, err := pgx.Connect(t.Context(), url)
		return fmt.Sprint(err)
	}
	first := revealURL()
	Contains(t, connect(first), "The password is right")
	rotation := Decode[api.Request](s.Call(Alpha, "POST", "/resources/"+database+"/rotate", map[string]string{}).Expect(201))
	replacement := s.Submit(Alpha, s.Submission("update", secret, `{"value": "`+token+`"}`))
	s.Land(s.Await(rotation, "in_review"), "done")
	s.Land(s.Await(replacement, "in_review"), "done")

	second := revealURL()
	Contains(t, connect(first), "password authentication failed")
	Contains(t, connect(second), "The password is right")
	inCluster := s.Output(secret, "cluster_url") + "/api/v1/namespaces/" + s.Output(secret, "namespace") + "/secrets/query-rewriter-token"
	Contains(t, Send(t, http.DefaultClient, "GET", inCluster, nil).Expect(200).Body, base64.StdEncoding.EncodeToString([]byte(token)))
	stored, err := os.ReadFile(filepath.Join(s.Data, "sandbox", "resources.db"))
	Must(t, err)
	Absent(t, string(stored), token, Reply{T: t, Body: second}.Find(`:(\w+)@`))
}
