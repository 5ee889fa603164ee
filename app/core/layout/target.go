package layout

import (
	"path"
	"strings"
)

// TargetValues returns the var file in which the platform team sets a kind's values for one target.
func TargetValues(environment, kind, target string) string {
	return PlatformValues(environment, kind+"."+target)
}

// PlatformValueFiles returns the var files that may hold the platform team's values for a resource, in order of rising precedence.
// target is "" for a resource that has none.
func PlatformValueFiles(environment, kind, target string) []string {
	files := []string{PlatformValues(environment, kind)}
	if target != "" {
		files = append(files, TargetValues(environment, kind, target))
	}
	return files
}

// ParseTargetValues is the reverse of TargetValues, for a file of that environment.
func ParseTargetValues(environment, file string) (kind, target string, ok bool) {
	kind, target, _ = strings.Cut(strings.TrimSuffix(path.Base(file), ".tfvars"), ".")
	return kind, target, file == TargetValues(environment, kind, target)
}
