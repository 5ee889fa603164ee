package resourceviews

import (
	"fmt"

	"github.com/sutler-portal/sutler/app/core/request"
	"github.com/sutler-portal/sutler/app/portal/resources"
)

// The measures of the graph, in the units of its view box. It has a column for the users, one for the resource, and one for
// what that uses. An arrow leads from a resource to one that it uses.
const (
	nodeWidth, nodeHeight = 176, 44
	columnGap, rowGap     = 44, 10
	// maxNodes is the most boxes in a column. The last one then stands for the rest.
	maxNodes = 6
	// maxLabel is about how many letters fit in a box.
	maxLabel = 20
)

// graph is a drawing of a resource and its direct neighbours.
type graph struct {
	Width, Height int
	Nodes         []node
	Edges         []edge
}

type node struct {
	X, Y          int
	Name, Caption string
	// Title is the whole address.
	Title string
	Own   bool
}

type edge struct {
	// Path is the curve, and Head the arrow at its end.
	Path, Head string
	// Requested is true for a link that has not been applied yet, and Stale for one whose output has changed.
	Requested, Stale bool
}

func newGraph(id request.ResourceID, c resources.Connections) graph {
	users, uses := resources.Others(c.UsedBy), resources.Others(c.Uses)
	rows := min(max(len(users), len(uses)), maxNodes)
	g := graph{Height: rows*(nodeHeight+rowGap) - rowGap}
	own := nodeOf(id, id)
	own.Own, own.Y = true, (g.Height-nodeHeight)/2
	if len(users) > 0 {
		own.X = nodeWidth + columnGap
	}
	g.Nodes, g.Width = []node{own}, own.X+nodeWidth
	g.addColumn(id, users, 0, func(user node) (from, to node) { return user, own })
	g.addColumn(id, uses, own.X+nodeWidth+columnGap, func(used node) (from, to node) { return own, used })
	return g
}

// addColumn adds a box for each connection, in the middle of the height, and an arrow between the two ends that ends gives for it.
func (g *graph) addColumn(id request.ResourceID, column []resources.Connection, x int, ends func(node) (from, to node)) {
	shown := column[:min(len(column), maxNodes)]
	top := (g.Height + rowGap - len(shown)*(nodeHeight+rowGap)) / 2
	for i, c := range shown {
		n := nodeOf(c.Other, id)
		requested, stale := c.Request != "", c.Stale
		if rest := len(column) - i; i == maxNodes-1 && rest > 1 {
			n, requested, stale = node{Name: fmt.Sprintf("%d more", rest), Caption: "in the list below"}, false, false
		}
		n.X, n.Y = x, top+i*(nodeHeight+rowGap)
		e := edgeBetween(ends(n))
		e.Requested, e.Stale = requested, stale
		g.Nodes, g.Edges, g.Width = append(g.Nodes, n), append(g.Edges, e), max(g.Width, x+nodeWidth)
	}
}

func nodeOf(id, centre request.ResourceID) node {
	caption := id.Kind
	if id.Team != centre.Team {
		caption += ", team " + id.Team
	}
	return node{Name: shorten(id.Name, maxLabel), Caption: shorten(caption, maxLabel+5), Title: id.String()}
}

// shorten is for names, which are ASCII.
func shorten(text string, length int) string {
	if len(text) <= length {
		return text
	}
	return text[:length-1] + "…"
}

func edgeBetween(from, to node) edge {
	const head = 7
	x1, y1, x2, y2 := from.X+nodeWidth, from.Y+nodeHeight/2, to.X-head, to.Y+nodeHeight/2
	middle := (x1 + x2) / 2
	return edge{
		Path: fmt.Sprintf("M%d %d C%d %d %d %d %d %d", x1, y1, middle, y1, middle, y2, x2, y2),
		Head: fmt.Sprintf("M%d %d l%d 4 l-%d 4 z", x2, y2-4, head, head),
	}
}

// viewBox has a margin for the boxes' borders.
func (g graph) viewBox() string { return fmt.Sprintf("-2 -2 %d %d", g.Width+4, g.Height+4) }
