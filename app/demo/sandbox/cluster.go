package sandbox

import (
	"encoding/json"
	"net/http"
)

type resourceQuota struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec   Quota `json:"spec"`
	Status struct {
		Quota
		Used map[string]string `json:"used"`
	} `json:"status"`
}

// clusterAPI is as much of the Kubernetes API as `kubectl describe resourcequota team` needs.
func (s *Sandbox) clusterAPI() http.Handler {
	mux := http.NewServeMux()
	for path, document := range map[string]string{
		"/api":  `{"kind": "APIVersions", "versions": ["v1"]}`,
		"/apis": `{"kind": "APIGroupList", "apiVersion": "v1", "groups": []}`,
		"/api/v1": `{"kind": "APIResourceList", "groupVersion": "v1", "resources": [{"name": "resourcequotas",
			"singularName": "resourcequota", "shortNames": ["quota"], "namespaced": true, "kind": "ResourceQuota", "verbs": ["get"]}]}`,
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, json.RawMessage(document)) })
	}
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}/resourcequotas/team", func(w http.ResponseWriter, r *http.Request) {
		quota, found := lookup[Quota](s, QuotaType, r.PathValue("namespace"))
		if !found {
			http.NotFound(w, r)
			return
		}
		out := resourceQuota{APIVersion: "v1", Kind: "ResourceQuota", Spec: quota}
		out.Metadata.Name, out.Metadata.Namespace = "team", r.PathValue("namespace")
		out.Status.Quota, out.Status.Used = quota, map[string]string{}
		for name := range quota.Hard {
			out.Status.Used[name] = "0" // Nothing runs here.
		}
		writeJSON(w, http.StatusOK, out)
	})
	return mux
}
