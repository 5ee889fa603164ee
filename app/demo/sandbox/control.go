package sandbox

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
)

// Answer is the control API's reply to anything but a deletion.
type Answer struct {
	Attributes json.RawMessage `json:"attributes"`
	// Endpoint is where clients reach the object.
	Endpoint string `json:"endpoint"`
}

var errMissing = errors.New("there is no such object")

// Endpoints says where clients reach each type of object.
func (s *Sandbox) Endpoints() map[string]string {
	return map[string]string{
		BucketType:   "http://" + s.storage.Addr().String(),
		QuotaType:    "http://" + s.cluster.Addr().String(),
		RecordType:   s.dnsTCP.Addr().String(),
		SecretType:   "http://" + s.cluster.Addr().String(),
		DatabaseType: s.postgres.Addr().String(),
	}
}

// controlAPI serves GET, POST (create), PUT (update) and DELETE on /{type}/{name}.
func (s *Sandbox) controlAPI() http.Handler {
	endpoints := s.Endpoints()
	var oneAtATime sync.Mutex
	mux := http.NewServeMux()
	mux.HandleFunc("/{type}/{name}", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(s.token)) != 1 {
			http.Error(w, "wrong token", http.StatusUnauthorized)
			return
		}
		kind, name := r.PathValue("type"), r.PathValue("name")
		attributes, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		oneAtATime.Lock()
		attributes, err = s.act(r.Method, kind, name, attributes)
		oneAtATime.Unlock()
		switch {
		case errors.Is(err, errMissing):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, err.Error(), http.StatusConflict)
		default:
			writeJSON(w, http.StatusOK, Answer{attributes, endpoints[kind]})
		}
	})
	return mux
}

// act carries out one call of the control API, and returns the object's attributes afterwards.
func (s *Sandbox) act(method, kind, name string, attributes []byte) (result []byte, err error) {
	stored := s.load(kind, name)
	exists := stored != nil
	if kind == BucketType {
		// S3 clients can make and remove buckets behind the provider's back, as on a real server.
		exists, err = s.s3.BucketExists(name)
		if err != nil {
			return nil, err
		}
		if stored == nil {
			stored, _ = json.Marshal(Bucket{Name: name}) // It always encodes.
		}
	}
	switch {
	case method == http.MethodPost && exists:
		return nil, fmt.Errorf("the %s %s already exists", kind, name)
	case method != http.MethodPost && !exists:
		return nil, errMissing
	case method == http.MethodGet:
		return stored, nil
	case method == http.MethodPost && kind == BucketType:
		err = s.s3.CreateBucket(name)
	case method == http.MethodDelete && kind == BucketType:
		err = s.s3.DeleteBucket(name)
	case method != http.MethodDelete && kind == PasswordType:
		attributes, err = withNewPassword(attributes)
	}
	if err != nil {
		return nil, err
	}
	if method == http.MethodDelete {
		attributes = nil
	}
	return attributes, s.save(kind, name, attributes)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client has gone if this fails.
}
