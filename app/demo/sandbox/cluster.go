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

// clusterAPI is as much of the Kubernetes API as the published snippets need.
func (s *Sandbox) clusterAPI() http.Handler {
	mux := http.NewServeMux()
	for path, document := range map[string]string{
		"/api":  `{"kind": "APIVersions", "versions": ["v1"]}`,
		"/apis": `{"kind": "APIGroupList", "apiVersion": "v1", "groups": []}`,
		"/api/v1": `{"kind": "APIResourceList", "groupVersion": "v1", "resources": [{"name": "resourcequotas",
			"singularName": "resourcequota", "shortNames": ["quota"], "namespaced": true, "kind": "ResourceQuota", "verbs": ["get"]},
			{"name": "secrets", "singularName": "secret", "namespaced": true, "kind": "Secret", "verbs": ["get"]},
			{"name": "pods", "singularName": "pod", "namespaced": true, "kind": "Pod", "verbs": ["create"]}]}`,
		// From these, kubectl learns that it may leave the checking of a pod to the server.
		"/openapi/v3": `{"paths": {"api/v1": {"serverRelativeURL": "/openapi/v3/api/v1"}}}`,
		"/openapi/v3/api/v1": `{"openapi": "3.0.0", "paths": {"/api/v1/namespaces/{namespace}/pods/{name}": {"patch": {
			"x-kubernetes-group-version-kind": {"group": "", "version": "v1", "kind": "Pod"},
			"parameters": [{"name": "fieldValidation", "in": "query"}]}}}}`,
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
	mux.HandleFunc("GET /api/v1/namespaces/{namespace}/secrets/{name}", s.getSecret)
	mux.HandleFunc("POST /api/v1/namespaces/{namespace}/pods", func(w http.ResponseWriter, r *http.Request) {
		if _, found := lookup[Quota](s, QuotaType, r.PathValue("namespace")); !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Warning", `299 - "This is the sandbox, which neither keeps nor runs a pod."`)
		writeJSON(w, http.StatusCreated, json.RawMessage(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "sandbox"}}`))
	})
	return mux
}

type clusterSecret struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   map[string]string `json:"metadata"`
	Type       string            `json:"type"`
	Data       map[string][]byte `json:"data"`
}

func (s *Sandbox) getSecret(w http.ResponseWriter, r *http.Request) {
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	secret, found := lookup[Secret](s, SecretType, namespace+"."+name)
	if !found {
		http.NotFound(w, r)
		return
	}
	writeJSON(w, http.StatusOK, clusterSecret{
		APIVersion: "v1", Kind: "Secret", Type: "Opaque",
		Metadata: map[string]string{"namespace": namespace, "name": name},
		Data:     map[string][]byte{secret.Key: []byte(secret.Value)},
	})
}
