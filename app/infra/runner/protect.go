package runner

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// A protected work directory is that of a root with a team's secrets. What could hold one of them is encrypted on the disk: the saved
// plan, its JSON, the variables, the apply's output and a state that could not be saved. The engine gets files in memory instead.

// protectedFile marks such a directory. It is an encrypted file without content, and so has the salt and proves the key.
const protectedFile = "protected"

// saltSize is the length of the text that every encrypted file starts with.
const saltSize = 26

// ErrOtherKey means that a file was encrypted with another secret key than the server has now, or is damaged.
var ErrOtherKey = errors.New("it was encrypted with another secret key, or it is damaged")

// KeySource derives a secret from a work directory's salt. It has to give the same after a restart.
type KeySource func(salt string) string

// keySourceOfProcess is for a runner whose work directories end with its process.
func keySourceOfProcess() KeySource {
	secret := rand.Text()
	return func(salt string) string { return secret + salt }
}

// protection is the key of one work directory. A nil protection leaves everything in clear.
type protection struct{ salt, secret string }

func (p *protection) block(purpose string) cipher.Block {
	key := sha256.Sum256([]byte(purpose + "\x00" + p.secret))
	block, _ := aes.NewCipher(key[:]) // The size of the key is right.
	return block
}

func (p *protection) aead() cipher.AEAD {
	aead, _ := cipher.NewGCMWithRandomNonce(p.block("files")) // The block is AES.
	return aead
}

// logStream encrypts the apply's output, which is read while it grows. A directory has one apply at most, so no key is used twice.
func (p *protection) logStream() cipher.Stream {
	return cipher.NewCTR(p.block("log"), make([]byte, aes.BlockSize))
}

func (p *protection) encrypt(plain []byte) []byte {
	if p == nil {
		return plain
	}
	return p.aead().Seal([]byte(p.salt), nil, plain, nil)
}

// Decrypt opens a file of a protected work directory, such as a rescued state.
func (keys KeySource) Decrypt(sealed []byte) ([]byte, error) {
	if len(sealed) < saltSize {
		return nil, ErrOtherKey
	}
	p := protection{secret: keys(string(sealed[:saltSize]))}
	plain, err := p.aead().Open(nil, nil, sealed[saltSize:], nil)
	if err != nil {
		return nil, ErrOtherKey
	}
	return plain, nil
}

// protect marks a new directory as protected, with a key of its own.
func (w *Workspace) protect() error {
	salt := rand.Text()[:saltSize]
	p := &protection{salt: salt, secret: w.runner.config.Keys(salt)}
	return os.WriteFile(w.path(protectedFile), p.encrypt(nil), 0o600)
}

// protection returns the directory's key, or nil if it is not protected.
func (w *Workspace) protection() (*protection, error) {
	mark, err := os.ReadFile(w.path(protectedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // A nil protection is one that does nothing.
	}
	if err != nil {
		return nil, err
	}
	keys := w.runner.config.Keys
	if _, err := keys.Decrypt(mark); err != nil {
		return nil, fmt.Errorf("open the work directory: %w", err)
	}
	salt := string(mark[:saltSize])
	return &protection{salt: salt, secret: keys(salt)}, nil
}

// writeRecord writes one of the directory's own files, encrypted if the directory is protected.
func (w *Workspace) writeRecord(name string, content []byte) error {
	p, err := w.protection()
	if err != nil {
		return err
	}
	return os.WriteFile(w.path(name), p.encrypt(content), 0o600)
}

// readRecord returns what writeRecord wrote.
func (w *Workspace) readRecord(name string) ([]byte, error) {
	stored, err := os.ReadFile(w.path(name))
	if err != nil {
		return nil, err
	}
	return w.openRecord(stored)
}

func (w *Workspace) openRecord(stored []byte) ([]byte, error) {
	p, err := w.protection()
	if p == nil || err != nil {
		return stored, err
	}
	return w.runner.config.Keys.Decrypt(stored)
}
