package plan

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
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
	texts []string
}

// Add makes texts secret, as they stand, as the engine and providers quote them, line by line,
// in a URL and in base64.
func (s *Secrets) Add(texts ...string) {
	for _, text := range texts {
		escaped, _ := json.Marshal(text)
		spellings := append(strings.Split(text, "\n"), url.QueryEscape(text))
		if whole := len(text) / 3 * 3; whole >= shortestEncoded {
			// The last characters depend on what follows, such as the newline of an echo.
			spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(text[:whole])))
		}
		for _, quoted := range []string{string(escaped), encode(text), strconv.Quote(text)} {
			// A JSON document inside a string attribute is quoted once more when it is shown.
			once := quoted[1 : len(quoted)-1]
			twice := encode(once)
			spellings = append(spellings, once, twice[1:len(twice)-1])
		}
		for _, spelling := range spellings {
			if spelling = strings.TrimSpace(spelling); len(spelling) >= shortestSecret && !slices.Contains(s.texts, spelling) {
				s.texts = append(s.texts, spelling)
			}
		}
	}
	// Longest first, or a secret that holds another would be left half readable.
	slices.SortStableFunc(s.texts, func(a, b string) int { return len(b) - len(a) })
}

// Scrub replaces every known secret in text.
func (s *Secrets) Scrub(text string) string {
	for _, secret := range s.texts {
		text = strings.ReplaceAll(text, secret, Hidden)
	}
	return text
}

// clean is Scrub for the engine's own words, which may hold bytes that no database takes.
func (s *Secrets) clean(text string) string {
	return s.Scrub(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
}

func (s *Secrets) learnPlan(doc *tfjson.Plan) {
	if doc.Config != nil && doc.Config.RootModule != nil {
		for name, variable := range doc.Config.RootModule.Variables {
			if given := doc.Variables[name]; variable.Sensitive && given != nil {
				s.learn(given.Value, true)
			}
		}
	}
	for _, rc := range doc.ResourceChanges {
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
