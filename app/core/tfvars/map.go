package tfvars

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Unset is the Vacancy of a map whose variable the file does not set.
const Unset = "unset"

// Map is a map of objects in a hand-kept file. Its keys are in Unicode's composed form, as the engine has them.
type Map struct {
	// Keys are in the file's order.
	Keys []string
	// Vacancy is how the file writes the map while it has no entry, such as "{}", "null" or Unset. It is "" if there are entries.
	Vacancy string

	file     *File
	variable string
	entries  map[string]item
}

// Map finds the map that a variable holds. Its error is a *Refusal.
func (f *File) Map(variable string) (*Map, error) {
	m := &Map{file: f, variable: variable, entries: map[string]item{}, Vacancy: Unset}
	if f.isJSON() && f.root().shape != keyed {
		return nil, f.refuse(0, "the file has to be one JSON object")
	}
	if f.attrs[variable] == nil {
		return m, nil
	}
	n := m.node()
	if n.shape != keyed && f.source(n.span) != "null" {
		how := "is not written as a plain map"
		if _, computed := n.expr.(*hclsyntax.ForExpr); computed {
			how = "is built by a for expression"
		}
		return nil, f.refuse(n.start, "%s %s, so no single entry can be edited; write its entries out as { key = { ... } }", variable, how)
	}
	m.Vacancy = f.source(n.span)
	for _, it := range f.items(n) {
		m.Keys = append(m.Keys, it.key)
		m.entries[it.key] = it
		m.Vacancy = ""
	}
	return m, f.checkKeys(n, false)
}

func (m *Map) node() node { return m.file.node(m.file.attrs[m.variable].Expr) }

// Line is the line on which an entry starts, or 0 if there is none.
func (m *Map) Line(key string) int {
	if it, found := m.entries[key]; found {
		return m.file.line(it.start)
	}
	return 0
}

// Entry returns an entry's attributes, or nil if there is no such entry. Its error is a *Refusal.
func (m *Map) Entry(key string) (Values, error) {
	it, found := m.entries[key]
	if !found {
		return nil, nil
	}
	if it.value.shape != keyed {
		return nil, m.file.refuse(it.start, "the entry %q is not written as { attribute = value }", key)
	}
	values := Values{}
	for _, attr := range m.file.items(it.value) {
		if !hclsyntax.ValidIdentifier(attr.key) {
			return nil, m.file.refuse(attr.start, "no attribute can be named %q", attr.key)
		}
		values[attr.key] = attr.value.evaluate()
	}
	return values, m.file.checkKeys(it.value, true)
}

// Put returns the file with the entry holding exactly values. Only what differs is written. Where that takes too many
// passes over the file, each attribute that still differs is written afresh, without the comments inside it.
func (m *Map) Put(key string, values Values) (string, error) {
	if _, err := m.Entry(key); err != nil {
		return "", err
	}
	entry := cty.ObjectVal(values)
	passes, parsed := 0, 0
	return m.edit(key, entry, func(m *Map) []splice {
		f := m.file
		it, found := m.entries[key]
		passes++
		parsed += len(f.text)
		if found && passes > minFinePasses && parsed > fineBytes {
			if splices := f.rewrite(it.value, values); len(splices) > 0 {
				return splices
			}
		}
		switch {
		case found:
			return f.change(it.value, entry, f.within(m.node()))
		case m.Vacancy == Unset:
			return f.declare(m.variable)
		case m.Vacancy == "null":
			return []splice{{m.node().span, "{}"}}
		}
		return f.insert(m.node(), f.items(m.node()), []addition{{key, entry}}, f.style(m.node()))
	})
}

// Remove returns the file without the entry. vacancy is what the map's Vacancy was before the entry was added: where the
// last entry goes, the map is written that way again.
func (m *Map) Remove(key, vacancy string) (string, error) {
	if _, found := m.entries[key]; !found {
		return m.file.bom + m.file.text, nil
	}
	return m.edit(key, cty.NilVal, func(m *Map) []splice {
		f := m.file
		if _, found := m.entries[key]; found {
			return f.remove(m.node(), f.items(m.node()), func(_ int, it item) bool { return it.key == key })
		}
		if m.Vacancy == vacancy {
			return nil
		}
		bare := squeeze(m.Vacancy) == "{}"
		onlySpacingDiffers := m.Vacancy != "" && squeeze(m.Vacancy) == squeeze(vacancy)
		switch {
		case bare && vacancy == Unset:
			return f.undeclare(m.variable)
		case bare && vacancy == "null", onlySpacingDiffers:
			return []splice{{m.node().span, vacancy}}
		}
		return nil
	})
}

// squeeze removes all white space.
func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

const (
	// maxPasses is far more than the attributes that one entry can lose.
	maxPasses = 10_000
	// Each pass parses the file again, and takes out one element of a list. So that goes on only until fineBytes have been
	// parsed, but for minFinePasses at least.
	fineBytes     = 512 << 10
	minFinePasses = 8
)

// edit applies the splices of next until it has no more, and proves that nothing but the entry has changed. entry is what
// the key has to hold afterwards, or cty.NilVal if it has to be gone.
func (m *Map) edit(key string, entry cty.Value, next func(*Map) []splice) (string, error) {
	original := m.file
	edited := m
	var err error
	for pass := 0; ; pass++ {
		splices := next(edited)
		if len(splices) == 0 {
			break
		}
		edited, err = readMap(original.Name, apply(edited.file.text, splices), m.variable)
		if err != nil || pass == maxPasses {
			return "", m.unsafe(key, err)
		}
	}
	wasFormatted := !original.isJSON() && formatted(original.text) == original.text
	if wasFormatted {
		edited, err = readMap(original.Name, formatted(edited.file.text), m.variable)
		if err != nil {
			return "", m.unsafe(key, err)
		}
	}
	if !edited.holds(key, entry) || !Equal(edited.Without(key), m.Without(key)) {
		return "", m.unsafe(key, errors.New("it would read back otherwise"))
	}
	return original.bom + edited.file.text, nil
}

// holds reports whether the key has that value or, for cty.NilVal, is absent.
func (m *Map) holds(key string, entry cty.Value) bool {
	it, found := m.entries[key]
	if entry == cty.NilVal {
		return !found
	}
	return found && Same(it.value.evaluate(), entry)
}

func readMap(name, text, variable string) (*Map, error) {
	f, err := Read(name, text)
	if err != nil {
		return nil, err
	}
	return f.Map(variable)
}

func (m *Map) unsafe(key string, cause error) error {
	return &Refusal{
		File: m.file.Name, Line: max(m.Line(key), m.file.Line(m.variable), 1),
		Reason: fmt.Sprintf("the entry %q cannot be edited safely as the file is laid out (%v)", key, cause),
	}
}

func formatted(text string) string { return string(hclwrite.Format([]byte(text))) }

// Without returns all of the file's values, less one entry. A map that is null or unset is empty.
func (m *Map) Without(key string) Values {
	values, others := maps.Clone(m.file.Values), map[string]cty.Value{}
	if len(m.Keys) > 0 {
		others = values[m.variable].AsValueMap()
	}
	delete(others, key)
	values[m.variable] = cty.ObjectVal(others)
	return values
}
