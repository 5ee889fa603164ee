package catalog

import "github.com/zclconf/go-cty/cty"

// IsSecret reports whether a variable is sensitive or ephemeral.
func (f *Form) IsSecret(name string) bool {
	v := f.module.variable(name)
	return v != nil && v.secret
}

// Secrets lists the texts that the root's secret variables get from the repo, or from env as TF_VAR_*.
func (f *Form) Secrets(env map[string]string) []string {
	m, committed := f.root()
	var texts []string
	for _, v := range m.variables {
		given := env["TF_VAR_"+v.name]
		structured, _ := parseLiteral(given)
		for _, value := range []cty.Value{v.fallback, committed[v.name], cty.StringVal(given), structured} {
			if !v.secret || value == cty.NilVal {
				continue
			}
			for _, leaf := range cty.DeepValues(value) {
				if !leaf.IsNull() && (leaf.Type() == cty.String || leaf.Type() == cty.Number) {
					texts = append(texts, plainText(leaf))
				}
			}
		}
	}
	return texts
}
