package bounded

import (
	"regexp/syntax"
	"slices"
)

// pattern is what a regular expression costs.
type pattern struct {
	// size is about the length of its program, with each counted repeat written out.
	size int64
	// compiling is the work of reading it, which cty does anew for each call.
	compiling int64
	groups    int64
	// rereads is true if a search can read to the end of the text and then settle for a short match, as in "a.*b|a".
	rereads bool
}

// spendOnMatch pays for the worst case: Go may run each instruction of the program on each byte of the text.
func (b *Budget) spendOnMatch(source, text string, all bool) {
	if len(source) > maxPattern {
		b.end(errPattern)
		return
	}
	p, seen := b.patterns[source]
	if !seen {
		p = measurePattern(source)
		if b.patterns == nil {
			b.patterns = map[string]pattern{}
		}
		b.patterns[source] = p
	}
	length := int64(len(text))
	b.spend(p.compiling + p.size*(16+p.groups)/16*length/8)
	if all {
		b.spend(length * (1 + p.groups))
	}
	if all && p.rereads {
		b.spend(length * length / 16)
	}
}

func measurePattern(source string) pattern {
	p := pattern{compiling: 2 * int64(len(source))}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return p // The function reports it.
	}
	p.groups = int64(tree.MaxCap())
	p.size = p.measure(tree, false)
	p.compiling += 4 * p.size
	return p
}

// measure returns the size of a node. It is optional if a match can do without it.
func (p *pattern) measure(node *syntax.Regexp, optional bool) int64 {
	endless := node.Op == syntax.OpStar || node.Op == syntax.OpPlus || node.Op == syntax.OpRepeat && node.Max < 0
	p.rereads = p.rereads || endless && optional
	branching := []syntax.Op{syntax.OpAlternate, syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat}
	optional = optional || slices.Contains(branching, node.Op)

	size := int64(1)
	if node.Op == syntax.OpLiteral {
		size = int64(len(node.Rune))
	}
	p.compiling += int64(len(node.Rune))
	for _, sub := range node.Sub {
		size += p.measure(sub, optional)
	}
	if node.Op == syntax.OpRepeat {
		size *= int64(max(node.Min, node.Max, 1))
	}
	return size
}
