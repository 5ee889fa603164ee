package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/sutler-portal/sutler/app/catalog"
	"github.com/sutler-portal/sutler/app/catalog/settings"
	"github.com/sutler-portal/sutler/app/core/fault"
	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// slack keeps a sum of fractions from going over a total that it equals.
const slack = 1e-9

// Pool is one total of a capacity, and what has become of it. Team and Group are "" in the pool of the whole environment.
type Pool struct {
	*settings.Capacity
	Environment, Team, Group string
	// Held is applied, and Pending is what open requests add to that.
	// Asked is what the request in hand adds, and is no part of Pending.
	Size, Held, Pending, Asked float64
}

// Free is below 0 where the pool is overdrawn.
func (p Pool) Free() float64 { return p.Size - p.Held - p.Pending - p.Asked }

// Overdrawn reports that more is held and asked for than there is.
func (p Pool) Overdrawn() bool { return p.Free() < -slack }

// Title names the pool.
func (p Pool) Title() string {
	if p.Team != "" {
		return p.Name + " of team " + p.Team + " in " + p.Environment
	}
	return strings.TrimSpace(p.Group + " " + p.Name + " in " + p.Environment)
}

// Amount writes n with the pool's unit.
func (p Pool) Amount(n float64) string { return humanize.FtoaWithDigits(max(n, 0), 3) + p.Unit }

// most is the greatest of the uses that draws on the pool.
func (p Pool) most(team string, uses ...settings.Use) (n float64) {
	for _, use := range uses {
		if p.Team != "" && p.Team != team || p.Group != "" && p.Group != groupOf(use) {
			continue
		}
		n = max(n, use.Amount)
	}
	return n
}

func groupOf(use settings.Use) string { return cmp.Or(use.Group, "unspecified") }

// holder is one resource's part of a capacity.
type holder struct {
	held settings.Use
	// uncounted is true where the applied field holds no amount.
	uncounted bool
	// pending are the uses that its open request may leave it with, the newest first.
	pending []settings.Use
}

// Ledger is one capacity, worked out afresh from the values.
// So it cannot drift from them, and a new total counts what was there before it.
type Ledger struct {
	capacity    *settings.Capacity
	environment string
	form        *catalog.Form
	holders     map[request.ResourceID]holder
}

// Ledgers returns one for each capacity of id's kind in its environment. A shared map's entries count before any team has them.
func (s *Snapshot) Ledgers(id request.ResourceID, usage request.CapacityUsage) (ledgers []Ledger) {
	form, err := s.LastForm(id)
	if err != nil {
		return nil // Nothing can be asked for.
	}
	known := map[string]bool{}
	for _, r := range usage.Resources {
		known[r.Slot.Key] = true
	}
	for _, r := range usage.Open {
		known[r.Slot.Key] = true
	}
	resources := append(slices.DeleteFunc(s.Adoptable(id), func(r request.Resource) bool { return known[r.Slot.Key] }), usage.Resources...)
	for _, c := range s.Capacities(id) {
		l := Ledger{capacity: c, environment: id.Environment, form: form, holders: map[request.ResourceID]holder{}}
		for _, r := range resources {
			held, counted := l.use(request.Holding(r.Applied))
			l.holders[r.ID] = holder{held: held, uncounted: !counted}
		}
		for _, r := range usage.Open {
			h := l.holders[r.Resource]
			for _, values := range r.PendingValues() {
				use, _ := l.use(values)
				h.pending = append(h.pending, use)
			}
			l.holders[r.Resource] = h
		}
		ledgers = append(ledgers, l)
	}
	return ledgers
}

// LastForm is the form of id's kind in its environment by the last good catalog, for sums over many resources.
func (s *Snapshot) LastForm(id request.ResourceID) (*catalog.Form, error) {
	kind := s.Catalog.Kind(id.Kind)
	if kind == nil {
		return nil, fmt.Errorf("kind %q is not in sutler.hcl", id.Kind)
	}
	return kind.Form(s.Files, id, request.Slot{})
}

// Capacities lists those that id's kind draws on in its environment.
func (s *Snapshot) Capacities(id request.ResourceID) []*settings.Capacity {
	environment := cmp.Or(s.Catalog.Environment(id.Environment), &settings.Environment{})
	return slices.DeleteFunc(slices.Clone(environment.Capacities), func(c *settings.Capacity) bool { return c.Kind != id.Kind })
}

func (l Ledger) use(slot request.Content) (settings.Use, bool) {
	values, err := tfvars.Parse("", []byte(slot.Text))
	if err != nil || !slot.Present {
		return settings.Use{}, !slot.Present
	}
	return l.form.Use(l.capacity, values)
}

// Pools lists the pool of the environment, and those of the groups and of these teams, as far as they have totals.
func (l Ledger) Pools(teams ...string) []Pool {
	return l.pools(request.ResourceID{}, slices.Sorted(maps.Keys(l.capacity.Totals)), teams)
}

// pools leaves out the newest values that the resource asking has pending.
func (l Ledger) pools(asking request.ResourceID, groups, teams []string) (pools []Pool) {
	c := l.capacity
	if c.Total != nil {
		pools = append(pools, Pool{Size: *c.Total})
	}
	for _, group := range groups {
		pools = append(pools, Pool{Group: group, Size: c.Totals[group]})
	}
	for _, team := range teams {
		if total, has := c.TeamTotal(team); has {
			pools = append(pools, Pool{Team: team, Size: total})
		}
	}
	for i := range pools {
		p := &pools[i]
		p.Capacity, p.Environment = c, l.environment
		for id, h := range l.holders {
			if id == asking {
				h.pending = h.earlier()
			}
			held := p.most(id.Team, h.held)
			p.Held, p.Pending = p.Held+held, p.Pending+max(p.most(id.Team, h.pending...)-held, 0)
		}
	}
	return pools
}

// Share is one resource's part of a capacity, within one group if the capacity has groups.
type Share struct {
	// Resource has no team if it is an entry that nobody has claimed.
	Resource request.ResourceID
	// Part has the Held and the Pending of that resource alone, and no Size.
	Part Pool
}

// Shares lists what each resource holds or has pending, in the order of their IDs.
func (l Ledger) Shares() []Share {
	var shares []Share
	for id, h := range l.holders {
		for _, group := range l.groupsOf(h) {
			part := Pool{Capacity: l.capacity, Environment: l.environment, Group: group}
			part.Held = part.most(id.Team, h.held)
			part.Pending = max(part.most(id.Team, h.pending...)-part.Held, 0)
			if part.Held+part.Pending > 0 {
				shares = append(shares, Share{Resource: id, Part: part})
			}
		}
	}
	slices.SortFunc(shares, func(x, y Share) int {
		return cmp.Or(cmp.Compare(x.Resource.String(), y.Resource.String()), cmp.Compare(x.Part.Group, y.Part.Group))
	})
	return shares
}

// groupsOf returns the groups that a resource draws on, or only "" where the capacity has none.
func (l Ledger) groupsOf(h holder) []string {
	if l.capacity.By == "" {
		return []string{""}
	}
	groups := []string{groupOf(h.held)}
	for _, use := range h.pending {
		groups = append(groups, groupOf(use))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// Covers reports whether a share counts against the pool.
func (p Pool) Covers(share Share) bool {
	sameCapacity := p.Capacity == share.Part.Capacity && p.Environment == share.Part.Environment
	return sameCapacity && (p.Team == "" || p.Team == share.Resource.Team) && (p.Group == "" || p.Group == share.Part.Group)
}

func (h holder) earlier() []settings.Use { return h.pending[min(1, len(h.pending)):] }

// Check returns the pools that the resource would draw on with these values, and a conflict if one of them has too little. Asking
// for no more than it has, or has pending, is never refused.
func (l Ledger) Check(id request.ResourceID, values request.Content) (pools []Pool, refusal error) {
	refuse := func(format string, args ...any) {
		message := fmt.Sprintf(format, args...)
		problem := fault.Problem{Field: l.capacity.Field, InValues: true, Message: message}
		if refusal == nil {
			refusal = &fault.Error{Kind: fault.KindConflict, Message: message, Problems: []fault.Problem{problem}}
		}
	}
	want, counted := l.use(values)
	own := l.holders[id]
	if !counted && !own.uncounted {
		refuse("This counts against the %s in %s, so it needs an amount of 0 or more.", l.capacity.Name, l.environment)
	}
	var groups []string
	if l.capacity.By != "" && want.Amount > 0 {
		groups = []string{groupOf(want)}
	}
	pools = l.pools(id, groups, []string{id.Team})
	for i := range pools {
		p := &pools[i]
		free := p.Free()
		p.Asked = max(want.Amount-max(p.most(id.Team, own.held), p.most(id.Team, own.earlier()...)), 0)
		if p.Overdrawn() && p.Asked > 0 && want.Amount > p.most(id.Team, own.pending...) {
			refuse("This asks for %s more, and there are only %s free of the %s %s: %s are allocated and %s requested. "+
				"Ask for less, or ask the platform team for more capacity.",
				p.Amount(p.Asked), p.Amount(free), p.Amount(p.Size), p.Title(), p.Amount(p.Held), p.Amount(p.Pending))
		}
	}
	return pools, refusal
}

// CheckCapacity is Ledger.Ask for every capacity that the resource draws on.
func (s *Snapshot) CheckCapacity(id request.ResourceID, values request.Content, usage request.CapacityUsage) (pools []Pool, refusal error) {
	for _, ledger := range s.Ledgers(id, usage) {
		more, err := ledger.Check(id, values)
		pools, refusal = append(pools, more...), cmp.Or(refusal, err)
	}
	return pools, refusal
}
