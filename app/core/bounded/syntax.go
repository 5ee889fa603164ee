package bounded

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

type lexer func(src []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// checkSyntax reads the tokens, which takes no recursion, and refuses what would be too much for the parser.
func checkSyntax(lex lexer, src []byte, name string, start hcl.Pos) hcl.Diagnostics {
	if tooLarge(src) {
		return refusal(errSource, hcl.Range{Filename: name, Start: start, End: start})
	}
	tokens, _ := lex(src, name, start) // The parser reports bad tokens.
	shape := nesting{levels: []level{{}}}
	for _, token := range tokens {
		if err := shape.add(token); err != nil {
			return refusal(err, token.Range)
		}
	}
	return nil
}

// tooLarge counts words and signs before any lexer does, since a token takes a hundred bytes.
func tooLarge(src []byte) bool {
	if len(src) > MaxSource {
		return true
	}
	if len(src) <= maxTokens {
		return false
	}
	tokens, inWord := 0, false
	for _, c := range src {
		isWord := c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if c != ' ' && (!isWord || !inWord) {
			tokens++
		}
		inWord = isWord
	}
	return tokens > maxTokens
}

// level is an open bracket, quote or template sequence.
type level struct {
	closer hclsyntax.TokenType
	// operators are those of the expression that is being read at this level.
	operators int
	// pieces and directives are a template's: its runs of plain text, and its open ifs and fors.
	pieces, directives int
}

// nesting follows how deep the parser, and then an evaluation, would recurse.
type nesting struct {
	levels   []level
	previous hclsyntax.TokenType
	// operators and directives are the sums over levels.
	operators, directives int
	// blocks are counted because the parser's recovery from an error can skip the end of each.
	blocks int
	// joins is the work of joining pieces, which the parser does in quadratic time.
	joins int64
}

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

func (n *nesting) add(token hclsyntax.Token) error {
	if token.Type == hclsyntax.TokenNewline || token.Type == hclsyntax.TokenComment {
		return nil
	}
	if token.Type == hclsyntax.TokenNumberLit && !numberFits(string(token.Bytes)) {
		return ErrNumber
	}
	n.count(token)
	if closer, opens := closers[token.Type]; opens {
		n.levels = append(n.levels, level{closer: closer})
	} else if top := n.top(); token.Type == top.closer && len(n.levels) > 1 {
		n.operators -= top.operators
		n.directives -= top.directives
		n.levels = n.levels[:len(n.levels)-1]
	}
	n.previous = token.Type

	switch {
	case len(n.levels)-1+n.directives > MaxDepth:
		return ErrDepth
	case n.operators > maxChain:
		return errChain
	case n.blocks > maxBlocks:
		return errBlocks
	case n.joins > maxPieces*maxPieces/2:
		return errPieces
	}
	return nil
}

func (n *nesting) top() *level { return &n.levels[len(n.levels)-1] }

func (n *nesting) count(token hclsyntax.Token) {
	top, afterOperand := n.top(), endsOperand(n.previous)
	switch token.Type {
	case hclsyntax.TokenComma, hclsyntax.TokenEqual:
		n.endExpression()
	case hclsyntax.TokenIdent, hclsyntax.TokenNumberLit, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc, hclsyntax.TokenOBrace:
		if afterOperand {
			n.endExpression()
		}
		if afterOperand && token.Type == hclsyntax.TokenOBrace {
			n.blocks++
		}
		if n.previous == hclsyntax.TokenTemplateControl {
			n.directive(string(token.Bytes))
		}
	case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
		top.pieces++
		n.joins += int64(top.pieces)
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl, top.closer:
		// The start of a template sequence, and the end of the current level, are no operators.
	default:
		top.operators++
		n.operators++
	}
}

func (n *nesting) endExpression() {
	n.operators -= n.top().operators
	n.top().operators = 0
}

// directive counts the keyword of a %{ } for the template around it.
func (n *nesting) directive(keyword string) {
	template := &n.levels[len(n.levels)-2]
	switch {
	case keyword == "if" || keyword == "for":
		template.directives++
		n.directives++
	case (keyword == "endif" || keyword == "endfor") && template.directives > 0:
		template.directives--
		n.directives--
	}
}

func endsOperand(token hclsyntax.TokenType) bool {
	switch token {
	case hclsyntax.TokenIdent, hclsyntax.TokenNumberLit, hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc,
		hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen:
		return true
	default:
		return false
	}
}
