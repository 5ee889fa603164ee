package usage

import (
	"strconv"
	"text/template/parse"
)

// The functions that rewrite puts into a template. text/template has no other way to watch one run.
const (
	holdFunc  = "_hold"
	stepFunc  = "_step"
	enterFunc = "_enter"
	leaveFunc = "_leave"
	fieldFunc = "_field"
	plainFunc = "_plain"
)

// listSteps is what a list costs even if it is empty.
const listSteps = 4

// rewriteList makes a list count its steps each time that it runs, hand what it prints to holdFunc, and read fields through fieldFunc.
func rewriteList(list *parse.ListNode, depth int) error {
	if list == nil {
		return nil
	}
	r := rewriter{depth: depth, steps: listSteps}
	if err := r.checkDepth(); err != nil {
		return err
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		rewritten, err := r.statement(node)
		if err != nil {
			return err
		}
		nodes = append(nodes, rewritten...)
	}
	steps := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: list.Pos, IsInt: true, Int64: r.steps, Text: strconv.FormatInt(r.steps, 10)}
	list.Nodes = append([]parse.Node{action(call(list.Pos, stepFunc, steps))}, nodes...)
	return nil
}

// rewriter works on one list. steps counts the nodes that run with it, without those of the lists inside.
type rewriter struct {
	depth int
	steps int64
}

func (r *rewriter) checkDepth() error {
	if r.depth > maxNesting {
		return pastLimit("it is nested more than %d levels deep", maxNesting)
	}
	return nil
}

func (r *rewriter) statement(node parse.Node) ([]parse.Node, error) {
	r.steps++
	var err error
	switch n := node.(type) {
	case *parse.ActionNode:
		err = r.pipe(n.Pipe)
		if len(n.Pipe.Decl) == 0 {
			n.Pipe.Cmds = append(n.Pipe.Cmds, call(n.Pos, holdFunc))
		}
	case *parse.IfNode:
		err = r.branch(&n.BranchNode)
	case *parse.WithNode:
		err = r.branch(&n.BranchNode)
	case *parse.RangeNode:
		err = r.branch(&n.BranchNode)
		n.Pipe.Cmds = append(n.Pipe.Cmds, call(n.Pos, plainFunc))
	case *parse.TemplateNode:
		return []parse.Node{action(call(n.Pos, enterFunc)), n, action(call(n.Pos, leaveFunc))}, r.pipe(n.Pipe)
	}
	return []parse.Node{node}, err
}

func (r *rewriter) branch(branch *parse.BranchNode) error {
	if err := r.pipe(branch.Pipe); err != nil {
		return err
	}
	if err := rewriteList(branch.List, r.depth+1); err != nil {
		return err
	}
	return rewriteList(branch.ElseList, r.depth+1)
}

func (r *rewriter) pipe(pipe *parse.PipeNode) error {
	if pipe == nil {
		return nil
	}
	r.depth++
	defer func() { r.depth-- }()
	if err := r.checkDepth(); err != nil {
		return err
	}
	for _, command := range pipe.Cmds {
		name, _ := command.Args[0].(*parse.IdentifierNode)
		compares := name != nil && (name.Ident == "eq" || name.Ident == "ne")
		for i, arg := range command.Args {
			rewritten, err := r.argument(arg)
			if err != nil {
				return err
			}
			if compares && i > 0 {
				rewritten = pipeOf(call(arg.Position(), plainFunc, rewritten))
			}
			command.Args[i] = rewritten
		}
	}
	return nil
}

func (r *rewriter) argument(arg parse.Node) (parse.Node, error) {
	r.steps++
	switch n := arg.(type) {
	case *parse.PipeNode:
		return n, r.pipe(n)
	case *parse.FieldNode:
		return r.fields(&parse.DotNode{NodeType: parse.NodeDot, Pos: n.Pos}, n.Ident), nil
	case *parse.VariableNode:
		return r.fields(&parse.VariableNode{NodeType: parse.NodeVariable, Pos: n.Pos, Ident: n.Ident[:1]}, n.Ident[1:]), nil
	case *parse.ChainNode:
		start, err := r.argument(n.Node)
		return r.fields(start, n.Field), err
	}
	return arg, nil
}

func (r *rewriter) fields(start parse.Node, names []string) parse.Node {
	if len(names) == 0 {
		return start
	}
	args := []parse.Node{start}
	for _, name := range names {
		r.steps++
		args = append(args, &parse.StringNode{NodeType: parse.NodeString, Pos: start.Position(), Quoted: strconv.Quote(name), Text: name})
	}
	return pipeOf(call(start.Position(), fieldFunc, args...))
}

func call(pos parse.Pos, function string, args ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetPos(pos)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: pos, Args: append([]parse.Node{name}, args...)}
}

func pipeOf(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{command}}
}

func action(command *parse.CommandNode) *parse.ActionNode {
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: command.Pos, Pipe: pipeOf(command)}
}
