package platform

import (
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/sutler-portal/sutler/app/catalog/settings"
)

// slack keeps a sum of fractions from going over a total that it equals.
const slack = 1e-9

// Pool is one total of a capacity, and what has become of it. Team and Group are "" in the pool that everyone shares.
type Pool struct {
	*settings.Capacity
	Environment, Team, Group string
	// Held is applied, and Pending is what open requests add to that.
	// Asked is what the request in hand adds, and is no part of Pending.
	Size, Held, Pending, Asked float64
	// UnknownKinds are the kinds with a fault that keeps Sutler from working out all that they take of the pool.
	UnknownKinds []string
}

// Incomplete reports that more may be in use than Held and Pending say.
func (p Pool) Incomplete() bool { return len(p.UnknownKinds) > 0 }

// Free is below 0 where the pool is overdrawn. Nothing is free in a pool that is incomplete.
func (p Pool) Free() float64 {
	rest := p.Size - p.Held - p.Pending - p.Asked
	if p.Incomplete() {
		return min(rest, 0)
	}
	return rest
}

// Overdrawn reports that more is held and asked for than there is.
func (p Pool) Overdrawn() bool { return p.Free() < -slack }

// Title names the pool.
func (p Pool) Title() string {
	place := p.Environment
	if p.Target != "" {
		place += " (" + p.Target + ")"
	}
	if p.Team != "" {
		return p.Name + " of team " + p.Team + " in " + place
	}
	return strings.TrimSpace(p.Group + " " + p.Name + " in " + place)
}

// Amount writes n with the pool's unit.
func (p Pool) Amount(n float64) string { return humanize.FtoaWithDigits(max(n, 0), 3) + p.Unit }

// Covers reports whether a share counts against the pool.
func (p Pool) Covers(share Share) bool {
	sameCapacity := p.Capacity == share.Part.Capacity && p.Environment == share.Part.Environment
	return sameCapacity && p.isFor(share.Resource.Team) && (p.Group == "" || p.Group == share.Part.Group)
}

// isFor reports whether that team draws on the pool.
func (p Pool) isFor(team string) bool { return p.Team == "" || p.Team == team }

// most is the greatest amount that any of the draws takes of the pool.
func (p Pool) most(draws ...draw) (n float64) {
	for _, d := range draws {
		if p.isFor(d.team) {
			n = max(n, d.Of(p.Group))
		}
	}
	return n
}
