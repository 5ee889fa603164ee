package tfmodule

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/catalog/internal/ctyval"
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

// Reads finds the places where the code reaches for files, without running anything. They are in the order of their Access.
func (c *Code) Reads() ([]Read, error) {
	finder := readFinder{repo: c.repo, arguments: map[*Module][]argument{}, seen: map[Read]bool{}}
	for _, use := range c.uses {
		if err := finder.search(use); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(finder.reads, func(a, b Read) int { return int(a.Access - b.Access) })
	return finder.reads, nil
}

type readFinder struct {
	repo      fs.FS
	arguments map[*Module][]argument
	reads     []Read
	seen      map[Read]bool
}

func (f *readFinder) search(use *moduleUse) error {
	arguments, parsed := f.arguments[use.module]
	if !parsed {
		var err error
		arguments, err = readArguments(f.repo, withReplaced(f.repo, use.module.files))
		if err != nil {
			return err
		}
		f.arguments[use.module] = arguments
	}
	for _, a := range arguments {
		if !use.isSwitchedOff(a) {
			f.searchArgument(use, a)
		}
	}
	return nil
}

// isSwitchedOff reports that the argument's block is known to have a count of 0.
func (u *moduleUse) isSwitchedOff(a argument) bool {
	if a.count == nil {
		return false
	}
	count, isKnown := ctyval.Known(u.evaluate(a.count), cty.Number)
	return isKnown && count.AsBigFloat().Sign() == 0
}

// searchArgument notes what one argument reads. It leaves out the arm of a condition that is known not to be taken.
func (f *readFinder) searchArgument(use *moduleUse, a argument) {
	var untaken []hcl.Range
	visit(a.expr, func(node hclsyntax.Node) {
		if slices.ContainsFunc(untaken, func(arm hcl.Range) bool { return arm.ContainsOffset(node.Range().Start.Byte) }) {
			return
		}
		switch e := node.(type) {
		case *hclsyntax.ConditionalExpr:
			holds, isKnown := ctyval.Known(use.evaluate(e.Condition), cty.Bool)
			if isKnown && holds.True() {
				untaken = append(untaken, e.FalseResult.Range())
			} else if isKnown {
				untaken = append(untaken, e.TrueResult.Range())
			}
		case *hclsyntax.FunctionCallExpr:
			f.noteCall(use, e)
		case *hclsyntax.TemplateExpr:
			f.noteString(use, a, e)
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
		patterns = use.possibleTexts(call.Args[1])
	}
	for _, name := range use.possibleTexts(call.Args[0]) {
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
	bare := &moduleUse{root: use.root, dir: use.root.Dir, module: &Module{}} // A template sees none of the module's values.
	visit(template, func(node hclsyntax.Node) {
		if call, isCall := node.(*hclsyntax.FunctionCallExpr); isCall {
			f.noteCall(bare, call)
		}
	})
}

// pathWord finds the words of a command line that start as a path in the repo does.
var pathWord = regexp.MustCompile(`(?:^|[\s"'=:@<(])((?:\.\.?|` + repoTop + `)/[^\s"'<>|;&(),]*)`)

func (f *readFinder) noteString(use *moduleUse, a argument, template *hclsyntax.TemplateExpr) {
	if !a.mayNameFiles() {
		return
	}
	usesPath := slices.ContainsFunc(template.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "path" })
	access := Resembles
	if usesPath || slices.Contains(a.names, "provisioner") {
		access = Names
	} else if !startsWithDots(template) {
		return
	}
	for _, text := range use.possibleTexts(template) {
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
