package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/util"
)

// document is a JSON object of any shape, as OPA's store takes it.
type document = map[string]any

// mergeData puts each file's content at the path of its directory. The file's name plays no part.
func mergeData(files []File) (document, error) {
	data := document{}
	for _, f := range files {
		value, err := decode(f)
		if err != nil {
			return nil, err
		}
		for _, dir := range slices.Backward(strings.Split(path.Dir(f.Name), "/")[1:]) {
			value = document{dir: value}
		}
		doc, ok := value.(document)
		if !ok {
			return nil, fmt.Errorf("%s: a data file directly in %s/ must hold an object. Put its content under a key", f.Name, Dir)
		}
		if _, taken := doc[factsKey]; taken {
			return nil, fmt.Errorf("%s: data.%s is set by Sutler. Choose another name", f.Name, factsKey)
		}
		if err := merge(data, doc, "data"); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return data, nil
}

func decode(f File) (value any, err error) {
	if path.Ext(f.Name) == ".json" {
		err = util.UnmarshalJSON([]byte(f.Text), &value)
	} else {
		err = util.Unmarshal([]byte(f.Text), &value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := f.Text[:min(int(syntax.Offset), len(f.Text))]
		return nil, fmt.Errorf("%s:%d: %w", f.Name, 1+strings.Count(before, "\n"), err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return value, nil
}

func merge(into, from document, at string) error {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		old, present := into[key]
		if !present {
			into[key] = from[key]
			continue
		}
		a, aIsObject := old.(document)
		b, bIsObject := from[key].(document)
		if !aIsObject || !bIsObject {
			return fmt.Errorf("another file sets %s.%s too. Keep one of them", at, key)
		}
		if err := merge(a, b, at+"."+key); err != nil {
			return err
		}
	}
	return nil
}
