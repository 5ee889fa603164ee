package sandbox

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/johannesboyne/gofakes3"
)

// storageAPI is gofakes3, which checks no signature, plus the two settings that the provider keeps.
func (s *Sandbox) storageAPI() http.Handler {
	objects := gofakes3.New(s.s3, gofakes3.WithoutVersioning()).Server()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		name := strings.Trim(r.URL.Path, "/")
		bucket, _ := lookup[Bucket](s, BucketType, name)
		exists, _ := s.s3.BucketExists(name) // gofakes3 answers for one that it cannot find.
		reply := func(status int, format string, args ...any) {
			w.Header().Set("Content-Type", "application/xml")
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, format, args...)
		}
		reads := exists && r.Method == http.MethodGet
		writes := exists && (r.Method == http.MethodPut || r.Method == http.MethodDelete)
		switch {
		case writes && (query.Has("lifecycle") || query.Has("versioning")):
			if err := s.putSetting(name, http.MaxBytesReader(w, r.Body, 1<<20), query.Has("lifecycle")); err != nil {
				reply(http.StatusBadRequest, "<Error><Code>MalformedXML</Code></Error>")
			} else if r.Method == http.MethodDelete {
				w.WriteHeader(http.StatusNoContent)
			}
		case reads && query.Has("lifecycle") && bucket.LifecycleDays == nil:
			reply(http.StatusNotFound, "<Error><Code>NoSuchLifecycleConfiguration</Code></Error>")
		case reads && query.Has("lifecycle"):
			reply(http.StatusOK, "<LifecycleConfiguration><Rule><ID>retention</ID><Status>Enabled</Status>"+
				"<Expiration><Days>%d</Days></Expiration></Rule></LifecycleConfiguration>", *bucket.LifecycleDays)
		case reads && query.Has("versioning") && bucket.Versioning:
			reply(http.StatusOK, "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>")
		default:
			objects.ServeHTTP(w, r)
		}
	})
}
