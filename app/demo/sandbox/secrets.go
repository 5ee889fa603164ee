package sandbox

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
)

// holdsSecret reports whether objects of a type are stored encrypted. The sandbox lives in Sutler's data directory, where no
// file has a secret in the clear.
func holdsSecret(kind string) bool {
	return kind == SecretType || kind == DatabaseType || kind == PasswordType
}

func newCipher(token string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte(token))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// withNewPassword gives the attributes of a password a new result.
func withNewPassword(attributes []byte) ([]byte, error) {
	var password Password
	if err := json.Unmarshal(attributes, &password); err != nil {
		return nil, err
	}
	password.Result = rand.Text()
	return json.Marshal(password)
}
