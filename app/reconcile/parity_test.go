package reconcile_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-version"

	"github.com/sutler-portal/sutler/app/catalog/forms"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/infra/config"
	"github.com/sutler-portal/sutler/app/infra/runner"
	"github.com/sutler-portal/sutler/app/platform"
	"github.com/sutler-portal/sutler/app/portal/requests"
	"github.com/sutler-portal/sutler/app/testkit/testrepo"
	"github.com/sutler-portal/sutler/app/testkit/tier"
)

var generatedRoots = flag.Int("roots", 6, "how many generated roots to run through Sutler and through the bare engine")

// subject is a root in stacks/thing, with one request for it.
type subject struct {
	// shared makes the resource an entry of var.things in dev.tfvars. Otherwise it has a file of its own.
	shared bool
	files  map[string]string
	// settings go into the kind's block, or into its shared block.
	settings string
	// varFiles are those that a person passes to the engine, from the root's directory.
	varFiles []string
	answers  forms.JSON
	// planEnv and applyEnv are the server's credentials for each phase.
	planEnv, applyEnv map[string]string
	// refusal is part of the reason for which Sutler has to stop before the merge. If it is "", the request has to land.
	refusal string
}

const (
	subjectDir = "stacks/thing"
	ownFile    = "../../environments/dev/alpha/thing/one.tfvars"
	thingsMap  = `
variable "things" { type = map(object({ size = optional(number, 1) })) }
resource "terraform_data" "thing" {
  for_each = var.things
  input    = %s
  provisioner "local-exec" { command = "echo %s > $SCRATCH/effect" }
}
`
)

var subjectID = request.ResourceID{Environment: "dev", Team: "alpha", Kind: "thing", Name: "one"}

func (s subject) sutlerHCL() string {
	block := fmt.Sprintf("module = %q\n%s", subjectDir, s.settings)
	if s.shared {
		block = fmt.Sprintf("shared \"dev\" {\nroot = %q\nfile = \"dev.tfvars\"\nvariable = \"things\"\n%s\n}", subjectDir, s.settings)
	}
	return `
reviewers { groups = ["platform"] }
team "alpha" { groups = ["ml-alpha"] }
environment "dev" {}
kind "thing" {
` + block + "\n}\n"
}

// outcome is what an apply has left behind.
type outcome struct {
	Outputs map[string]struct{ Value any }
	// Effect is what a provisioner wrote. It shows the values that no state holds.
	Effect    string
	Resources []struct {
		Module, Name string
		Instances    []struct {
			Key        any `json:"index_key"`
			Attributes struct{ Input any }
		}
	}
}

func readOutcome(t *testing.T, state []byte, scratch string) outcome {
	t.Helper()
	var o outcome
	if err := json.Unmarshal(state, &o); err != nil {
		t.Fatal(err)
	}
	effect, _ := os.ReadFile(filepath.Join(scratch, "effect")) // Not every root has a provisioner.
	o.Effect = string(effect)
	return o
}

// compare takes the request through Sutler, and then applies the merged commit with the bare engine in a checkout.
func (s subject) compare(g *rig) {
	t := g.t
	t.Helper()
	r := s.throughSutler(g)
	if s.refusal != "" {
		merges := g.bare.Git("rev-list", "--count", "--merges", "main")
		if r.Phase() != request.Held || merges != "0" || !strings.Contains(r.Wording().WaitingFor(), s.refusal) {
			t.Fatalf("the request is %s after %s merges, want it held with %q: %s", r.Phase(), merges, s.refusal, r.Wording().WaitingFor())
		}
		return
	}
	if r.Phase() != request.Done {
		t.Fatalf("the request is %s: %s\n%v", r.Phase(), r.Wording().WaitingFor(), s.files)
	}
	state := must(g.worker.State.Read(t.Context(), r.Root))
	got := readOutcome(t, state, g.scratch.Dir)
	if len(got.Resources) == 0 {
		t.Fatal("nothing was applied")
	}
	if diff := cmp.Diff(s.byHand(g), got); diff != "" {
		t.Errorf("the bare engine (-) and Sutler (+) differ:\n%s\n%v", diff, s.files)
	}
	root := must(must(g.worker.Source.Main()).Root(r.Resource, r.Slot, r.Root))
	s.compareForm(g, root, got)

	checkout := testrepo.Clone(t, g.bare.Dir)
	checkout.Write(subjectDir+"/terraform.tfstate", string(state))
	if said := s.shell(checkout, s.planEnv, root.PlainCommands(engineProgram())); !strings.Contains(said, "No changes.") {
		t.Errorf("the commands for leaving Sutler would change something:\n%s", said)
	}
}

func (s subject) throughSutler(g *rig) *request.Request {
	person := testrepo.Clone(g.t, g.bare.Dir)
	person.Write("sutler.hcl", s.sutlerHCL())
	for name, content := range s.files {
		person.Write(filepath.Join(subjectDir, name), content)
	}
	person.Push()
	g.worker.Credentials = append(g.worker.Credentials,
		config.Credential{Phase: config.PlanPhase, Env: s.planEnv}, config.Credential{Phase: config.ApplyPhase, Env: s.applyEnv})
	wish := requests.Submission{Action: request.Create, Resource: subjectID, Answers: s.answers, Reason: "For a test"}
	g.id = must(g.portal.Requests.Submit(g.t.Context(), engineer, wish)).ID
	r := g.rest()
	if r.Phase() != request.InReview {
		return r
	}
	g.approve()
	return g.rest()
}

// rest lets the worker go on until it waits for a person.
func (g *rig) rest() *request.Request {
	r := g.request()
	for i := 0; i < 10 && r.Next() != request.Wait; i++ {
		r = g.advance()
	}
	return r
}

// byHand plans and applies in one command. So of the apply's credentials it takes only the token, which is ephemeral.
func (s subject) byHand(g *rig) outcome {
	checkout, scratch := testrepo.Clone(g.t, g.bare.Dir), g.t.TempDir()
	env := map[string]string{"SCRATCH": scratch}
	maps.Copy(env, s.planEnv)
	if token, set := s.applyEnv["TF_VAR_token"]; set {
		env["TF_VAR_token"] = token
	}
	var flags string
	for _, name := range s.varFiles {
		flags += " -var-file=" + name
	}
	s.shell(checkout, env, fmt.Sprintf("%[1]q init%[2]s\n%[1]q apply -auto-approve%[2]s", engineProgram(), flags))
	return readOutcome(g.t, must(os.ReadFile(filepath.Join(checkout.Dir, subjectDir, "terraform.tfstate"))), scratch)
}

// compareForm holds what the pages show of each field against the output of the same name.
func (s subject) compareForm(g *rig, root *platform.Root, applied outcome) {
	values := platform.Values(g.request().Current.Edit.After)
	for _, field := range root.Form.Fields {
		output, has := applied.Outputs[field.Name]
		if has && field.Text(values) != fmt.Sprint(output.Value) {
			g.t.Errorf("the pages say that %s is %s, and the engine read %v", field.Name, field.Text(values), output.Value)
		}
	}
}

func engineProgram() string { return must(runner.FindEngine(os.Getenv("SUTLER_ENGINE"))) }

func (s subject) shell(checkout testrepo.Checkout, env map[string]string, script string) string {
	t := checkout.T
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-e")
	cmd.Dir, cmd.Stdin = filepath.Join(checkout.Dir, subjectDir), strings.NewReader(script)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "CHECKPOINT_DISABLE=1", "TF_INPUT=0"}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	said, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v: %s\n%v", script, err, said, s.files)
	}
	return string(said)
}

// dialect is what the engine under test can do.
type dialect struct {
	tofu, ephemeral, computedSources bool
}

func dialectOf(g *rig) dialect {
	product, text := g.worker.Runner.Version()
	since := func(first string) bool {
		return !must(version.NewVersion(text)).LessThan(must(version.NewVersion(first)))
	}
	if product == "OpenTofu" {
		return dialect{tofu: true, ephemeral: since("1.11"), computedSources: since("1.8")}
	}
	return dialect{ephemeral: since("1.10"), computedSources: since("1.15")}
}

// sourceVariable declares a variable that a module's source may use.
func (d dialect) sourceVariable(name string) string {
	if d.tofu {
		return fmt.Sprintf("variable %q { type = string }\n", name)
	}
	return fmt.Sprintf("variable %q {\ntype = string\nconst = true\n}\n", name)
}

func TestGeneratedRootsGiveTheBareEnginesResultOrAreRefusedBeforeTheMerge(t *testing.T) {
	for seed := range *generatedRoots {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if seed >= 2 { // The first two are a root of its own and a shared one.
				tier.Long(t)
			}
			g := newRig(t)
			generateSubject(seed, dialectOf(g)).compare(g)
		})
	}
}

func TestAVarFileThatOverridesAnAutomaticOneAlsoDoesSoAtTheApply(t *testing.T) {
	tier.Long(t)
	subject{
		shared: true, varFiles: []string{"dev.tfvars"}, answers: forms.JSON{},
		files: map[string]string{
			"main.tf":          `variable "region" {}` + fmt.Sprintf(thingsMap, "var.region", "done"),
			"terraform.tfvars": `region = "north"`,
			"dev.tfvars":       "region = \"south\"\nthings = {}\n",
		},
	}.compare(newRig(t))
}

func TestAModuleWhoseSourceIsComputedIsLaidOutAndInstalled(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	d := dialectOf(g)
	if !d.computedSources {
		t.Skip("this engine takes only literal sources")
	}
	subject{
		shared: true, varFiles: []string{"dev.tfvars"}, answers: forms.JSON{},
		files: map[string]string{
			"main.tf": d.sourceVariable("flavour") + `module "impl" { source = "./impl-${var.flavour}" }` +
				fmt.Sprintf(thingsMap, "module.impl.word", "done"),
			"impl-a/main.tf": "locals { lib = \"../../lib\" }\nmodule \"lib\" { source = local.lib }\noutput \"word\" { value = module.lib.word }",
			"../lib/main.tf": `output "word" { value = "from the library" }`,
			"dev.tfvars":     "flavour = \"a\"\nthings = {}\n",
		},
	}.compare(g)
}

func TestBlankFieldsOfEveryTypeAreReadAsTheirDefaults(t *testing.T) {
	tier.Long(t)
	var code, names string
	for i, declaration := range []string{
		"default = null",
		"default = [1, { a = null }, 0.1]",
		"type = number\ndefault = \"1e30\"",
		"type = string\ndefault = 1 / 3",
		"type = bool\ndefault = null",
		"type = set(string)\ndefault = [\"b\", \"a\", \"b\"]",
		"type = list(any)\ndefault = [{ a = null }, { a = \"x\" }]",
		"type = map(any)\ndefault = { a = 1, b = \"two\" }",
		"type = map(object({ a = optional(any), b = optional(set(number), [2, 1]) }))\ndefault = { k = {}, l = {} }",
		"type = object({ a = optional(object({ b = optional(string, \"c\") }), {}) })\ndefault = {}",
	} {
		code += fmt.Sprintf("variable \"v%d\" {\n%s\n}\n", i, declaration)
		names += fmt.Sprintf("var.v%d, ", i)
	}
	subject{
		varFiles: []string{ownFile},
		files:    map[string]string{"main.tf": code + `resource "terraform_data" "x" { input = jsonencode([` + names + `]) }`},
	}.compare(newRig(t))
}

func TestWhatWouldDifferFromThePageOrACheckoutIsRefusedBeforeTheMerge(t *testing.T) {
	tier.Long(t)
	const thing = "variable \"size\" { default = 1 }\nresource \"terraform_data\" \"x\" { input = %s }\n"
	for name, s := range map[string]subject{
		"files outside the folder": {
			files: map[string]string{
				"main.tf":                fmt.Sprintf(thing, `fileset("${path.module}/../../guards", "*.json")`),
				"../../guards/deny.json": "{}",
			},
			refusal: `Add "guards" to include in kind "thing"`,
		},
		"credentials that override the form's default": {
			files:   map[string]string{"main.tf": fmt.Sprintf(thing, "var.size")},
			planEnv: map[string]string{"TF_VAR_size": "50"},
			refusal: "did not use the default that the form shows for size",
		},
		"a number that a saved plan cannot hold": {
			files:   map[string]string{"main.tf": fmt.Sprintf(thing, "var.size")},
			answers: forms.JSON{"size": json.RawMessage("0.000000000931322574615478515625")},
			refusal: "Round it",
		},
	} {
		t.Run(name, func(t *testing.T) { s.compare(newRig(t)) })
	}
}

func TestAnEphemeralVariableThatOnlyThePlanHasIsRefusedBeforeTheMerge(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	if !dialectOf(g).ephemeral {
		t.Skip("this engine has no ephemeral variables")
	}
	subject{
		files:   map[string]string{"main.tf": "variable \"token\" { ephemeral = true }\nresource \"terraform_data\" \"x\" {}"},
		planEnv: map[string]string{"TF_VAR_token": "for-the-plan"},
		refusal: "token is needed again at the apply",
	}.compare(g)
}

func TestAnEphemeralVariableThatOnlyTheApplyHasIsRefusedWhereTheEngineWouldRefuseIt(t *testing.T) {
	tier.Long(t)
	g := newRig(t)
	d := dialectOf(g)
	if !d.ephemeral {
		t.Skip("this engine has no ephemeral variables")
	}
	s := subject{
		shared: true, varFiles: []string{"dev.tfvars"}, applyEnv: map[string]string{"TF_VAR_token": "for-the-apply"},
		files: map[string]string{
			"main.tf":    "variable \"token\" {\nephemeral = true\ndefault = \"none\"\n}" + fmt.Sprintf(thingsMap, "1", "${var.token}"),
			"dev.tfvars": "",
		},
	}
	if !d.tofu {
		s.refusal = "only if the plan had it too"
	}
	s.compare(g)
}
