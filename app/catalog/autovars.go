package catalog

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// autoLoaded lists the var files that the engine reads unasked, in its order.
func autoLoaded(repo fs.FS, dir string) ([]string, error) {
	entries, err := fs.ReadDir(repo, dir)
	var first, then []string
	for _, entry := range entries {
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case name == "terraform.tfvars":
			first = append(first, path.Join(dir, entry.Name()))
		case strings.HasSuffix(name, ".auto.tfvars"):
			then = append(then, path.Join(dir, entry.Name()))
		}
	}
	slices.Sort(first)
	slices.Sort(then)
	return append(first, then...), err
}

// loadAutoValues reads the var files in the module's own folder. The engine takes their values wherever a resource's file
// sets none, so to the form they are the defaults.
func (k *Kind) loadAutoValues(repo fs.FS) error {
	names, err := autoLoaded(repo, k.Dir)
	if err != nil {
		return err
	}
	k.autoValues = tfvars.Values{}
	for _, name := range names {
		file, err := readVarFile(repo, name)
		if err != nil {
			return err
		}
		maps.Copy(k.autoValues, file.Values)
	}
	for _, v := range k.module.variables {
		value, set := k.autoValues[v.name]
		if set {
			v.replaceDefault(value)
		}
	}
	return nil
}

// replaceDefault makes the variable a required one if the value does not fit, since the engine then needs another.
func (v *variable) replaceDefault(value cty.Value) {
	declared := v.fallback
	v.fallback = v.orDefault(value)
	v.declared = &declared
	if v.checkDefault() != nil {
		v.fallback = cty.NilVal
	}
}
