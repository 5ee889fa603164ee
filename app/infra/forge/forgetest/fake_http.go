package forgetest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The caller may have hung up.
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, struct {
		Message string `json:"message"`
	}{message})
}

// show answers a GET, with 304 if the caller has that answer.
func show(w http.ResponseWriter, r *http.Request, body any) {
	text, _ := json.Marshal(body)
	w.Header().Set("ETag", fmt.Sprintf(`W/"%x"`, sha256.Sum256(text)))
	w.Header().Set("Cache-Control", "private, max-age=60")
	if r.Header.Get("If-None-Match") == w.Header().Get("ETag") {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	answer(w, http.StatusOK, body)
}

// page returns the part of a list that r asks for, and points to the next in both vendors' ways.
func page[T any](w http.ResponseWriter, r *http.Request, list []T) []T {
	query := r.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	number = max(number, 1)
	if size == 0 {
		size = 20
	}
	if number*size < len(list) {
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("X-Next-Page", query.Get("page"))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode()))
	}
	return append([]T{}, list[min((number-1)*size, len(list)):min(number*size, len(list))]...)
}

func read[T any](r *http.Request) (body T) {
	_ = json.NewDecoder(r.Body).Decode(&body) // A bad body reads as one with nothing in it.
	return body
}

// withPull serves a route whose wildcard of that name is a merge request's number.
func (f *Fake) withPull(wildcard string, serve func(http.ResponseWriter, *http.Request, *fakePull)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if number, _ := strconv.Atoi(r.PathValue(wildcard)); number >= 1 && number <= len(f.pulls) {
			serve(w, r, f.pulls[number-1])
			return
		}
		refuse(w, http.StatusNotFound, "Not Found")
	}
}

func (f *Fake) findComment(id string) *fakeComment {
	for _, p := range f.pulls {
		for _, c := range p.comments {
			if strconv.FormatInt(c.id, 10) == id {
				return c
			}
		}
	}
	return nil
}

// literal shows JSON that is written out, with the next value in place of each question mark.
func literal(w http.ResponseWriter, r *http.Request, text string, values ...any) {
	parts := strings.Split(text, "?")
	for i, value := range values {
		encoded, _ := json.Marshal(value)
		parts[i] += string(encoded)
	}
	show(w, r, json.RawMessage(strings.Join(parts, "")))
}
