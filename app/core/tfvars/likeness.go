package tfvars

import (
	"math"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// traits identify an element of a list across an edit: its whole text and, for an object, the text of each attribute.
type traits struct {
	whole string
	parts map[string]string
}

func traitsOf(v cty.Value) traits {
	t := traits{whole: literal(v), parts: map[string]string{}}
	if !v.IsNull() && (v.Type().IsObjectType() || v.Type().IsMapType()) {
		for key, part := range v.Elements() {
			t.parts[key.AsString()] = literal(part)
		}
	}
	return t
}

// likeness counts the attributes that two elements share. It is the largest int if they are equal.
func (t traits) likeness(other traits) (n int) {
	if t.whole == other.whole {
		return math.MaxInt
	}
	for key, part := range t.parts {
		if other.parts[key] == part {
			n++
		}
	}
	return n
}

// lookAhead is how far an element is looked for. One that has moved further counts as changed in place.
const lookAhead = 100

// ahead returns the index of the element of list that is most like other[0]. It is 0 if that element is still more like a
// later one of other.
func ahead(list, other []traits) (index int) {
	list, other = list[:min(len(list), lookAhead)], other[:min(len(other), lookAhead)]
	best := list[0].likeness(other[0])
	for i := 1; i < len(list) && best < math.MaxInt; i++ {
		if n := list[i].likeness(other[0]); n > best {
			index, best = i, n
		}
	}
	if index > 0 && slices.ContainsFunc(other, func(t traits) bool { return list[index].likeness(t) > best }) {
		return 0
	}
	return index
}
