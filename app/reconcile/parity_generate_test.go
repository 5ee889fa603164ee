package reconcile_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/catalog/forms"
)

// generator builds a subject whose every value says where it came from, so that a wrong source shows in the state.
type generator struct {
	subject
	dialect
	random *rand.Rand
	// code is main.tf so far, and results are the expressions that go into the state.
	code    string
	results []string
	// token is what the provisioner writes.
	token string
	// passed are the platform team's files among varFiles, and values the settings of every var file.
	passed []string
	values map[string]map[string]any
}

var automaticFiles = []string{"terraform.tfvars", "terraform.tfvars.json", "Z.auto.tfvars", "a.auto.tfvars.json", "b.auto.tfvars"}

// generateSubject gives the same subject for the same seed and engine. Odd seeds give shared roots.
func generateSubject(seed int, d dialect) subject {
	g := &generator{
		dialect: d, token: "none", values: map[string]map[string]any{},
		random: rand.New(rand.NewPCG(uint64(seed), 1)), //nolint:gosec // It has to repeat.
		subject: subject{
			shared: seed%2 == 1, files: map[string]string{}, answers: forms.JSON{},
			planEnv: map[string]string{}, applyEnv: map[string]string{},
		},
	}
	g.chooseVarFiles()
	g.addPlainVariable("region")
	g.addPlainVariable("tier")
	g.addSensitiveVariable()
	if d.computedSources && g.chance(2) {
		g.addComputedSource()
	}
	g.addOutsideFiles()
	if d.ephemeral {
		g.addEphemeralVariable()
	}
	g.addResource()
	g.writeVarFiles()
	return g.subject
}

// chance is true one time in n.
func (g *generator) chance(n int) bool { return g.random.IntN(n) == 0 }

func (g *generator) pick(list []string) string { return list[g.random.IntN(len(list))] }

func (g *generator) chooseVarFiles() {
	if !g.shared {
		g.passed = []string{"../../environments/dev/thing.tfvars"}
		g.varFiles = []string{ownFile, g.passed[0]}
		return
	}
	g.passed = []string{"dev.tfvars", "common.tfvars.json", "../../vars/all.tfvars"}
	g.random.Shuffle(len(g.passed), func(i, j int) { g.passed[i], g.passed[j] = g.passed[j], g.passed[i] })
	g.varFiles = g.passed
	g.settings = fmt.Sprintf("var_files = %s\n", must(json.Marshal(g.passed)))
}

func (g *generator) set(file, name string, value any) {
	if g.values[file] == nil {
		g.values[file] = map[string]any{}
	}
	g.values[file][name] = value
}

// scatter sets a variable in some of the files, and reports whether any has it.
func (g *generator) scatter(name string, files []string, oneIn int) bool {
	found := false
	for _, file := range files {
		if g.chance(oneIn) {
			g.set(file, name, name+"-from-"+file)
			found = true
		}
	}
	return found
}

func (g *generator) addPlainVariable(name string) {
	g.code += fmt.Sprintf("variable %q {\ntype = string\ndefault = \"the-default\"\n}\noutput %[1]q { value = var.%[1]s }\n", name)
	g.results = append(g.results, "var."+name)
	inAutomatic := g.scatter(name, automaticFiles, 3)
	inPassed := g.scatter(name, g.passed, 3)
	answered := !g.shared && !inPassed && g.chance(3)
	if answered {
		g.answers[name] = json.RawMessage(`"the-default"`)
	}
	if !g.chance(3) {
		return
	}
	g.planEnv["TF_VAR_"+name], g.applyEnv["TF_VAR_"+name] = "from-the-plans-credentials", "from-the-applys-credentials"
	if !g.shared && !inAutomatic && !inPassed {
		delete(g.answers, name)
		g.refusal = "did not use the default that the form shows"
	}
}

func (g *generator) addSensitiveVariable() {
	g.code += "variable \"password\" { sensitive = true }\n"
	g.results = append(g.results, "nonsensitive(sha1(var.password))")
	if !g.scatter("password", slices.Concat(automaticFiles, g.passed), 10) || g.chance(2) {
		g.planEnv["TF_VAR_password"] = "password-of-the-plan"
	}
	if g.chance(2) {
		g.applyEnv["TF_VAR_password"] = "password-of-the-apply"
	}
}

func (g *generator) addEphemeralVariable() {
	g.code += "variable \"token\" { ephemeral = true }\n"
	g.token = "${var.token}"
	if g.scatter("token", automaticFiles, 8) || g.scatter("token", g.passed, 3) {
		return
	}
	g.planEnv["TF_VAR_token"] = "token-of-the-plan"
	if g.refusal == "" && g.chance(6) {
		g.refusal = "token is needed again at the apply"
		return
	}
	g.applyEnv["TF_VAR_token"] = "token-of-the-apply"
}

func (g *generator) addComputedSource() {
	g.code += g.sourceVariable("flavour") + "module \"impl\" { source = \"../impl-${var.flavour}\" }\n"
	g.results = append(g.results, "module.impl.flavour")
	g.set(g.pick(automaticFiles), "flavour", "a")
	g.set(g.pick(g.passed), "flavour", "b")
	for _, flavour := range []string{"a", "b"} {
		g.files["../impl-"+flavour+"/main.tf"] = fmt.Sprintf("output \"flavour\" { value = %q }\n", flavour)
	}
}

func (g *generator) addOutsideFiles() {
	g.files["../../data/one.txt"] = "first\nsecond\n"
	g.files["../../data/deep/two.txt"] = "third\n"
	g.files["../../data/page.tftpl"] = "${word}\n"
	if g.chance(2) {
		g.files["../../.gitattributes"] = "*.txt text eol=crlf\n"
	}
	g.code += "locals { data = \"${path.module}/../../data\" }\n"
	g.results = append(g.results, g.pick([]string{
		`file("${local.data}/one.txt")`,
		`fileexists("${path.root}/../../data/one.txt")`,
		`try(filesha1("../../data/deep/two.txt"), "missing")`,
		`[for name in fileset(local.data, "**/*.txt") : file("${local.data}/${name}")]`,
		`templatefile("${abspath(path.module)}/../../data/page.tftpl", { word = var.tier })`,
	}))
	if g.chance(6) {
		g.refusal = "to include in"
		return
	}
	g.settings += `include = ["data"]`
}

func (g *generator) addResource() {
	input := "[" + strings.Join(g.results, ", ") + "]"
	if g.shared {
		g.files["main.tf"] = g.code + fmt.Sprintf(thingsMap, input, g.token)
		g.set("dev.tfvars", "things", map[string]any{})
		return
	}
	g.files["main.tf"] = g.code + fmt.Sprintf(`
variable "name" {}
resource "terraform_data" "thing" {
  input = [var.name, %s]
  provisioner "local-exec" { command = "echo %s > $SCRATCH/effect" }
}
`, input, g.token)
}

func (g *generator) writeVarFiles() {
	for _, file := range g.passed {
		if g.values[file] == nil {
			g.values[file] = map[string]any{}
		}
	}
	for file, values := range g.values {
		if strings.HasSuffix(file, ".json") {
			g.files[file] = string(must(json.Marshal(values)))
			continue
		}
		text := "# Kept by hand.\n"
		for _, name := range slices.Sorted(maps.Keys(values)) {
			text += fmt.Sprintf("%s = %s\n", name, must(json.Marshal(values[name])))
		}
		g.files[file] = text
	}
}
