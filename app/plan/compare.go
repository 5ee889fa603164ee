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
