package e2e

import (
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sutler-portal/sutler/app/api"
)

var formControl = regexp.MustCompile(`(?s)<input[^>]*>|<textarea[^>]*>.*?</textarea>|<select[^>]*>.*?</select>`)

// filled is what a browser without scripts would send from the page's form, with pairs typed over it.
func (r reply) filled(pairs ...string) url.Values {
	form := url.Values{}
	group := func(pattern, in string) string {
		if match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(in); match != nil {
			return html.UnescapeString(match[1])
		}
		return ""
	}
	_, page, _ := strings.Cut(r.body, `novalidate>`)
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
	s := startStores(t)
	b := s.signIn(alpha)
	page := b.page("/new/store").expect(200, "In dev: at most 100 Gi.", `<option value="cold"`)
	press := func(move string, pairs ...string) {
		t.Helper()
		page = b.post("/new/store", page.filled(append(pairs, "move", move)...)).expect(200)
	}
	press("preset:Archive", "name", " Logs. ", "reason", "For a test")
	press("add:rules")
	press("add:rules", "v.rules.n1.prefix", "gone/", "v.rules.n1.action", "drop")
	press("remove:rules.n1", "v.rules.n2.prefix", "tmp/", "v.rules.n2.action", "DROP")
	press("add:tags")
	page = b.post("/new/store", page.filled("v.size", "101 GiB", "v.tags.n0.#key", "cost centre")).expect(422)
	equal(t, "the limit", page.find(`id="problem-v-size"[^>]*>([^<]*)`), "In dev this has to be at most 100 Gi.")
	equal(t, "the row's value", page.find(`id="problem-v-tags--n0"[^>]*>([^<]*)`), "Fill this in.")

	// An expiry that was switched off again leaves no trace, in the preview or in the file.
	form := page.filled("v.size", "32 Gi", "v.tags.n0", "4711", "v.readers", "ci, batch\r\nbi", "v.expires", "true", "v.days", "7", "intent", "check")
	contains(t, b.post("/new/store", form).expect(200).body, "days ")
	form.Set("v.expires", "false")
	absent(t, b.post("/new/store", form).expect(200, "This does not apply").body, "days ")
	form.Del("intent")
	r := api.Request{ID: strings.TrimPrefix(b.post("/new/store", form).expect(303).header.Get("Location"), "/requests/")}
	s.land(s.await(r, "in_review"), "done")
	equal(t, "the file", s.onMainText(storesFile), `# Kept by hand.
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
	b.post(change, b.page(change).expect(200, "It cannot be changed any more").filled("reason", "Nothing")).expect(422, "the values that the resource already has")
	s.call(alpha, "POST", "/requests", s.wish("update", "dev/alpha/store/logs", `{"tier": "hot"}`)).expect(422, "body.values.tier", "cannot be changed")

	hidden := s.wish("create", "dev/alpha/store/by-api", `{"expires": false, "days": 7}`)
	hidden.Preset = "scratch"
	r = s.await(s.submit(alpha, hidden), "in_review")
	added := regexp.MustCompile(`(?m)^\+ +(\w+ += .*)`).FindAllString(s.git("diff", "main", "sutler/"+r.ID+"/1"), -1)
	equal(t, "what the API adds", added, []string{"+    expires = false", "+    size    = 10"})
}

const pickyModule = `
variable "size" {
  type    = number
  default = 1
}
variable "checksum" {
  type    = string
  default = "a"
  validation {
    condition     = sha1(var.checksum) != sha1("wrong")
    error_message = "That checksum is known to be wrong."
  }
}
module "part" {
  source = "../picky-part"
  input  = var.size
}`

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
	s := startStores(t, "modules/picky/main.tf", pickyModule, "modules/picky-part/main.tf", pickyPart)
	repo := s.clone()
	repo.Replace("sutler.hcl", `kind "note"`, "kind \"picky\" { module = \"modules/picky\" }\nkind \"note\"")
	repo.Push()
	for _, tt := range []struct{ resource, values, field, message string }{
		{"dev/alpha/picky/a", `{"checksum": "wrong"}`, "checksum", "That checksum is known to be wrong."},
		{"dev/alpha/picky/b", `{"size": 10}`, "size", "The part takes less than ten."},
		{"dev/alpha/store/c", `{"note": "forbidden"}`, "note", "That note is forbidden."},
	} {
		r := s.await(s.submit(alpha, s.wish("create", tt.resource, tt.values)), "held")
		equal(t, "the field", s.detail(alpha, r).Diagnostics[0].Field, tt.field)
		page := s.signIn(alpha).page("/requests/" + r.ID + "/amend").expect(200)
		equal(t, "the form's message", page.find(`id="problem-v-`+tt.field+`"[^>]*>([^<]*)`), tt.message)
	}
}
