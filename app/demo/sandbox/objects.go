package sandbox

import (
	"encoding/json"

	bolt "go.etcd.io/bbolt"
)

// The types of object, as the provider and the control API name them.
const (
	BucketType   = "bucket"
	QuotaType    = "quota"
	RecordType   = "record"
	SecretType   = "secret"
	DatabaseType = "database"
	PasswordType = "password"
)

// Bucket is a bucket's settings.
type Bucket struct {
	Name          string  `json:"name"`
	Description   *string `json:"description"`
	LifecycleDays *int    `json:"lifecycle_days"`
	Versioning    bool    `json:"versioning"`
}

// Quota is a namespace's limits.
type Quota struct {
	Hard map[string]string `json:"hard"`
}

// Record is the records of one name.
type Record struct {
	Type    string   `json:"type"`
	Records []string `json:"records"`
	TTL     uint32   `json:"ttl"`
}

// Secret is a Kubernetes Secret with one key. Its name is NAMESPACE.NAME.
type Secret struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Database is a database, and the role of the same name.
type Database struct {
	Password string `json:"password"`
}

// Password stands in for the random provider. Each new version has a new result.
type Password struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Result  string `json:"result"`
}

func key(kind, name string) []byte { return []byte(kind + "/" + name) }

const table = "resources"

// load returns an object's attributes as JSON, or nil if there is no such object.
func (s *Sandbox) load(kind, name string) (attributes []byte) {
	_ = s.db.View(func(tx *bolt.Tx) error { // It fails only once the sandbox is closed.
		if b := tx.Bucket([]byte(table)); b != nil {
			attributes = append(attributes, b.Get(key(kind, name))...)
		}
		return nil
	})
	if attributes != nil && holdsSecret(kind) {
		attributes, _ = s.cipher.Open(nil, nil, attributes, nil) // If the token was deleted, so are these objects.
	}
	return attributes
}

// save stores an object, or removes it if attributes is nil.
func (s *Sandbox) save(kind, name string, attributes []byte) error {
	if attributes != nil && holdsSecret(kind) {
		attributes = s.cipher.Seal(nil, nil, attributes, nil)
	}
	return s.db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists([]byte(table))
		if err != nil {
			return err
		}
		if attributes == nil {
			return b.Delete(key(kind, name))
		}
		return b.Put(key(kind, name), attributes)
	})
}

func lookup[T any](s *Sandbox, kind, name string) (object T, found bool) {
	err := json.Unmarshal(s.load(kind, name), &object)
	return object, err == nil
}
