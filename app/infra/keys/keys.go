// Package keys derives Sutler's keys from one master key, and does the little cryptography it needs.
package keys

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
)

// Size is the length of a master key in bytes.
const Size = 32

// format is the first byte of everything encrypted: AES-256-GCM with a random nonce in front.
const format = 1

// Ring holds the derived keys.
type Ring struct {
	// mac is the key of Token.
	mac []byte
	// digests is the key of Digest. It starts as mac, and outlives a rotation, since seals and the digests of what was applied
	// have to stay valid.
	digests []byte
	aead    cipher.AEAD
}

// New derives the keys from a master key.
func New(master []byte) (*Ring, error) {
	if len(master) != Size {
		return nil, fmt.Errorf("the secret key has %d bytes and needs %d", len(master), Size)
	}
	derived, err := hkdf.Key(sha256.New, master, nil, "sutler keys", 2*Size)
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	block, err := aes.NewCipher(derived[Size:])
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	return &Ring{mac: derived[:Size], digests: derived[:Size], aead: aead}, nil
}

// Digest returns 128 bits of an HMAC, in hex. It is keyed so that a digest of a short secret
// cannot be guessed at, and purpose keeps one use's digests from serving another.
func (r *Ring) Digest(purpose string, parts ...string) string { return sum(r.digests, purpose, parts) }

// Token is like Digest, but for a value that grants access. It uses the current key, so a rotation makes old tokens invalid.
func (r *Ring) Token(purpose string, parts ...string) string { return sum(r.mac, purpose, parts) }

func sum(key []byte, purpose string, parts []string) string {
	h := hmac.New(sha256.New, key)
	for _, part := range append([]string{purpose}, parts...) {
		h.Write(binary.BigEndian.AppendUint64(nil, uint64(len(part))))
		h.Write([]byte(part))
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

const digestsOwner = "digest key"

// ExportDigestKey returns this ring's digest key, encrypted so that only next can read it. It is part of a key rotation.
func (r *Ring) ExportDigestKey(next *Ring) string {
	return hex.EncodeToString(next.Encrypt(digestsOwner, r.digests))
}

// ImportDigestKey replaces the ring's digest key with the one that a former ring has encrypted for it.
func (r *Ring) ImportDigestKey(encrypted string) error {
	sealed, err := hex.DecodeString(encrypted)
	if err != nil {
		return err
	}
	r.digests, err = r.Decrypt(digestsOwner, sealed)
	return err
}

// SecretsOf names the owner of a request's short-lived credentials.
func SecretsOf(request string) string { return "secrets of " + request }

// FieldSecretOf names the owner of a secret that a requester has given.
func FieldSecretOf(root, id string) string { return "field secret " + root + " " + id }

// SecretOutputOf names the owner of a secret output.
func SecretOutputOf(root, name string) string { return "secret output " + root + " " + name }

// WorkDirectoryKey derives the key of a protected work directory from its salt.
func (r *Ring) WorkDirectoryKey(salt string) string { return r.Token("work directory", salt) }

// RefreshTokenOf names the owner of a user's refresh token.
func RefreshTokenOf(issuer, subject string) string { return "refresh " + issuer + " " + subject }

// SessionDetailsOf names the owner of what is kept of one sign-in.
func SessionDetailsOf(hash, userID string) string { return "session " + hash + " " + userID }

// Encrypt seals plain so that it opens only for the same owner.
func (r *Ring) Encrypt(owner string, plain []byte) []byte {
	return r.aead.Seal([]byte{format}, nil, plain, []byte(owner))
}

// Decrypt opens what Encrypt sealed.
func (r *Ring) Decrypt(owner string, sealed []byte) ([]byte, error) {
	if len(sealed) == 0 || sealed[0] != format {
		return nil, errors.New("decrypt: unknown format")
	}
	plain, err := r.aead.Open(nil, nil, sealed[1:], []byte(owner))
	if err != nil {
		return nil, fmt.Errorf("decrypt: %w", err)
	}
	return plain, nil
}
