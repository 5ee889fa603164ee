package bounded

import (
	"bytes"
	"encoding/json"

	"github.com/apparentlymart/go-textseg/v15/textseg"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// checkJSON refuses what would be too much for HCL's JSON parser. In code, each string is a template as well.
func checkJSON(name string, src []byte, isCode bool) hcl.Diagnostics {
	code := codeStrings{budget: NewBudget(nil)}
	found := scanJSON(src, func(src []byte) (int, error) {
		n := hclStringLength(src)
		if isCode {
			return n, code.check(src[:n])
		}
		return n, nil
	})
	if found.err == nil {
		return nil
	}
	before := src[:found.offset]
	at := hcl.Pos{Byte: found.offset, Line: 1 + bytes.Count(before, []byte("\n")), Column: len(before) - bytes.LastIndexByte(before, '\n')}
	return refusal(found.err, hcl.Range{Filename: name, Start: at, End: at})
}

// CutJSON empties what lies more than twice MaxDepth deep in a document. Go's decoder, which gives up on a very deep one as a
// whole, can then split it into values. The one that was cut is still too deep for ParseJSONExpression.
func CutJSON(src []byte) []byte {
	const kept = 2 * MaxDepth
	cut, depth := make([]byte, 0, len(src)), 0
	for len(src) > 0 {
		n := 1
		switch src[0] {
		case '"':
			n = plainStringLength(src)
		case ']', '}':
			depth--
		}
		if depth <= kept {
			cut = append(cut, src[:n]...)
		}
		if src[0] == '[' || src[0] == '{' {
			depth++
		}
		src = src[n:]
	}
	return cut
}

func plainStringLength(src []byte) int { return stringLength(src, func([]byte) int { return 1 }) }

func scanPlainJSON(src []byte) jsonScan {
	return scanJSON(src, func(src []byte) (int, error) { return plainStringLength(src), nil })
}

// jsonScan is how deep a document goes, or the limit that it is past at an offset.
type jsonScan struct {
	depth, offset int
	err           error
}

// scanJSON measures a document's depth, and stops at the first limit that it is past. readString gives the length of the
// JSON string at the start of its argument.
func scanJSON(src []byte, readString func([]byte) (int, error)) (found jsonScan) {
	if tooLarge(src) {
		return jsonScan{err: errSource}
	}
	var open []byte
	for found.offset < len(src) {
		rest, n := src[found.offset:], 1
		switch c := rest[0]; {
		case c == '"':
			n, found.err = readString(rest)
		case c == '[':
			open = append(open, ']')
		case c == '{':
			open = append(open, '}')
		case len(open) > 0 && c == open[len(open)-1]:
			open = open[:len(open)-1]
		case '0' <= c && c <= '9':
			n = len(rest) - len(bytes.TrimLeft(rest, "0123456789+-.eE"))
			if !numberFits(string(rest[:n])) {
				found.err = ErrNumber
			}
		}
		found.depth = max(found.depth, len(open))
		if found.depth > MaxDepth {
			found.err = ErrDepth
		}
		if found.err != nil {
			return found
		}
		found.offset += n
	}
	return found
}

// hclStringLength goes by grapheme clusters as HCL's scanner does, in which some letters swallow the quote that follows them.
func hclStringLength(src []byte) int {
	return stringLength(src, func(rest []byte) int {
		n, _, _ := textseg.ScanGraphemeClusters(rest, true) // It has no error to give.
		return max(n, 1)
	})
}

func stringLength(src []byte, characterLength func([]byte) int) int {
	at, escaped := 1, false
	for at < len(src) && src[at] >= ' ' {
		c := src[at]
		if c == '"' && !escaped {
			return at + 1
		}
		escaped = c == '\\' && !escaped
		if c == '"' || c == '\\' {
			at++
		} else {
			at += characterLength(src[at:])
		}
	}
	return at
}

// codeStrings checks the strings of a .tf.json file, in their order.
type codeStrings struct {
	previous string
	budget   *Budget
}

// check takes each string for a template, and the one after "type" for an expression, which is how a variable's type is written.
func (c *codeStrings) check(quoted []byte) error {
	var text string
	_ = json.Unmarshal(quoted, &text) // The parser reports a bad string.
	isType := c.previous == "type"
	c.previous = text
	if err := Exceeded(checkSyntax(hclsyntax.LexTemplate, []byte(text), "", hcl.InitialPos)); err != nil {
		return err
	}
	if !isType {
		return nil
	}
	expr, diags := ParseExpression([]byte(text), "")
	if !diags.HasErrors() {
		_, diags = c.budget.Evaluate(expr, nil)
	}
	return Exceeded(diags)
}
