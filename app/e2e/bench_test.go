//go:build lab

package e2e

import (
	"crypto/rand"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sutler-portal/sutler/app/api"
	"github.com/sutler-portal/sutler/app/platform/scaffold"
	. "github.com/sutler-portal/sutler/app/testkit/apptest"
)

// load is a kind, and the answers that every round gives to its form.
type load struct {
	name, kind, module, values string
	rounds                     int
}

var (
	plain     = load{"A", "plain", "plain", `{"text": "hello"}`, 15}
	dnsRecord = load{"B", "dns", "dns-record", `{"records": ["192.0.2.1"]}`, 11}
	bucket    = load{"Bucket", "bucket", "s3-bucket", `{"lifecycle_days": 90}`, 3}
)

const dataModule = `
variable "name" { type = string }
variable "text" { type = string }
resource "terraform_data" "this" { input = "${var.name} ${var.text}" }
output "text" { value = terraform_data.this.output }
`

// benchFiles is what `sutler init` writes, policies included, for the lab and with one more kind.
func benchFiles(t testing.TB) scaffold.Files {
	t.Helper()
	files, err := scaffold.Default()
	Must(t, err)
	Must(t, files.Add(os.DirFS(lab(t, "DIR")), "environments", "environments"))
	files["modules/plain/main.tf"] = []byte(dataModule)
	files["sutler.hcl"] = append(files["sutler.hcl"], "\nkind \"plain\" { module = \"modules/plain\" }\n"...)
	return files
}

func writeRepo(t testing.TB, files scaffold.Files) string {
	t.Helper()
	dir := t.TempDir()
	_, err := files.Write(dir, time.Now())
	Must(t, err)
	return dir
}

// newBenched has as many workers as the baseline of a burst has.
func newBenched(t testing.TB, args ...string) *Server {
	t.Helper()
	s := NewServer(t, append(args, "--real-providers", "--workers=2", "--rate-reads=0", "--rate-writes=0")...)
	s.Env = append(s.Env, "SUTLER_CONFIG="+filepath.Join(lab(t, "DIR"), "server.hcl"), "SUTLER_PROVIDER_MIRROR="+lab(t, "PROVIDERS"))
	return s
}

// freshName suits the lab's servers, which outlive a run.
func freshName() string { return "b" + strings.ToLower(rand.Text()[:10]) }

// root is the module with its values, as a person would keep it.
func (w load) root(t testing.TB) scaffold.Files {
	t.Helper()
	all, files := benchFiles(t), scaffold.Files{}
	for name, content := range all {
		if name, inside := strings.CutPrefix(name, "modules/"+w.module+"/"); inside && strings.HasSuffix(name, ".tf") {
			files[name] = content
		}
	}
	files["terraform.tfvars"] = fmt.Appendf(nil, "name = %q\n", freshName())
	if w != plain {
		files["terraform.tfvars"] = fmt.Appendf(files["terraform.tfvars"], "team = \"alpha\"\nenvironment = \"dev\"\n%s", all["environments/dev/"+w.kind+".tfvars"])
	}
	files["values.auto.tfvars.json"] = []byte(w.values)
	return files
}

// bare is the engine in a directory of its own, with local state and none of Sutler's settings.
type bare struct {
	t   testing.TB
	dir string
	env []string
}

func newBare(s *Server, w load) bare {
	s.T.Helper()
	b := bare{s.T, s.T.TempDir(), byHandEnv(s)}
	for name, content := range w.root(s.T) {
		Must(s.T, os.WriteFile(filepath.Join(b.dir, name), content, 0o600))
	}
	return b
}

func (b bare) do(commands ...string) (err error) {
	for i := 0; i < len(commands) && err == nil; i++ {
		_, err = Run(b.t, b.dir, b.env, EngineProgram(), strings.Fields(commands[i])...)
	}
	return err
}

func (b bare) plan() error { return b.do("init", "plan -out=plan", "show -json plan") }

func (b bare) apply() error { return b.do("plan -out=plan", "show -json plan", "apply plan") }

func askFor(s *Server, w load) api.Request {
	s.T.Helper()
	return s.Submit(Alpha, s.Submission("create", "dev/alpha/"+w.kind+"/"+freshName(), w.values))
}

// watch follows a request as its page does, until the page is at that phase.
func watch(b *Session, r api.Request, phase string) api.Request {
	b.T.Helper()
	for next, deadline := "/requests/"+r.ID, time.Now().Add(Patience); time.Now().Before(deadline); {
		r = b.Get(r) // Before the page, which then shows no less.
		if r.Phase == phase {
			return r
		}
		if r.Turn != "sutler" {
			b.T.Fatalf("%s is %s: %s", r.Name, r.Phase, r.WaitingFor)
		}
		if match := LivePath.FindStringSubmatch(b.Page(next).Body); match != nil {
			next = html.UnescapeString(match[1])
		}
	}
	b.T.Fatalf("gave up waiting until %s is %s", r.Name, phase)
	return r
}

// awaitRest lets the server finish its reports, which would otherwise be charged to the baseline.
func awaitRest() { time.Sleep(150 * time.Millisecond) }

// timings holds the seconds that each round took, by measure.
type timings map[string][]float64

func (s timings) time(measure string, work func()) {
	awaitRest()
	began := time.Now()
	work()
	s[measure] = append(s[measure], time.Since(began).Seconds())
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// report gives each measure's median, and for each pair the median of the rounds' ratios.
func (s timings) report(b *testing.B, pairs ...string) {
	b.ReportMetric(0, "ns/op")
	for _, measure := range slices.Sorted(maps.Keys(s)) {
		b.ReportMetric(1000*median(s[measure]), measure+"-ms")
	}
	for pair := range slices.Chunk(pairs, 2) {
		var ratios []float64
		for i, seconds := range s[pair[0]] {
			ratios = append(ratios, seconds/s[pair[1]][i])
		}
		b.ReportMetric(median(ratios), pair[0]+"/"+pair[1])
	}
}
