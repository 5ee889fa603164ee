package replay

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Mode says what an Executor does with a command.
type Mode string

// The modes.
const (
	// Replay plays recordings back.
	Replay Mode = ""
	// Record runs the real engine, and keeps what it does.
	Record Mode = "record"
	// Off runs the real engine, and leaves the recordings alone.
	Off Mode = "off"
)

// fileName has one recording on each line, as JSON. `zcat` shows them.
const fileName = "recordings.jsonl.gz"

// recording is one command of the real engine. Its texts have placeholders for all that differs between runs.
type recording struct {
	// Command is the first argument, and Input a digest of all that the engine was given.
	Command string `json:"command"`
	Input   string `json:"input"`
	Calls   []call `json:"calls,omitempty"`
	Stdout  string `json:"stdout,omitempty"`
	Stderr  string `json:"stderr,omitempty"`
	Exit    int    `json:"exit,omitempty"`
	// LockFile is the dependency lock file as init left it.
	LockFile string `json:"lock_file,omitempty"`
	// Effects has what provisioners added to each file in $SCRATCH.
	Effects map[string]string `json:"effects,omitempty"`
}

// id names the input together with the calls. The engine makes calls side by side, so their order does not count.
func (r recording) id() string {
	var calls []string
	for _, c := range r.Calls {
		calls = append(calls, fmt.Sprint(c))
	}
	slices.Sort(calls)
	return digest(r.Input + strings.Join(calls, "\n"))
}

// situation names the input and the answers, without what the engine sent. A replay can tell recordings apart only by that.
func (r recording) situation() string {
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i].Body = ""
	}
	return r.id()
}

// sameButForOrder reports whether two recordings of one id differ at most in the order of their output, which the engine does not fix.
func (r recording) sameButForOrder(other recording) bool {
	sorted := func(r recording) []byte {
		text := fmt.Append(nil, r.Stdout, r.Stderr, r.Exit, r.LockFile, r.Effects)
		slices.Sort(text)
		return text
	}
	return bytes.Equal(sorted(r), sorted(other))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// Library is the recordings of one package of tests.
type Library struct {
	file string
	mode Mode

	mu sync.Mutex
	// stored are the recordings from the file, by their input.
	stored map[string][]recording
	// made are those of this run, by their situation.
	made map[string]recording
}

// Open reads the recordings in dir, which need not have any.
func Open(dir string, mode Mode) (*Library, error) {
	if !slices.Contains([]Mode{Replay, Record, Off}, mode) {
		return nil, fmt.Errorf("the mode of the recordings is %q, and has to be %q, %q or empty", mode, Record, Off)
	}
	l := &Library{file: filepath.Join(dir, fileName), mode: mode, stored: map[string][]recording{}, made: map[string]recording{}}
	packed, err := os.ReadFile(l.file)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", l.file, err)
	}
	for lines := json.NewDecoder(text); lines.More(); {
		var r recording
		if err := lines.Decode(&r); err != nil {
			return nil, fmt.Errorf("read %s: %w", l.file, err)
		}
		l.stored[r.Input] = append(l.stored[r.Input], r)
	}
	return l, nil
}

// add prefers a stored recording that says the same, so that recording again changes the file only if the engine's answers change.
func (l *Library) add(r recording) error {
	if l.mode != Record {
		return nil
	}
	id := r.id()
	for _, old := range l.stored[r.Input] {
		if old.id() == id && old.sameButForOrder(r) {
			r = old
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if earlier, found := l.made[r.situation()]; found && earlier.id() != id {
		return fmt.Errorf("the same %s has had two outcomes, so it cannot be replayed:\n%v\n%v", r.Command, earlier.Calls, r.Calls)
	}
	l.made[r.situation()] = r
	return nil
}

// Save writes the file, if the mode is Record. With prune, it drops the recordings that this run has not made.
func (l *Library) Save(prune bool) error {
	if l.mode != Record {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := map[string]recording{}
	if !prune {
		for _, r := range slices.Concat(slices.Collect(maps.Values(l.stored))...) {
			kept[r.situation()] = r
		}
	}
	maps.Copy(kept, l.made)
	if len(kept) == 0 {
		return nil
	}

	var packed bytes.Buffer
	text, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(text)
	for _, r := range slices.SortedFunc(maps.Values(kept), bySimilarity) {
		if err := lines.Encode(r); err != nil {
			return err
		}
	}
	if err := text.Close(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(l.file), 0o750); err != nil {
		return err
	}
	return os.WriteFile(l.file, packed.Bytes(), 0o600)
}

// bySimilarity puts recordings that are alike side by side, where they compress best.
func bySimilarity(a, b recording) int {
	if order := cmp.Or(cmp.Compare(a.Command, b.Command), cmp.Compare(a.Stdout, b.Stdout)); order != 0 {
		return order
	}
	return cmp.Compare(a.id(), b.id())
}
