package catalog

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/bounded"
)

// Access is what the code does with a path.
type Access int

// The accesses.
const (
	// Opens is file() and its like, which fail if the file is missing.
	Opens Access = iota
	// Looks is fileexists() and fileset(), which give another answer if it is.
	Looks
	// Names is a path that a provider or a provisioner is given.
	Names
	// Resembles is any other string that could be a path.
	Resembles
)

var fileFunctions = map[string]Access{
	"file": Opens, "filebase64": Opens, "filebase64sha256": Opens, "filebase64sha512": Opens, "filemd5": Opens,
	"filesha1": Opens, "filesha256": Opens, "filesha512": Opens, "templatefile": Opens,
	"fileexists": Looks, "fileset": Looks,
}

// Read is a place where the code reaches for files of the repo.
type Read struct {
	// Place is a file and a line.
	Place  string
	Access Access
	// Glob matches what it reaches for, from the top of the repo. It is "" where nothing of the path can be worked out.
	Glob string
	// Partial is true if a part of the path is not known, so that the code may want only some of what Glob matches.
	Partial bool
	// Fault says why the path leads elsewhere in a checkout, or is "".
	Fault string
}

// Reads finds them without running anything, in the order of their Access.
func (c *Code) Reads() ([]Read, error) {
	finder := readFinder{repo: c.repo, settings: map[*module][]setting{}, seen: map[Read]bool{}}
	for _, use := range c.uses {
		if err := finder.search(use); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(finder.reads, func(a, b Read) int { return int(a.Access - b.Access) })
	return finder.reads, nil
}

type readFinder struct {
	repo     fs.FS
	settings map[*module][]setting
	reads    []Read
	seen     map[Read]bool
}

// setting is an argument anywhere in a module.
type setting struct {
	// names are the types of the blocks around it, outermost first, and then its own name. In JSON they include the labels.
	names []string
	expr  hcl.Expression
	// count is that of the block that it is in, or nil.
	count hcl.Expression
}

// mayNameFiles is false for descriptions and messages, and for the sources of modules, which are followed as calls.
func (s setting) mayNameFiles() bool {
	block, name := s.names[0], s.names[len(s.names)-1]
	if block == "module" && name == "source" || name == "description" || name == "error_message" || name == "//" {
		return false
	}
	return block != "variable" && block != "output" && block != "terraform"
}

func (f *readFinder) search(use *moduleUse) error {
	settings, parsed := f.settings[use.module]
	if !parsed {
		var err error
		settings, err = readSettings(f.repo, withReplaced(f.repo, use.module.files))
		if err != nil {
			return err
		}
		f.settings[use.module] = settings
	}
	for _, s := range settings {
		if !use.isSwitchedOff(s) {
			f.searchSetting(use, s)
		}
	}
	return nil
}

// isSwitchedOff reports that the setting's block is known to have a count of 0.
func (u *moduleUse) isSwitchedOff(s setting) bool {
	if s.count == nil {
		return false
	}
	count, isKnown := known(u.evaluate(s.count), cty.Number)
	return isKnown && count.AsBigFloat().Sign() == 0
}

// searchSetting leaves out the arm of a condition that is known not to be taken.
func (f *readFinder) searchSetting(use *moduleUse, s setting) {
	var untaken []hcl.Range
	visit(s.expr, func(node hclsyntax.Node) {
		if slices.ContainsFunc(untaken, func(arm hcl.Range) bool { return arm.ContainsOffset(node.Range().Start.Byte) }) {
			return
		}
		switch e := node.(type) {
		case *hclsyntax.ConditionalExpr:
			holds, isKnown := known(use.evaluate(e.Condition), cty.Bool)
			if isKnown && holds.True() {
				untaken = append(untaken, e.FalseResult.Range())
			} else if isKnown {
				untaken = append(untaken, e.TrueResult.Range())
			}
		case *hclsyntax.FunctionCallExpr:
			f.noteCall(use, e)
		case *hclsyntax.TemplateExpr:
			f.noteString(use, s, e)
		}
	})
}

func (f *readFinder) noteCall(use *moduleUse, call *hclsyntax.FunctionCallExpr) {
	function := functionName(call)
	access, readsFiles := fileFunctions[function]
	if !readsFiles || len(call.Args) == 0 {
		return
	}
	patterns := []string{""}
	if function == "fileset" && len(call.Args) > 1 {
		patterns = use.spellings(call.Args[1])
	}
	for _, name := range use.spellings(call.Args[0]) {
		for _, pattern := range patterns {
			isNew := f.note(use, Read{Place: place(call), Access: access}, name, pattern)
			if isNew && function == "templatefile" {
				f.searchTemplate(use, name)
			}
		}
	}
}

// searchTemplate finds what a template reads in its turn. One that cannot be read is left to the engine to report.
func (f *readFinder) searchTemplate(use *moduleUse, name string) {
	name, _ = use.inRepo(name)
	src, err := fs.ReadFile(f.repo, name)
	if err != nil {
		return
	}
	template, diags := bounded.ParseTemplate(src, name, hcl.InitialPos)
	if diags.HasErrors() {
		return
	}
	bare := &moduleUse{form: use.form, dir: use.form.dir, module: &module{}} // A template sees none of the module's values.
	visit(template, func(node hclsyntax.Node) {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			f.noteCall(bare, call)
		}
	})
}

// pathWord finds the words of a command line that start as a path in the repo does.
var pathWord = regexp.MustCompile(`(?:^|[\s"'=:@<(])((?:\.\.?|` + repoTop + `)/[^\s"'<>|;&(),]*)`)

func (f *readFinder) noteString(use *moduleUse, s setting, template *hclsyntax.TemplateExpr) {
	if !s.mayNameFiles() {
		return
	}
	usesPath := slices.ContainsFunc(template.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "path" })
	access := Resembles
	if usesPath || slices.Contains(s.names, "provisioner") {
		access = Names
	} else if !startsWithDots(template) {
		return
	}
	for _, text := range use.spellings(template) {
		for _, word := range pathWord.FindAllStringSubmatch(text, -1) {
			f.note(use, Read{Place: place(template), Access: access}, word[1], "")
		}
	}
}

func startsWithDots(template *hclsyntax.TemplateExpr) bool {
	if len(template.Parts) == 0 {
		return false
	}
	first, isLiteral := template.Parts[0].(*hclsyntax.LiteralValueExpr)
	return isLiteral && first.Val.Type() == cty.String && isLocalSource(first.Val.AsString())
}

// note completes a read of name, or of pattern under it, and reports whether it is a new one.
func (f *readFinder) note(use *moduleUse, read Read, name, pattern string) bool {
	read.Partial = strings.Contains(name+pattern, unknownPart)
	if !strings.HasPrefix(name, unknownPart) {
		target, inside := use.inRepo(name)
		if !inside {
			return false
		}
		read.Glob = path.Join(Glob(target), strings.ReplaceAll(pattern, unknownPart, "*"))
		if use.leadsThroughModule(name) {
			read.Fault = crossesLink(f.repo, use.dir, target)
		}
	}
	if f.seen[read] {
		return false
	}
	f.seen[read] = true
	f.reads = append(f.reads, read)
	return true
}

// withReplaced adds the .tf files that OpenTofu leaves out for a .tofu file, since Terraform reads those instead.
func withReplaced(repo fs.FS, files []string) []string {
	all := slices.Clone(files)
	for _, name := range files {
		stem, isTofu := strings.CutSuffix(strings.TrimSuffix(name, ".json"), ".tofu")
		replaced := stem + ".tf" + strings.TrimPrefix(name, stem+".tofu")
		if _, err := fs.Stat(repo, replaced); isTofu && err == nil {
			all = append(all, replaced)
		}
	}
	return all
}

func readSettings(repo fs.FS, files []string) ([]setting, error) {
	var settings []setting
	for _, name := range files {
		src, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, fmt.Errorf("look for the files that the code reads: %w", err)
		}
		file, diags := bounded.ParseFile(name, src)
		if diags.HasErrors() {
			return nil, diags
		}
		if body, isNative := file.Body.(*hclsyntax.Body); isNative {
			settings = append(settings, nativeSettings(nil, body)...)
			continue
		}
		blocks, _ := file.Body.JustAttributes() // It gives what it can.
		for _, block := range slices.Sorted(maps.Keys(blocks)) {
			settings = append(settings, jsonSettings([]string{block}, blocks[block].Expr)...)
		}
	}
	return settings, nil
}

func nativeSettings(around []string, body *hclsyntax.Body) []setting {
	var settings []setting
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		settings = append(settings, setting{names: slices.Concat(around, []string{name}), expr: body.Attributes[name].Expr})
	}
	for _, block := range body.Blocks {
		inner := nativeSettings(slices.Concat(around, []string{block.Type}), block.Body)
		if count := block.Body.Attributes["count"]; count != nil && len(around) == 0 && block.Type != "locals" {
			for i := range inner {
				if inner[i].expr != count.Expr { // The count itself is always evaluated.
					inner[i].count = count.Expr
				}
			}
		}
		settings = append(settings, inner...)
	}
	return settings
}

func jsonSettings(names []string, expr hcl.Expression) []setting {
	pairs, _ := hcl.ExprMap(expr) // It is an object, a list, or neither.
	items, _ := hcl.ExprList(expr)
	if pairs == nil && items == nil {
		return []setting{{names: names, expr: native(expr)}}
	}
	var settings []setting
	for _, pair := range pairs {
		key, _ := pair.Key.Value(nil) // A key in JSON is a string.
		settings = append(settings, jsonSettings(slices.Concat(names, []string{key.AsString()}), pair.Value)...)
	}
	for _, item := range items {
		settings = append(settings, jsonSettings(names, item)...)
	}
	return settings
}
