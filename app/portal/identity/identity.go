// Package identity says who is behind a call. Directory turns an account into an actor with fresh roles. Service has what
// people do with their own identity: single sign-on, sessions, one-time links, API tokens and profiles.
//
// A session or a token names only a user. No right is stored, so none can outlive its source.
package identity

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/sutler-portal/sutler/app/infra/store"
	"github.com/sutler-portal/sutler/app/portal/internal/auditlog"
)

// Service signs people in and out, and manages their tokens.
type Service struct {
	users    *Directory
	store    *store.Store
	now      func() time.Time
	recorder auditlog.Recorder
}

// New returns the service for the users of a directory.
func New(users *Directory) *Service {
	return &Service{users: users, store: users.Store, now: users.Now, recorder: auditlog.Recorder{Store: users.Store, Now: users.Now}}
}

// newSecret returns the secret of a session, a link or a token.
func newSecret() string { return "sutler_" + rand.Text() }

// secretOfForm returns a secret that only this server can work out again, and only from the same nonce and parts. Without
// a nonce, it is random.
func (s *Service) secretOfForm(purpose, nonce string, parts ...string) string {
	if nonce == "" {
		return newSecret()
	}
	return "sutler_" + s.users.Keys.Token(purpose, append(parts, nonce)...)
}

// hash returns what is stored in place of a secret.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// touchEvery is how often the last use of a session or a token is stored. It keeps most reads from writing.
const touchEvery = time.Minute
