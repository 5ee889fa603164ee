package web_test

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

var formControl = regexp.MustCompile(`(?s)<input[^>]*>|<textarea[^>]*>.*?</textarea>|<select[^>]*>.*?</select>`)

// filled is what a browser without scripts would send from the page's form, with pairs typed over it.
func filled(r Reply, pairs ...string) url.Values {
	form := url.Values{}
	group := func(pattern, in string) string {
		if match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(in); match != nil {
			return html.UnescapeString(match[1])
		}
		return ""
	}
	_, page, _ := strings.Cut(r.Body, `novalidate>`)
	for _, control := range formControl.FindAllString(page, -1) {
		switch name := group(`name="([^"]*)"`, control); {
		case name == "csrf" || regexp.MustCompile(`type="(checkbox|radio)"`).MatchString(control) && !strings.Contains(control, " checked"):
		case strings.HasPrefix(control, "<textarea"):
			form.Set(name, strings.ReplaceAll(group(`>(.*)</textarea>`, control), "\n", "\r\n"))
		case strings.HasPrefix(control, "<select"):
			form.Set(name, group(`value="([^"]*)" selected`, control))
		default:
			form.Set(name, group(` value="([^"]*)"`, control))
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		form.Set(pair[0], pair[1])
	}
	return form
}

func TestAFormWithRowsPresetsAndConditionsWorksWithoutScripts(t *testing.T) {
	t.Parallel()
	s := StartStores(t)
	b := s.SignIn(Alpha)
	page := b.Page("/new/store").Expect(200, "In dev: at most 100 Gi.", `<option value="cold"`)
	press := func(move string, pairs ...string) {
		t.Helper()
		page = b.Post("/new/store", filled(page, append(pairs, "move", move)...)).Expect(200)
	}
	press("preset:Archive", "name", " Logs. ", "reason", "For a test")
	press("add:rules")
	press("add:rules", "v.rules.n1.prefix", "gone/", "v.rules.n1.action", "drop")
	press("remove:rules.n1", "v.rules.n2.prefix", "tmp/", "v.rules.n2.action", "DROP")
	press("add:tags")
	page = b.Post("/new/store", filled(page, "v.size", "101 GiB", "v.tags.n0.#key", "cost centre")).Expect(422)
	Equal(t, "the limit", page.Find(`id="problem-v-size"[^>]*>([^<]*)`), "In dev this has to be at most 100 Gi.")
	Equal(t, "the row's value", page.Find(`id="problem-v-tags--n0"[^>]*>([^<]*)`), "Fill this in.")

	// An expiry that was switched off again leaves no trace, in the preview or in the file.
	form := filled(page, "v.size", "32 Gi", "v.tags.n0", "4711", "v.readers", "ci, batch\r\nbi", "v.expires", "true", "v.days", "7", "intent", "check")
	Contains(t, b.Post("/new/store", form).Expect(200).Body, "days ")
	form.Set("v.expires", "false")
	Absent(t, b.Post("/new/store", form).Expect(200, "This does not apply").Body, "days ")
	form.Del("intent")
	r := api.Request{ID: strings.TrimPrefix(b.Post("/new/store", form).Expect(303).Header.Get("Location"), "/requests/")}
	s.Land(s.Await(r, "in_review"), "done")
	Equal(t, "the file", s.OnMainText(StoresFile), `# Kept by hand.
stores = {
  logs = {
    readers = ["ci", "batch", "bi"]
    rules = [
      {
        action = "freeze"
        prefix = "raw/"
      },
      {
        action = "drop"
        prefix = "tmp/"
      },
    ]
    size = 32
    tags = {
      "cost centre" = "4711"
    }
    tier = "cold"
  }
} # one entry for each store
`)
	const change = "/resources/dev/alpha/store/logs/change"
	b.Post(change, filled(b.Page(change).Expect(200, "It cannot be changed any more"), "reason", "Nothing")).Expect(422, "the values that the resource already has")
	s.Call(Alpha, "POST", "/requests", s.Submission("update", "dev/alpha/store/logs", `{"tier": "hot"}`)).Expect(422, "body.values.tier", "cannot be changed")

	hidden := s.Submission("create", "dev/alpha/store/by-api", `{"expires": false, "days": 7}`)
	hidden.Preset = "scratch"
	r = s.Await(s.Submit(Alpha, hidden), "in_review")
	added := regexp.MustCompile(`(?m)^\+ +(\w+ += .*)`).FindAllString(s.Git("diff", "main", "sutler/"+r.ID+"/1"), -1)
	Equal(t, "what the API adds", added, []string{"+    expires = false", "+    size    = 10"})
}

const pickyPart = `
variable "input" {
  validation {
    condition     = var.input < 10
    error_message = "The part takes less than ten."
  }
}
resource "terraform_data" "part" {}`

func TestARuleThatOnlyThePlanCanDecideLandsOnItsField(t *testing.T) {
	t.Parallel()
	s := StartStores(t, "modules/picky/main.tf", PickyModule, "modules/picky-part/main.tf", pickyPart)
	repo := s.Clone()
	repo.Replace("sutler.hcl", `kind "note"`, "kind \"picky\" { module = \"modules/picky\" }\nkind \"note\"")
	repo.Push()
	for _, tt := range []struct{ resource, values, field, message string }{
		{"dev/alpha/picky/a", `{"checksum": "wrong"}`, "checksum", "That checksum is known to be wrong."},
		{"dev/alpha/picky/b", `{"size": 10}`, "size", "The part takes less than ten."},
		{"dev/alpha/store/c", `{"note": "forbidden"}`, "note", "That note is forbidden."},
	} {
		r := s.Await(s.Submit(Alpha, s.Submission("create", tt.resource, tt.values)), "held")
		Equal(t, "the field", s.Detail(Alpha, r).Diagnostics[0].Field, tt.field)
		page := s.SignIn(Alpha).Page("/requests/" + r.ID + "/amend").Expect(200)
		Equal(t, "the form's message", page.Find(`id="problem-v-`+tt.field+`"[^>]*>([^<]*)`), tt.message)
	}
}
