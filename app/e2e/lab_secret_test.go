//go:build lab

package e2e

import (
	"fmt"
	"testing"

	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// secretInCluster reads the value that a resource of the kind secret has put into Kubernetes, with a team's own identity.
func secretInCluster(s *Server, team, resource string) (string, error) {
	s.T.Helper()
	return as(s.T, team, fmt.Sprintf("kubectl --namespace %s get secret %s -o 'go-template={{.data.%s | base64decode}}'",
		s.Output(resource, "namespace"), s.Output(resource, "secret_name"), s.Output(resource, "key")))
}

func TestLabASecretGoesOnlyIntoItsTeamsNamespace(t *testing.T) {
	t.Parallel()
	s, _ := startLab(t, "secret")
	const first, second = `hf_first "token" ${x}`, "hf_second_token"
	quota, resource := "dev/alpha/quota/"+freshName(), "dev/alpha/secret/huggingface"
	s.Land(s.InReview(quota, `{}`), "done")
	namespace, picked := s.Output(quota, "namespace"), fmt.Sprintf(`{"ref": %q}`, quota)
	values := func(namespace string) string {
		return fmt.Sprintf(`{"namespace": %s, "key": "HF_TOKEN", "value": %q}`, namespace, first)
	}
	for _, foreign := range []string{picked, `"` + namespace + `"`} {
		s.Call(Beta, "POST", "/requests", s.Submission("create", "dev/beta/secret/huggingface", values(foreign))).Expect(422)
	}

	created := s.Land(s.InReview(resource, values(picked)), "done")
	s.AwaitHealth(resource, "healthy")
	value, err := secretInCluster(s, "alpha", resource)
	Must(t, err)
	Equal(t, "the value", value, first)
	_, err = secretInCluster(s, "beta", resource)
	Contains(t, fmt.Sprint(err), `User "beta" cannot get`)
	snippets := snippetsOf(s, resource, "sh")
	out, err := as(t, "alpha", snippets[0]+snippets[1])
	Must(t, err)
	Contains(t, out, "created", "HF_TOKEN")
	Absent(t, out+s.SignIn(Alpha).Page("/resources/"+resource).Body+s.EverythingAbout(Admin, created), "hf_first")

	s.Land(s.Await(s.Submit(Alpha, s.Submission("update", resource, `{"value": "`+second+`"}`)), "in_review"), "done")
	value, err = secretInCluster(s, "alpha", resource)
	Must(t, err)
	Equal(t, "the value once it is replaced", value, second)

	// The module checks the owner too. The team can still delete its Secret from a namespace that is no longer its own.
	_, err = as(t, "", "kubectl --kubeconfig "+lab(t, "KUBECONFIG")+" label --overwrite namespace "+namespace+" team=beta")
	Must(t, err)
	refused := s.Await(s.Submit(Alpha, s.Submission("create", "dev/alpha/secret/another", values(picked))), "held")
	Contains(t, s.SignIn(Alpha).Text("/requests/"+refused.ID), "does not have the label team=alpha")
	s.Land(s.Await(s.AskTo("delete", resource), "in_review"), "done")
	left, err := as(t, "alpha", "kubectl --namespace "+namespace+" get secrets -o name")
	Must(t, err)
	Equal(t, "the Secrets that are left", left, "")
}
