package usage

import (
	"bytes"
	"fmt"
	"io"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// What Markdown costs in steps. The parser's work on these can grow with the square of their number.
const (
	markSteps     = 20
	blockSteps    = 10
	cellSteps     = 10
	maxBlockDepth = 50
)

// renderMarkdown writes source as HTML. fill puts the values into the target of a link.
func renderMarkdown(b *budget, source []byte, fill func([]byte) ([]byte, error), out io.Writer) error {
	first := func(hook any) util.PrioritizedValue { return util.Prioritized(hook, 0) }
	md := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(
		parser.WithBlockParsers(first(blockMeter{b})),
		parser.WithInlineParsers(first(markMeter{b})),
		parser.WithParagraphTransformers(first(paragraphMeter{b})),
	))
	doc, err := parseMarkdown(md, source)
	if err != nil {
		return err
	}
	// The values go into link targets before rendering, so that the renderer's check for javascript: and the like sees them.
	err = ast.Walk(doc, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var target *[]byte
		var title []byte
		switch n := node.(type) {
		case *ast.Link:
			target, title = &n.Destination, n.Title
		case *ast.Image:
			target, title = &n.Destination, n.Title
		}
		if target == nil || !entering {
			return ast.WalkContinue, nil
		}
		// Many links can refer to one long definition.
		if err := b.spendText(len(*target) + len(title)); err != nil {
			return ast.WalkStop, err
		}
		filled, err := fill(*target)
		*target = filled
		return ast.WalkContinue, err
	})
	if err != nil {
		return err
	}
	if err := md.Renderer().Render(out, source, doc); err != nil {
		return fmt.Errorf("write the notes as HTML: %w", err)
	}
	return nil
}

// stop is what a meter panics with. goldmark's parser takes no context, and its hooks cannot fail.
type stop struct{ err error }

func stopAt(err error) {
	if err != nil {
		panic(stop{err})
	}
}

func parseMarkdown(md goldmark.Markdown, source []byte) (doc ast.Node, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	return md.Parser().Parse(text.NewReader(source)), nil
}

// markMeter is an inline parser that matches nothing. It charges for each mark, and for the rest of the line, which may be searched.
type markMeter struct{ *budget }

func (markMeter) Trigger() []byte { return []byte("[]!*_`<") }

func (m markMeter) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	stopAt(m.spendSteps(markSteps + len(line)>>8))
	return nil
}

// blockMeter is a block parser that matches nothing. It charges for each quote, list item and heading, and bounds their depth.
type blockMeter struct{ *budget }

func (blockMeter) Trigger() []byte { return []byte(">-+*#`~<0123456789") }

func (m blockMeter) Open(parent ast.Node, _ text.Reader, _ parser.Context) (ast.Node, parser.State) {
	depth := 0
	for ; parent != nil; parent = parent.Parent() {
		depth++
	}
	if depth > maxBlockDepth {
		stopAt(pastLimit("its lists and quotes are nested more than %d levels deep", maxBlockDepth))
	}
	stopAt(m.spendSteps(blockSteps))
	return nil, parser.NoChildren
}

func (blockMeter) Continue(ast.Node, text.Reader, parser.Context) parser.State { return parser.Close }
func (blockMeter) Close(ast.Node, text.Reader, parser.Context)                 {}
func (blockMeter) CanInterruptParagraph() bool                                 { return true }
func (blockMeter) CanAcceptIndentedLine() bool                                 { return false }

// paragraphMeter charges for the cells that a paragraph would have as a table, whose short rows are filled up.
type paragraphMeter struct{ *budget }

func (m paragraphMeter) Transform(node *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines, columns := node.Lines(), 1
	for i := range lines.Len() {
		line := lines.At(i)
		columns = max(columns, bytes.Count(line.Value(reader.Source()), []byte("|")))
	}
	stopAt(m.spendSteps(cellSteps * lines.Len() * columns))
}
