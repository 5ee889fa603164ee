// Package stranded describes the resources that an edit of the platform repo leaves without an owner or without their code, and
// says what to do about them. The JSON names here are a stored format.
package stranded

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sutler-portal/sutler/app/core/request"
)

// BlockType is a sort of block in sutler.hcl that resources depend on.
type BlockType string

// The sorts of block.
const (
	Team        BlockType = "team"
	Kind        BlockType = "kind"
	Environment BlockType = "environment"
	Target      BlockType = "target"
	// SharedMap is a kind's shared block for one environment. Its Block has the kind's name.
	SharedMap BlockType = "shared"
)

// Block is one block of sutler.hcl.
type Block struct {
	Type BlockType `json:"type"`
	Name string    `json:"name"`
	// Environment is that of a target or a shared map, and otherwise "".
	Environment string `json:"environment,omitempty"`
}

// String names the block in the middle of a sentence.
func (b Block) String() string {
	if b.Type == SharedMap {
		return fmt.Sprintf("the shared block of kind %q for %s", b.Name, b.Environment)
	}
	if b.Type == Target {
		return fmt.Sprintf("target %q of %s", b.Name, b.Environment)
	}
	return fmt.Sprintf("%s %q", b.Type, b.Name)
}

// Request is an open request.
type Request struct {
	ID       request.ID         `json:"id"`
	Resource request.ResourceID `json:"resource"`
}

// Group is the resources and the open requests that depend on one block.
type Group struct {
	Block     Block                `json:"block"`
	Resources []request.ResourceID `json:"resources,omitempty"`
	Requests  []Request            `json:"requests,omitempty"`
}

// Equal reports whether two groups have the same members.
func (g Group) Equal(other Group) bool {
	return g.Block == other.Block && slices.Equal(g.Resources, other.Resources) && slices.Equal(g.Requests, other.Requests)
}

// Count gives the size of the group, as in "2 resources and 1 open request".
func (g Group) Count() string {
	var parts []string
	if len(g.Resources) > 0 {
		parts = append(parts, english.Plural(len(g.Resources), "resource", ""))
	}
	if len(g.Requests) > 0 {
		parts = append(parts, english.Plural(len(g.Requests), "open request", ""))
	}
	return strings.Join(parts, " and ")
}

// Members names each resource and each request.
func (g Group) Members() []string {
	var names []string
	for _, id := range g.Resources {
		names = append(names, id.String())
	}
	for _, r := range g.Requests {
		names = append(names, fmt.Sprintf("request %s for %s", r.ID, r.Resource))
	}
	return names
}

// Consequence says what it means for the group that its block is gone.
func (g Group) Consequence() string {
	if g.Block.Type == Team {
		return "Removing the block destroys nothing, but leaves the team's resources without an owner."
	}
	return "Removing the block destroys nothing, but without it Sutler cannot change or delete those resources."
}

// Steps says what has to be done while sutler.hcl has the block. It is the second half of a sentence.
func (g Group) Steps() string {
	var steps []string
	if len(g.Requests) > 0 {
		steps = append(steps, "finish or cancel each open request")
	}
	switch {
	case len(g.Resources) == 0:
	case g.Block.Type == Team:
		steps = append(steps, "transfer each resource to another team with `sutler transfer`, or delete it")
	default:
		steps = append(steps, "delete each resource with `sutler delete`, or stop managing it with `sutler forget`")
	}
	return strings.Join(steps, ", and then ") + "."
}

// Headline says that a merge request removes the group's block.
func (g Group) Headline() string {
	return fmt.Sprintf("This removes %s, which still has %s.", g.Block, g.Count())
}

// Advice follows the Headline. merged is true once the block is gone from the main branch.
func (g Group) Advice(merged bool) string {
	if merged {
		return g.Consequence() + ` Put the block back, or ask an admin to look at the page "Needs attention".`
	}
	return g.Consequence() + " Do not merge this yet. First " + g.Steps()
}

// Move is a resource whose file has been moved by hand into another team's folder.
type Move struct {
	Resource request.ResourceID `json:"resource"`
	ToTeam   string             `json:"to_team"`
}

// String names the resource and the team.
func (m Move) String() string { return fmt.Sprintf("%s to team %s", m.Resource, m.ToTeam) }

// MoveHeadline says that a merge request makes those moves.
func MoveHeadline(moves []Move) string {
	return fmt.Sprintf("This moves %s to another team's folder.", english.Plural(len(moves), "resource's file", "resources' files"))
}

// MoveAdvice says why a Move is no transfer, and what to do instead.
const MoveAdvice = "Moving a file does not transfer a resource. Sutler takes the new file for a second, new resource. " +
	"The existing resource stays with its team, and is left without values. " +
	"Move the file back, and use `sutler transfer`, which keeps the resource with its data and its state."
