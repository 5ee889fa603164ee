package scaffold

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sutler-portal/sutler/app/core/request"
)

var (
	varFile    = regexp.MustCompile(`(\.auto)?\.tfvars(\.json)?$`)
	autoLoaded = regexp.MustCompile(`^(terraform|[^/]*\.auto)\.tfvars(\.json)?$`)
	common     = regexp.MustCompile(`(^|/)(common|globals?|shared|base|defaults?)\.tfvars(\.json)?$`)
	backend    = regexp.MustCompile(`\.tfbackend$|backend.*\.(hcl|conf|config|tfvars)$`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
	stages     = strings.Fields("dev development test testing qa uat stage staging preprod prod production prd sandbox")
)

// guessEnvironments names the environment of each file that holds one of a root's maps, or leaves it out. Two files
// stand for two environments only if they set the same variable, or name two stages.
func guessEnvironments(found []Map) map[string]string {
	general := func(file string) bool { return autoLoaded.MatchString(file) || common.MatchString(file) }
	// rivals has, for each file, the other files that set one of its variables.
	rivals := map[string][]string{}
	for _, m := range found {
		for _, other := range found {
			if other.Variable == m.Variable && other.File != m.File && (general(m.File) || !general(other.File)) {
				rivals[m.File] = append(rivals[m.File], other.File)
			}
		}
	}
	named := map[string]string{}
	for _, m := range found {
		stage := stageOf(path.Join(m.Root, m.File))
		others := rivals[m.File]
		overridden := others != nil && general(m.File) && path.Dir(m.File) == "."
		if overridden {
			continue
		}
		switch {
		case slices.ContainsFunc(others, func(other string) bool { return stage == "" || stageOf(path.Join(m.Root, other)) == stage }):
			named[m.File] = distinctName(m.File, others)
		case stage != "":
			named[m.File] = stage
		}
	}
	all := slices.Compact(slices.Sorted(maps.Values(named)))
	if len(all) > 1 {
		return named
	}
	// The root has one environment at most, so a file with no rival belongs to that.
	only := "main"
	if len(all) == 1 {
		only = all[0]
	}
	for _, m := range found {
		if named[m.File] == "" && rivals[m.File] == nil {
			named[m.File] = only
		}
	}
	return named
}

// distinctName is a file's name, or its directory's where the others have the same.
func distinctName(file string, others []string) string {
	if path.Dir(file) != "." && slices.ContainsFunc(others, func(other string) bool { return path.Base(other) == path.Base(file) }) {
		return slug(path.Base(path.Dir(file)))
	}
	return slug(varFile.ReplaceAllString(path.Base(file), ""))
}

// guessSettings works out how the platform team runs one root, from the names of the files beside it.
func guessSettings(maps []Map, names []string, hasBackend bool) {
	several := slices.ContainsFunc(maps, func(m Map) bool { return m.Environment != maps[0].Environment })
	for i := range maps {
		m := &maps[i]
		var shared, own []string
		for _, name := range names {
			environment := environmentOf(name, maps)
			ours := environment == m.Environment
			anyones := environment == "" && stageOf(name) == ""
			switch {
			case backend.MatchString(name):
				if hasBackend && (ours || anyones && m.BackendConfig == "") {
					m.BackendConfig = name
				}
			case autoLoaded.MatchString(name):
				// The engine reads it without being told to.
			case common.MatchString(name) && (ours || anyones):
				shared = append(shared, name)
			case varFile.MatchString(name) && ours:
				own = append(own, name)
			}
		}
		if all := slices.Concat(shared, own); len(all) > 0 && !slices.Equal(all, []string{m.File}) {
			m.VarFiles = all
		}
		m.NeedsWorkspace = hasBackend && several && environmentOf(m.BackendConfig, maps) != m.Environment
	}
}

// environmentOf is that of the map in a file, or else the longest one that its path names, or "".
func environmentOf(file string, maps []Map) (environment string) {
	for _, m := range maps {
		if m.File == file {
			return m.Environment
		}
		if len(m.Environment) > len(environment) && mentions(file, m.Environment) {
			environment = m.Environment
		}
	}
	return environment
}

// mentions reports whether text has the environment's name in it, as whole words.
func mentions(text, environment string) bool {
	return strings.Contains("-"+strings.Join(words(text), "-")+"-", "-"+environment+"-")
}

func words(name string) []string { return separators.Split(strings.ToLower(name), -1) }

// stageOf is the last usual word for an environment in a path, or "".
func stageOf(file string) string {
	for _, word := range slices.Backward(words(file)) {
		if slices.Contains(stages, word) {
			return word
		}
	}
	return ""
}

func slug(text string) string {
	return request.NameOfKey(cmp.Or(strings.Trim(separators.ReplaceAllString(strings.ToLower(text), "-"), "-"), "main"))
}
