package tfmodule

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// AutoLoadedFiles lists the var files in dir that the engine reads without being told to, in its order.
func AutoLoadedFiles(repo fs.FS, dir string) ([]string, error) {
	entries, err := fs.ReadDir(repo, dir)
	if err != nil {
		return nil, err
	}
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
	return append(first, then...), nil
}

// ReadVarFiles reads var files in order of rising precedence. It also returns the values that they set together.
func ReadVarFiles(repo fs.FS, names []string) ([]*tfvars.File, tfvars.Values, error) {
	var files []*tfvars.File
	values := tfvars.Values{}
	for _, name := range names {
		src, err := fs.ReadFile(repo, name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("there is no file %s; commit it, even if it is empty", name)
		}
		if err != nil {
			return nil, nil, err
		}
		file, err := tfvars.Read(name, string(src))
		if err != nil {
			return nil, nil, err
		}
		files = append(files, file)
		maps.Copy(values, file.Values)
	}
	return files, values, nil
}

// ReplaceDefaults makes values the defaults of their variables. A variable whose value does not fit becomes a required one,
// since the engine then needs another.
func (m *Module) ReplaceDefaults(values tfvars.Values) {
	for _, v := range m.Variables {
		value, set := values[v.Name]
		if !set {
			continue
		}
		declared := v.Default
		v.Default = v.OrDefault(value)
		v.declaredDefault = &declared
		if v.checkDefault() != nil {
			v.Default = cty.NilVal
		}
	}
}
