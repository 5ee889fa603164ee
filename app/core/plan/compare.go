package plan

import "slices"

// Difference is an object that two plans treat differently. Was or Is is nil where that plan leaves it alone.
type Difference struct{ Was, Is *Change }

// Compare lists what is not the same in two plans: in the order of the later one, then what only the earlier one has.
func Compare(was, is []Change) (differences []Difference) {
	// A deposed object has the address of the live one, so an address may come more than once.
	unmatched := map[string][]*Change{}
	for i, change := range was {
		unmatched[change.Address] = append(unmatched[change.Address], &was[i])
	}
	for i, change := range is {
		var earlier *Change
		if list := unmatched[change.Address]; len(list) > 0 {
			earlier, unmatched[change.Address] = list[0], list[1:]
		}
		if earlier == nil || earlier.Verb != change.Verb || !slices.Equal(earlier.Attributes, change.Attributes) {
			differences = append(differences, Difference{earlier, &is[i]})
		}
	}
	for i, change := range was {
		if slices.Contains(unmatched[change.Address], &was[i]) {
			differences = append(differences, Difference{Was: &was[i]})
		}
	}
	return differences
}

// Names lists the attributes that the two plans treat differently. It is the object's address alone where they do not do the same to it.
func (d Difference) Names() []string {
	switch {
	case d.Is == nil:
		return []string{d.Was.Address}
	case d.Was == nil || d.Was.Verb != d.Is.Verb:
		return []string{d.Is.Address}
	}
	both := slices.Concat(d.Was.Attributes, d.Is.Attributes)
	times := map[Attribute]int{}
	for _, attr := range both {
		times[attr]++
	}
	var names []string
	for _, attr := range both {
		if times[attr] == 1 {
			names = append(names, attributeName(d.Is.Address, attr.Path))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func attributeName(address, path string) string { return path + " of " + address }
