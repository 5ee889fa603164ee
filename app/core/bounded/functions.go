package bounded

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// spendOnFunction pays beforehand for the functions whose work or result can be far larger than their arguments. Any
// other has to be about linear in them. The number of arguments fits the function's parameters.
func (b *Budget) spendOnFunction(name string, args []cty.Value) {
	if len(args) == 0 {
		return
	}
	switch name {
	case "format", "formatlist":
		b.spendOnFormat(textOf(args[0]), args[1:], name == "formatlist")
	case "join":
		for _, list := range args[1:] {
			b.spendText(lengthOf(list) * lengthOf(args[0]))
		}
	case "split":
		b.spend(nodeSteps * int64(strings.Count(textOf(args[1]), textOf(args[0]))))
	case "replace":
		b.spendOnReplace(textOf(args[0]), textOf(args[1]), textOf(args[2]))
	case "regex", "regexall":
		b.spendOnMatch(textOf(args[0]), textOf(args[1]), name == "regexall")
	case "trim":
		b.spend(lengthOf(args[0]) * lengthOf(args[1]) / 256)
	case "parseint":
		if lengthOf(args[0]) > maxDigits {
			b.end(ErrNumber)
		}
	case "jsondecode":
		found := scanPlainJSON([]byte(textOf(args[0])))
		if found.err != nil {
			b.end(found.err)
		}
		b.spend(lengthOf(args[0]) * int64(4+found.depth)) // cty reads the text again at each depth.
	case "sum":
		b.checkNumerals(args[0])
	case "contains", "index":
		b.spend(lengthOf(args[0]) * b.weigh(args[len(args)-1]))
	case "distinct":
		b.spendOnSet(elementsOf(args[0]))
	case "setunion", "setintersection", "setsubtract":
		b.spendOnCommonType(args)
		var all []cty.Value
		for _, set := range args {
			all = append(all, elementsOf(set)...)
		}
		b.spendOnSet(all)
		b.spend(int64(len(args)) * int64(len(all))) // Each set in turn is combined with the result so far.
	case "coalesce":
		b.spendOnCommonType(args)
	case "concat":
		if !slices.ContainsFunc(args, func(v cty.Value) bool { return !v.Type().IsListType() }) {
			b.spendOnCommonType(args)
		}
	case "lookup":
		if ty := args[0].Type(); len(args) == 3 && ty.IsMapType() {
			_, _ = b.convert(args[2], ty.ElementType()) // The function reports a default that does not fit.
		}
	case "flatten":
		b.spend(b.weigh(args[0]))
	}
}

func textOf(v cty.Value) string {
	if !isText(v) {
		return ""
	}
	return v.AsString()
}

func isCollection(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

// lengthOf counts the bytes of a text, or the elements of a collection.
func lengthOf(v cty.Value) int64 {
	if isCollection(v) {
		return int64(v.LengthInt())
	}
	return int64(len(textOf(v)))
}

func elementsOf(v cty.Value) []cty.Value {
	if !isCollection(v) {
		return nil
	}
	return v.AsValueSlice()
}

func (b *Budget) checkNumerals(v cty.Value) {
	b.checkNumeral(v)
	for _, element := range elementsOf(v) {
		b.checkNumeral(element)
	}
}

func (b *Budget) spendOnCommonType(args []cty.Value) {
	types := make([]cty.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
	}
	b.spendUnifying(types)
}

var (
	formatVerb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)
	digits     = regexp.MustCompile(`[0-9]+`)
	verbIndex  = regexp.MustCompile(`\[([0-9]+)\]`)
)

// numericArguments tells, by their index, which arguments the verbs of a format read as numbers.
func numericArguments(verbs []string) map[int]bool {
	numeric, next := map[int]bool{}, 0
	for _, verb := range verbs {
		if strings.HasSuffix(verb, "%") {
			continue
		}
		if index := verbIndex.FindStringSubmatch(verb); index != nil {
			position, _ := strconv.Atoi(index[1]) // One that is too large names no argument.
			next = position - 1
		}
		numeric[next] = numeric[next] || strings.ContainsAny(verb, "bdoxXeEfgG")
		next++
	}
	return numeric
}

// spendOnFormat allows for each verb's padding, and for each to print the heaviest argument.
func (b *Budget) spendOnFormat(format string, args []cty.Value, forEachElement bool) {
	if !b.spend(int64(len(format))) {
		return
	}
	verbs := formatVerb.FindAllString(format, -1)
	padding := int64(0)
	for _, verb := range verbs {
		for _, number := range digits.FindAllString(verb, -1) {
			width, _ := strconv.ParseInt(number, 10, 32) // One that is too large gives the largest.
			padding += width
		}
	}
	rows := int64(1)
	var heaviestList, heaviest int64
	asNumber := numericArguments(verbs)
	for i, arg := range args {
		if asNumber[i] {
			b.checkNumerals(arg)
		}
		if forEachElement && isCollection(arg) && !arg.Type().IsMapType() && !arg.Type().IsObjectType() {
			rows, heaviestList = max(rows, lengthOf(arg)), max(heaviestList, b.weigh(arg))
		} else {
			heaviest = max(heaviest, b.weigh(arg))
		}
	}
	b.spendText(padding)
	if b.spend(rows * (int64(len(format)+len(args)) + min(padding, maxText))) {
		b.spend(int64(len(verbs)) * min(heaviestList+rows*heaviest, maxSteps+1))
	}
}

func (b *Budget) spendOnReplace(text, old, replacement string) {
	if len(old) < 2 || old[0] != '/' || old[len(old)-1] != '/' {
		b.spendText(int64(strings.Count(text, old)) * int64(len(replacement)))
		return
	}
	b.spendOnMatch(old[1:len(old)-1], text, true)
	b.spend(int64(len(text)+1) * int64(len(replacement)) / bytesPerStep)
}
