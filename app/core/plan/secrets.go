package plan

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// shortestSecret keeps a sensitive "1" or "yes" from blotting out unrelated text. Such a value is
// still hidden wherever the engine marks it.
const shortestSecret = 4

// shortestEncoded does the same for base64, whose letters turn up in any ID.
const shortestEncoded = 9

// Secrets is the set of sensitive texts known in one run. The engine's marks are not enough:
// a provider that copies an argument to a computed attribute, or into an error, drops them.
// The zero Secrets is empty and ready to use.
type Secrets struct {
	// order numbers the texts as they were added.
	order map[string]int
	// lengths has, by how texts start, how long those texts are. So the cost of Scrub does not grow with their number.
	lengths map[string][]int
	// outputs are those that WatchOutputs has named.
	outputs []string
}

// Add makes texts secret, as they stand, as the engine and providers quote them, line by line,
// in a URL and in base64.
func (s *Secrets) Add(texts ...string) {
	for _, text := range texts {
		escaped, _ := json.Marshal(text)
		spellings := append(strings.Split(text, "\n"), url.QueryEscape(text))
		// The first letters of base64 depend on what comes before, such as a user's name, and the last on what follows.
		for skip := range 3 {
			if whole := (len(text) - skip) / 3 * 3; whole >= shortestEncoded {
				spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(text[skip:skip+whole])))
			}
		}
		for _, quoted := range []string{string(escaped), encode(text), strconv.Quote(text)} {
			// A JSON document inside a string attribute is quoted once more when it is shown.
			once := quoted[1 : len(quoted)-1]
			twice := encode(once)
			spellings = append(spellings, once, twice[1:len(twice)-1])
		}
		for _, spelling := range spellings {
			s.addSpelling(strings.TrimSpace(spelling))
		}
	}
}

func (s *Secrets) addSpelling(text string) {
	if _, known := s.order[text]; known || len(text) < shortestSecret {
		return
	}
	if s.order == nil {
		s.order, s.lengths = map[string]int{}, map[string][]int{}
	}
	s.order[text] = len(s.order)
	start := text[:shortestSecret]
	if !slices.Contains(s.lengths[start], len(text)) {
		s.lengths[start] = append(s.lengths[start], len(text))
	}
}

// foundIn lists the secrets that text holds. The longest is first, or a secret that holds another would be left half readable.
func (s *Secrets) foundIn(text string) []string {
	found := map[string]bool{}
	for ; len(s.order) > 0 && len(text) >= shortestSecret; text = text[1:] {
		for _, length := range s.lengths[text[:shortestSecret]] {
			candidate := text[:min(length, len(text))]
			if _, secret := s.order[candidate]; secret {
				found[candidate] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Or(len(b)-len(a), s.order[a]-s.order[b]) })
}

// Scrub replaces every known secret in text.
func (s *Secrets) Scrub(text string) string {
	for _, secret := range s.foundIn(text) {
		text = strings.ReplaceAll(text, secret, Hidden)
	}
	return text
}

// clean is Scrub for the engine's own words, which may hold bytes that no database takes.
func (s *Secrets) clean(text string) string {
	return s.Scrub(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
}

func (s *Secrets) learnPlan(doc *document) {
	for name, variable := range doc.Config.RootModule.Variables {
		if given := doc.Variables[name]; variable.Sensitive && given != nil {
			s.learn(given.Value, true)
		}
	}
	for name, change := range doc.OutputChanges {
		s.learnOutput(name, change.Before)
		s.learnOutput(name, change.After)
	}
	for _, rc := range slices.Concat(doc.ResourceChanges, doc.ResourceDrift) {
		s.learn(rc.Change.Before, rc.Change.BeforeSensitive)
		s.learn(rc.Change.After, rc.Change.AfterSensitive)
	}
}

// learn adds the strings and numbers of value that marks covers.
func (s *Secrets) learn(value, marks any) {
	if marks == true {
		switch v := value.(type) {
		case string:
			s.Add(v)
		case json.Number:
			s.Add(v.String())
		}
	}
	for _, step := range stepsOf(value) {
		if marks == true {
			s.learn(child(value, step), true)
		} else {
			s.learn(child(value, step), child(marks, step))
		}
	}
}
