package settings

import (
	"maps"
	"slices"
)

// groupSize stands for the size of a group, which sutler.hcl does not say. It is more than any request needs.
const groupSize = 5 * maxCount

// PossibleApprovers lists the people who may exist, each as their roles, given whom sutler.hcl names for each role. An address
// is one person, whichever roles name it. A group may have any number of people.
func PossibleApprovers(holders map[string]Members) [][]string {
	var people [][]string
	byAddress := map[string][]string{}
	for _, role := range slices.Sorted(maps.Keys(holders)) {
		if len(holders[role].Groups) > 0 {
			people = append(people, slices.Repeat([][]string{{role}}, groupSize)...)
			continue
		}
		for _, email := range holders[role].Emails {
			byAddress[email] = append(byAddress[email], role)
		}
	}
	for _, email := range slices.Sorted(maps.Keys(byAddress)) {
		people = append(people, byAddress[email])
	}
	return people
}
