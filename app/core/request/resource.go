package request

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/sutler-portal/sutler/app/core/fault"
)

// ResourceID names one long-lived instance of a kind.
type ResourceID struct {
	Environment string `json:"environment"`
	Team        string `json:"team"`
	Kind        string `json:"kind"`
	Name        string `json:"name"`
}

func (id ResourceID) String() string {
	return id.Environment + "/" + id.Team + "/" + id.Kind + "/" + id.Name
}

// Valid reports whether each part is a valid name.
func (id ResourceID) Valid() bool {
	return ValidName(id.Environment) && ValidName(id.Team) && ValidName(id.Kind) && ValidName(id.Name)
}

// ParseResourceID reads ENV/TEAM/KIND/NAME.
func ParseResourceID(s string) (ResourceID, error) {
	parts := strings.Split(strings.Trim(CleanName(s), "/"), "/")
	if len(parts) != 4 {
		return ResourceID{}, fault.InvalidField("resource", "Name a resource as ENV/TEAM/KIND/NAME, such as dev/alpha/bucket/datasets.")
	}
	return ResourceID{Environment: parts[0], Team: parts[1], Kind: parts[2], Name: parts[3]}, nil
}

// NameRule says in words what ValidName accepts.
const NameRule = "Use up to 40 lower-case letters, digits and hyphens, starting and ending with a letter or digit."

var namePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$`)

// ValidName reports whether s may name an environment, team, kind or resource. Such a name is
// safe as it stands in a path, a URL, a branch and a DNS label.
func ValidName(s string) bool { return namePattern.MatchString(s) }

// CleanName forgives the spaces and capitals of a typed name.
func CleanName(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// RootID identifies one engine state.
type RootID string

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// NameOfKey gives the resource's name for the key of an entry, which a person may have chosen more freely.
func NameOfKey(key string) string {
	if ValidName(key) {
		return key
	}
	// The digest keeps apart the keys that differ only in what a name cannot hold.
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(key), "-"), "-")
	name = strings.TrimRight(name[:min(len(name), 35)], "-")
	return strings.TrimPrefix(fmt.Sprintf("%s-%.2x", name, sha256.Sum256([]byte(key))), "-")
}

// UniqueName is a name in the real world that only one resource may hold, such as a bucket's.
type UniqueName struct {
	Scope string `json:"scope"`
	Name  string `json:"name"`
}

// KeyScope is the scope in which the keys of one shared map are unique.
func KeyScope(kind, environment string) string { return "name in " + environment + "/" + kind }

// String leaves out where a key is kept, which means nothing to a requester.
func (n UniqueName) String() string {
	if strings.HasPrefix(n.Scope, "name in ") {
		return "name " + n.Name
	}
	return n.Scope + " " + n.Name
}

// Output is one published result of an apply.
type Output struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
}

// Text gives a string output as it is, and any other as JSON.
func (o Output) Text() string {
	var s string
	if json.Unmarshal(o.Value, &s) == nil {
		return s
	}
	return string(o.Value)
}

// Resource is what is known of an instance that has been applied. Git holds what it should be.
type Resource struct {
	ID   ResourceID `json:"id"`
	Slot Slot       `json:"slot"`
	Root RootID     `json:"root"`
	// Applied is the slot's content at the last good apply, or when an admin gave the entry to the team.
	Applied string `json:"applied"`
	// Inputs digests the other files that the root was applied with. It is "" until Sutler has applied it.
	Inputs string `json:"inputs"`
	// Backend digests where its state was kept, so that a moved backend is noticed.
	Backend string `json:"backend"`
	// Objects counts its own objects in the state after that apply. It is nil where that is not known.
	Objects *int `json:"objects,omitempty"`
	// Partial is true from an import that left out some of the module until the next apply.
	Partial     bool      `json:"partial,omitempty"`
	Outputs     []Output  `json:"outputs"`
	LastRequest ID        `json:"last_request"`
	AppliedAt   time.Time `json:"applied_at"`
}
