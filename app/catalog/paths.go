package catalog

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The two marks are characters for private use, which no real path has.
const (
	// unknownPart stands in a path for text that only the engine can work out, or that differs between resources.
	unknownPart = "\uE000"
	// repoTop stands for the absolute path of a checkout.
	repoTop = "/\uE001"
)

// Bounds on the work of spelling one expression.
const (
	maxSpellings     = 16
	maxSpellingSteps = 200
)

// spellings gives the texts that an expression may have. There are several where it has a condition that is not known.
func (u *moduleUse) spellings(expr hcl.Expression) []string {
	return (&speller{steps: maxSpellingSteps}).spell(u, expr)
}

// speller takes apart what cannot be evaluated as a whole. It counts its steps, since locals may refer to each other.
type speller struct{ steps int }

func (s *speller) spell(u *moduleUse, expr hcl.Expression) []string {
	s.steps--
	if s.steps < 0 {
		return []string{unknownPart}
	}
	expr = native(expr)
	if text, isLiteral := literalText(expr); isLiteral {
		return []string{text}
	}
	if text, isKnown := known(u.evaluate(expr), cty.String); isKnown {
		return []string{text.AsString()}
	}
	switch e := expr.(type) {
	case *hclsyntax.TemplateExpr:
		return s.spellTemplate(u, e)
	case *hclsyntax.TemplateWrapExpr:
		return s.spell(u, e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return s.spell(u, e.Expression)
	case *hclsyntax.ConditionalExpr:
		return s.spellCondition(u, e)
	case *hclsyntax.FunctionCallExpr:
		return s.spellCall(u, e)
	case *hclsyntax.ScopeTraversalExpr:
		return s.spellReference(u, e.Traversal)
	}
	return []string{unknownPart}
}

// literalText gives the text of a string that computes nothing.
func literalText(expr hcl.Expression) (string, bool) {
	template, isTemplate := expr.(*hclsyntax.TemplateExpr)
	if !isTemplate || !template.IsStringLiteral() {
		return "", false
	}
	value, _ := template.Value(nil) // A literal cannot fail.
	return value.AsString(), true
}

func (s *speller) spellTemplate(u *moduleUse, template *hclsyntax.TemplateExpr) []string {
	texts := []string{""}
	for _, part := range template.Parts {
		var longer []string
		for _, end := range s.spell(u, part) {
			for _, start := range texts {
				longer = append(longer, start+end)
			}
		}
		texts = longer[:min(len(longer), maxSpellings)]
	}
	return texts
}

func (s *speller) spellCondition(u *moduleUse, e *hclsyntax.ConditionalExpr) []string {
	holds, isKnown := known(u.evaluate(e.Condition), cty.Bool)
	switch {
	case !isKnown:
		return slices.Concat(s.spell(u, e.TrueResult), s.spell(u, e.FalseResult))
	case holds.True():
		return s.spell(u, e.TrueResult)
	}
	return s.spell(u, e.FalseResult)
}

func (s *speller) spellCall(u *moduleUse, e *hclsyntax.FunctionCallExpr) []string {
	change := map[string]func(string) string{
		"abspath":    u.absolute,
		"dirname":    path.Dir,
		"pathexpand": path.Clean,
	}[functionName(e)]
	if change == nil || len(e.Args) != 1 {
		return []string{unknownPart}
	}
	texts := s.spell(u, e.Args[0])
	for i, text := range texts {
		if !strings.HasPrefix(text, unknownPart) {
			texts[i] = change(text)
		}
	}
	return texts
}

func functionName(e *hclsyntax.FunctionCallExpr) string { return strings.TrimPrefix(e.Name, "core::") }

func (s *speller) spellReference(u *moduleUse, traversal hcl.Traversal) []string {
	root, name := reference(traversal)
	switch {
	case len(traversal) != 2:
	case root == "local" && u.module.locals[name] != nil:
		return s.spell(u, u.module.locals[name])
	case root == "var" && u.arguments[name] != nil:
		return s.spell(u.caller, u.arguments[name])
	}
	return []string{unknownPart}
}

// absolute resolves a path as the engine does: from the root's directory, in whichever module it is written.
func (u *moduleUse) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(repoTop, u.form.dir, name)
}

// leadsThroughModule reports whether a path, as it is written, passes through the module's own folder. Any other starts at the root's.
func (u *moduleUse) leadsThroughModule(name string) bool {
	if u.dir == u.form.dir {
		return true
	}
	own := strings.TrimPrefix(relativePath(u.form.dir, u.dir), "./")
	return strings.HasPrefix(strings.TrimPrefix(name, "./"), own+"/") || strings.HasPrefix(name, u.absolute(own)+"/")
}

// inRepo gives a path from the top of the repo, and reports whether it is in there.
func (u *moduleUse) inRepo(name string) (string, bool) {
	if strings.HasPrefix(name, "~") {
		return "", false
	}
	rest, inside := strings.CutPrefix(u.absolute(name)+"/", repoTop+"/")
	return path.Clean(rest), inside
}

// relativePath leads from one directory of the repo to another, and starts with a dot.
func relativePath(from, to string) string {
	relative, _ := filepath.Rel(from, to) // Both are clean paths in one repo.
	if relative == "." || relative == ".." || strings.HasPrefix(relative, "../") {
		return relative
	}
	return "./" + relative
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, unknownPart, "*")

// Glob returns the pattern that matches a path, with any name for its unknown parts.
func Glob(name string) string { return globEscapes.Replace(name) }

// maxLinks ends a chain of symbolic links that goes round in a circle.
const maxLinks = 16

// realPath follows the symbolic links in a path.
func realPath(repo fs.FS, name string) string {
	links, hasLinks := repo.(interface{ ReadLink(string) (string, error) })
	resolved, rest := ".", strings.Split(name, "/")
	for followed := 0; hasLinks && len(rest) > 0 && followed < maxLinks; {
		next := path.Join(resolved, rest[0])
		target, err := links.ReadLink(next)
		if err != nil {
			resolved, rest = next, rest[1:]
			continue
		}
		rest = slices.Concat(strings.Split(target, "/"), rest[1:])
		followed++
	}
	return path.Join(resolved, path.Join(rest...))
}

// crossesLink says why the path from a module to target leads elsewhere in a checkout, or is "". Sutler lays a linked folder
// out as a copy, whose parent is that of the link.
func crossesLink(repo fs.FS, dir, target string) string {
	realDir := realPath(repo, dir)
	if realDir == dir {
		return ""
	}
	inCheckout := realPath(repo, path.Join(realDir, relativePath(dir, target)))
	if inCheckout == realPath(repo, target) {
		return ""
	}
	return fmt.Sprintf("%s is reached through a symbolic link, so this path leads to %s in a checkout and to %s in Sutler. "+
		"Name the module by its real path, %s.", dir, Glob(inCheckout), Glob(target), realDir)
}
