package platform

import (
	"io/fs"
	"sync"
)

// versioned is a commit's files, which can tell without reading them whether they have changed.
type versioned interface {
	fs.FS
	Version(name string) string
	ReadLink(name string) (string, error)
}

// memo keeps what was last worked out from a commit, for any other in which the files that it read are the same. Most commits change one
// resource's values, and so neither the catalog nor the policies.
type memo[T any] struct {
	mu    sync.Mutex
	value T
	// key is whatever else it was worked out from, and read is nil while there is no value.
	key  string
	read map[string]string
}

// get calls work unless the last value still holds. A value is kept only if it is whole: it will read no more files.
func (m *memo[T]) get(files fs.FS, key string, work func(fs.FS) (T, error), whole func(T) bool) (T, error) {
	commit, ok := files.(versioned)
	if m == nil || !ok {
		return work(files)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	holds := m.read != nil && m.key == key
	for name, version := range m.read {
		holds = holds && commit.Version(name) == version
	}
	if holds {
		return m.value, nil
	}
	noted := &noting{commit, map[string]string{}}
	value, err := work(noted)
	if err == nil && whole(value) {
		m.value, m.key, m.read = value, key, noted.read
	}
	noted.read = nil
	return value, err
}

// noting notes the version of each path that is opened, or looked for in vain.
type noting struct {
	versioned
	read map[string]string
}

func (n *noting) Open(name string) (fs.File, error) {
	if n.read != nil {
		n.read[name] = n.Version(name)
	}
	return n.versioned.Open(name)
}
