// Package oidctest is a fake identity provider, written after OpenID Connect Core 1.0 and RFC 7636.
// It is for what the lab's Gitea cannot do: send a wrong token, another vendor's claims, auth_time or acr.
package oidctest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"github.com/sutler-portal/sutler/app/infra/oidc"
)

// The one client that the fake knows.
const (
	ClientID     = "sutler"
	ClientSecret = "client-secret-9b7e"
)

// Claims may have any shape, which is what tests vary.
type Claims map[string]any

// User is someone whom the fake knows. The claims are laid over the right ones, and nil removes one.
type User struct {
	IDToken, UserInfo Claims
	// Forge signs the ID token with a key that the fake does not publish.
	Forge bool
	// NoRefresh withholds refresh tokens, and NoIDOnRefresh the ID token when one is used.
	NoRefresh, NoIDOnRefresh bool
	// Disabled refuses every token request.
	Disabled bool
}

// Fake is safe for concurrent use.
type Fake struct {
	URL string
	t   testing.TB
	now func() time.Time

	mu    sync.Mutex
	key   jose.JSONWebKey
	users map[string]User
	// grants holds each code, access token and refresh token under its sort and its text.
	grants map[string]grant
	down   string
	calls  map[string]int
}

type grant struct {
	subject string
	asked   url.Values
}

// Start starts a fake on loopback until the test ends.
func Start(t testing.TB, now func() time.Time) *Fake {
	f := &Fake{t: t, now: now, users: map[string]User{}, grants: map[string]grant{}, calls: map[string]int{}}
	f.RotateKey()
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	f.URL = server.URL
	return f
}

// Settings are those of a client of the fake.
func (f *Fake) Settings() oidc.Settings {
	return oidc.Settings{Issuer: f.URL, ClientID: ClientID, ClientSecret: ClientSecret, GroupsClaim: "groups", GroupsSource: oidc.Anywhere}
}

func (f *Fake) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// Set adds or replaces a user.
func (f *Fake) Set(subject string, u User) { f.locked(func() { f.users[subject] = u }) }

// RotateKey replaces the signing key, and stops publishing the old one.
func (f *Fake) RotateKey() { f.locked(func() { f.key = f.newKey() }) }

// Fail makes the paths with that prefix answer 503. "" ends that.
func (f *Fake) Fail(prefix string) { f.locked(func() { f.down = prefix }) }

// Calls counts the calls to a path.
func (f *Fake) Calls(path string) (n int) {
	f.locked(func() { n = f.calls[path] })
	return n
}

// Authorize stands for the person who signs in at authURL. It returns where the browser goes next.
func (f *Fake) Authorize(authURL, subject string) *url.URL {
	f.t.Helper()
	asked := must(url.Parse(authURL)).Query()
	if !strings.HasPrefix(authURL, f.URL+"/authorize?") || asked.Get("client_id") != ClientID || asked.Get("response_type") != "code" ||
		asked.Get("code_challenge_method") != "S256" || !strings.Contains(asked.Get("scope"), "openid") {
		f.t.Fatalf("%s is no request for a code with PKCE", authURL)
	}
	back := must(url.Parse(asked.Get("redirect_uri")))
	f.locked(func() {
		back.RawQuery = url.Values{"state": {asked.Get("state")}, "code": {f.issue("authorization_code", grant{subject, asked})}}.Encode()
	})
	return back
}

func (f *Fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls[r.URL.Path]++
	status, body := f.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client reports a broken answer.
}

func (f *Fake) answer(r *http.Request) (int, Claims) {
	if f.down != "" && strings.HasPrefix(r.URL.Path, f.down) {
		return http.StatusServiceUnavailable, Claims{"error": "temporarily_unavailable"}
	}
	switch r.URL.Path {
	case "/.well-known/openid-configuration":
		return http.StatusOK, Claims{
			"issuer": f.URL, "authorization_endpoint": f.URL + "/authorize", "token_endpoint": f.URL + "/token",
			"userinfo_endpoint": f.URL + "/userinfo", "jwks_uri": f.URL + "/keys",
			"id_token_signing_alg_values_supported": []string{"ES256"}, "scopes_supported": []string{"openid", "profile", "email", "offline_access"},
		}
	case "/keys":
		return http.StatusOK, Claims{"keys": []jose.JSONWebKey{f.key.Public()}}
	case "/token":
		return f.token(r)
	case "/userinfo":
		if g, ok := f.grants[r.Header.Get("Authorization")]; ok {
			return http.StatusOK, overlay(Claims{"sub": g.subject}, f.users[g.subject].UserInfo)
		}
		return http.StatusUnauthorized, Claims{"error": "invalid_token"}
	}
	return http.StatusNotFound, nil
}

// token takes a code or a refresh token once only.
func (f *Fake) token(r *http.Request) (int, Claims) {
	if id, secret, _ := r.BasicAuth(); id != ClientID || secret != ClientSecret {
		return http.StatusUnauthorized, Claims{"error": "invalid_client"}
	}
	grantType := r.PostFormValue("grant_type")
	key := grantType + " " + r.PostFormValue("code") + r.PostFormValue("refresh_token")
	first := grantType == "authorization_code"
	g, known := f.grants[key]
	delete(f.grants, key)
	user := f.users[g.subject]
	sameSignIn := r.PostFormValue("redirect_uri") == g.asked.Get("redirect_uri") &&
		oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) == g.asked.Get("code_challenge")
	if !known || user.Disabled || first && !sameSignIn {
		return http.StatusBadRequest, Claims{"error": "invalid_grant"}
	}
	reply := Claims{"token_type": "Bearer", "access_token": f.issue("Bearer", g), "expires_in": 300}
	if !user.NoRefresh {
		reply["refresh_token"] = f.issue("refresh_token", g)
	}
	if first || !user.NoIDOnRefresh {
		reply["id_token"] = f.idToken(g, user)
	}
	return http.StatusOK, reply
}

// idToken does what it is asked: it signs the user in afresh for a max_age, and at the first of acr_values.
func (f *Fake) idToken(g grant, user User) string {
	id := Claims{
		"iss": f.URL, "aud": ClientID, "sub": g.subject, "iat": f.now().Unix(), "exp": f.now().Add(5 * time.Minute).Unix(),
		"nonce": g.asked.Get("nonce"), "name": g.subject, "email": g.subject + "@example.com", "email_verified": true,
	}
	if g.asked.Has("max_age") {
		id["auth_time"] = f.now().Unix()
	}
	if classes := strings.Fields(g.asked.Get("acr_values")); len(classes) > 0 {
		id["acr"] = classes[0]
	}
	key := f.key
	if user.Forge {
		key.Key = f.newKey().Key
	}
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil))
	signed := must(signer.Sign(must(json.Marshal(overlay(id, user.IDToken)))))
	return must(signed.CompactSerialize())
}

func (f *Fake) issue(sort string, g grant) string {
	text := "fake-" + sort + "-" + rand.Text()
	f.grants[sort+" "+text] = g
	return text
}

func (f *Fake) newKey() jose.JSONWebKey {
	return jose.JSONWebKey{Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), KeyID: rand.Text(), Algorithm: "ES256", Use: "sig"}
}

func overlay(base, over Claims) Claims {
	maps.Copy(base, over)
	maps.DeleteFunc(base, func(_ string, value any) bool { return value == nil })
	return base
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
