package tfvars

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// splice replaces some bytes. Those of one pass never overlap.
type splice struct {
	span
	text string
}

func at(offset int) span { return span{offset, offset} }

func apply(text string, splices []splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	done := 0
	for _, s := range splices {
		b.WriteString(text[done:s.start] + s.text)
		done = s.end
	}
	return b.String() + text[done:]
}

// addition is an item to write. Its key is "" in a list.
type addition struct {
	key   string
	value cty.Value
}

// change returns splices that bring n closer to want, or none if it is there.
func (f *File) change(n node, want cty.Value, s style) []splice {
	if Same(n.evaluate(), want) {
		return nil
	}
	ty := want.Type()
	emptyBrackets := len(squeeze(f.source(n.span))) == 2
	itemByItem := !want.IsNull() && !emptyBrackets
	switch {
	case itemByItem && n.shape == keyed && (ty.IsObjectType() || ty.IsMapType()):
		return f.changeKeyed(n, f.items(n), want.AsValueMap())
	case itemByItem && n.shape == listed && (ty.IsTupleType() || ty.IsListType() || ty.IsSetType()):
		return f.changeListed(n, f.items(n), want.AsValueSlice())
	}
	return []splice{{n.span, s.write(want, f.indent(n.start))}}
}

// rewrite returns splices that replace, each as a whole, the values in n that want has otherwise.
func (f *File) rewrite(n node, want map[string]cty.Value) (splices []splice) {
	inner := f.within(n)
	for _, it := range f.items(n) {
		if value, kept := want[it.key]; kept && !Same(it.value.evaluate(), value) {
			splices = append(splices, splice{it.value.span, inner.write(value, f.indent(it.value.start))})
		}
	}
	return splices
}

// changeKeyed does one kind of change in a pass: it changes values, or else adds keys, or else removes one.
func (f *File) changeKeyed(n node, items []item, want map[string]cty.Value) (splices []splice) {
	missing, inner := maps.Clone(want), f.within(n)
	for _, it := range items {
		if value, kept := want[it.key]; kept {
			splices = append(splices, f.change(it.value, value, inner)...)
		}
		delete(missing, it.key)
	}
	var additions []addition
	for _, key := range slices.Sorted(maps.Keys(missing)) {
		additions = append(additions, addition{key, missing[key]})
	}
	switch {
	case len(splices) > 0:
		return splices
	case len(additions) > 0: // Before any removal, so that the items that go still show the layout to follow.
		return f.insert(n, items, additions, f.style(n))
	}
	return f.remove(n, items, func(_ int, it item) bool {
		_, kept := want[it.key]
		return !kept
	})
}

// changeListed keeps each element that stays, or stays much the same, so that its comments stay beside it.
func (f *File) changeListed(n node, items []item, want []cty.Value) (splices []splice) {
	var have, wanted []traits
	for _, it := range items {
		have = append(have, traitsOf(it.value.evaluate()))
	}
	for _, value := range want {
		wanted = append(wanted, traitsOf(value))
	}
	at, inner := 0, f.within(n)
	inStep := func(i int) bool { return ahead(have[i:], wanted[i:]) == 0 && ahead(wanted[i:], have[i:]) == 0 }
	for ; at < min(len(items), len(want)) && inStep(at); at++ {
		splices = append(splices, f.change(items[at].value, want[at], inner)...)
	}
	switch {
	case len(splices) > 0:
		return splices
	case at == len(items):
		var additions []addition
		for _, value := range want[at:] {
			additions = append(additions, addition{value: value})
		}
		return f.insert(n, items, additions, f.style(n))
	case at == len(want) || ahead(have[at:], wanted[at:]) > 0:
		return f.remove(n, items, func(i int, _ item) bool { return i == at })
	}
	return f.insertBefore(items[at], want[at:at+ahead(wanted[at:], have[at:])], inner)
}

func (f *File) insertBefore(next item, values []cty.Value, s style) []splice {
	gap, indent, text := " ", f.indent(next.start), ""
	if f.startsLine(next.start) {
		gap = s.eol + indent
	}
	for _, value := range values {
		text += s.write(value, indent) + "," + gap
	}
	return []splice{{at(next.start), text}}
}

// insert adds after the last item, on lines of their own if that has one.
func (f *File) insert(n node, items []item, additions []addition, s style) []splice {
	outer := f.indent(n.start)
	indent, needsCommas := outer+s.unit, s.json || n.shape == listed
	write := func(separator string) string {
		var texts []string
		for _, a := range additions {
			texts = append(texts, s.item(a, n.shape, indent))
		}
		return strings.Join(texts, separator)
	}
	lines := func(commas, lastComma bool) string {
		separator := s.eol + indent
		if commas {
			separator = "," + separator
		}
		text := indent + write(separator)
		if lastComma {
			text += ","
		}
		return text + s.eol
	}
	if len(items) == 0 {
		text := lines(needsCommas, needsCommas && !s.json)
		if line := f.nextLine(n.start + 1); line >= 0 {
			return []splice{{at(line), text}}
		}
		inside := strings.TrimRight(f.text[:n.end-1], " \t")
		return []splice{{span{len(inside), n.end - 1}, s.eol + text + outer}}
	}
	last := items[len(items)-1]
	line := f.nextLine(max(last.end, last.comma+1))
	if line < 0 {
		s.inline = true
		return []splice{{at(last.end), ", " + write(", ")}}
	}
	if f.startsLine(last.start) {
		indent = f.indent(last.start)
	}
	splices := []splice{{at(line), lines(needsCommas || last.comma >= 0, last.comma >= 0)}}
	if needsCommas && last.comma < 0 {
		splices = append(splices, splice{at(last.end), ","})
	}
	return splices
}

// remove takes out the first item for which goes is true, as the reverse of insert. Comments beside it stay.
func (f *File) remove(n node, items []item, goes func(int, item) bool) []splice {
	for i, it := range items {
		if !goes(i, it) {
			continue
		}
		if i > 0 && strings.Trim(f.text[items[i-1].end:it.start], " \t") == "," {
			return []splice{{span: span{items[i-1].end, it.end}}}
		}
		var splices []splice
		switch {
		case it.comma >= 0 && strings.Trim(f.text[it.end:it.comma], " \t") == "":
			it.end = it.comma + 1
		case it.comma >= 0:
			splices = append(splices, splice{span: span{it.comma, it.comma + 1}})
		case i > 0 && items[i-1].comma >= 0 && (f.isJSON() || n.shape == listed):
			splices = append(splices, splice{span: span{items[i-1].comma, items[i-1].comma + 1}})
		}
		return append(splices, splice{span: f.withSpace(it.span)})
	}
	return nil
}

// withSpace adds the space after s, and the rest of its lines if nothing else is on them.
func (f *File) withSpace(s span) span {
	rest := strings.TrimLeft(f.text[s.end:], " \t")
	if after, endsLine := strings.CutPrefix(strings.TrimPrefix(rest, "\r"), "\n"); endsLine && f.startsLine(s.start) {
		s.start, rest = f.lineStart(s.start), after
	}
	return span{s.start, len(f.text) - len(rest)}
}

// declare adds a variable that holds an empty map, at the end.
func (f *File) declare(variable string) []splice {
	if f.isJSON() {
		return f.insert(f.root(), f.items(f.root()), []addition{{variable, cty.EmptyObjectVal}}, f.style(f.root()))
	}
	text := variable + " = {}" + f.eol()
	if f.text != "" && !strings.HasSuffix(f.text, "\n") {
		text = f.eol() + variable + " = {}"
	}
	return []splice{{at(len(f.text)), text}}
}

func (f *File) undeclare(variable string) []splice {
	if f.isJSON() {
		root := f.root()
		if items := f.items(root); len(items) > 1 {
			return f.remove(root, items, func(_ int, it item) bool { return it.key == variable })
		}
		return []splice{{root.span, "{}"}}
	}
	place := f.attrs[variable].Range
	s := f.withSpace(span{place.Start.Byte, place.End.Byte})
	if !strings.HasSuffix(f.text, "\n") && s.end == len(f.text) {
		s.start = len(strings.TrimSuffix(f.text[:s.start], f.eol()))
	}
	return []splice{{span: s}}
}
