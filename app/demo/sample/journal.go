package sample

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/sutler-portal/sutler/app/core/request"
)

// bookmark is how far one story has come. The JSON names are a stored format.
type bookmark struct {
	// Steps counts the steps that are done.
	Steps int `json:"steps"`
	// Request is the story's latest request.
	Request request.ID `json:"request,omitempty"`
	// Ended is true once there is nothing more to do, also if a person took the story over half way.
	Ended bool `json:"ended,omitempty"`
}

// Journal is the file that records how much of the sample is made, so that no start repeats what an earlier one did.
type Journal struct {
	file string

	mu sync.Mutex
	// bookmarks has an entry for each story that has begun, by resource.
	bookmarks map[string]bookmark
}

// NewJournal writes a journal in which nothing is made yet.
func NewJournal(file string) (*Journal, error) {
	j := &Journal{file: file, bookmarks: map[string]bookmark{}}
	return j, j.write()
}

// OpenJournal reads a journal. The error wraps fs.ErrNotExist if there is none.
func OpenJournal(file string) (*Journal, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read the sample's journal: %w", err)
	}
	j := &Journal{file: file, bookmarks: map[string]bookmark{}}
	if err := json.Unmarshal(text, &j.bookmarks); err != nil {
		return nil, fmt.Errorf("read the sample's journal %s: %w", file, err)
	}
	return j, nil
}

// Progress counts the parts of the sample that need no more work, and all of its parts.
func (j *Journal) Progress() (ended, all int) {
	for _, s := range company {
		if j.bookmark(s.resource).Ended {
			ended++
		}
	}
	return ended, len(company)
}

func (j *Journal) bookmark(resource string) bookmark {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.bookmarks[resource]
}

func (j *Journal) save(resource string, b bookmark) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.bookmarks[resource] = b
	return j.write()
}

// write renames the file into place, so that a crash leaves the old journal or the new one.
func (j *Journal) write() error {
	text, err := json.MarshalIndent(j.bookmarks, "", "  ")
	if err != nil {
		return fmt.Errorf("encode the sample's journal: %w", err)
	}
	if err := os.WriteFile(j.file+".new", append(text, '\n'), 0o600); err != nil {
		return fmt.Errorf("write the sample's journal: %w", err)
	}
	return os.Rename(j.file+".new", j.file)
}
