package forms

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/sutler-portal/sutler/app/core/tfvars"
)

// maxDigits is well within the 154 that the engine keeps.
const maxDigits = 120

var errDigits = fmt.Errorf("this number has too many digits: %d at most", maxDigits)

var (
	decimal       = regexp.MustCompile(`^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?$`)
	commaNumber   = regexp.MustCompile(`^[+-]?[0-9.]+(,[0-9.]+)+$`)
	groupedNumber = regexp.MustCompile(`^[+-]?[0-9]{1,3}([\pZ_'][0-9]{3})+(\.[0-9]+)?$`)
	groupMark     = regexp.MustCompile(`[\pZ_']`)
	withUnit      = regexp.MustCompile(`^(.*[0-9.])\pZ*([^0-9]+)$`)
	// pointNumber has three digits after its point. They end in a 0, which a decimal would not need.
	pointNumber = regexp.MustCompile(`(?:^|[^0-9.])([1-9][0-9]{0,2}\.[0-9]{2}0)(?:$|[^0-9.eE])`)
)

// checkPoint refuses a typed text with a number such as 1.000, which is a thousand in many countries.
func checkPoint(text string) error {
	match := pointNumber.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	number := match[1]
	return fmt.Errorf("the point in %q could mark thousands or decimals. Write %s or %s",
		number, strings.Replace(number, ".", "", 1), strings.TrimSuffix(strings.TrimRight(number, "0"), "."))
}

// readNumber brings a typed number to plain digits, as a string. It may have spaces for thousands, and the field's unit after it.
func readNumber(text, unit string) (cty.Value, error) {
	text = strings.TrimSpace(text)
	if match := withUnit.FindStringSubmatch(text); match != nil && unit != "" && match[2] != "." {
		if !sameUnit(match[2], unit) {
			return cty.NilVal, fmt.Errorf("give a number of %s: this field does not count in %.20s", unit, match[2])
		}
		text = match[1]
	}
	switch {
	case groupedNumber.MatchString(text):
		text = groupMark.ReplaceAllString(text, "")
	case commaNumber.MatchString(text):
		return cty.NilVal, fmt.Errorf("the comma in %.40q could mark thousands or decimals. "+
			"Write the number without it, with a point for decimals", text)
	case !decimal.MatchString(text):
		return cty.NilVal, errors.New("give a number, in digits")
	}
	if len(text) > maxDigits {
		return cty.NilVal, errDigits
	}
	return cty.StringVal(text), nil
}

// timeUnits are the units of time, each with its abbreviations.
var timeUnits = map[string][]string{
	"seconds": {"s", "sec", "secs"},
	"minutes": {"m", "min", "mins"},
	"hours":   {"h", "hr", "hrs"},
	"days":    {"d"},
	"weeks":   {"w", "wk", "wks"},
	"months":  {"mo", "mos"},
	"years":   {"y", "yr", "yrs"},
}

// isTimeUnit reports whether the unit measures a length of time.
func isTimeUnit(unit string) bool { return timeUnits[strings.ToLower(unit)] != nil }

// sameUnit accepts d or day for days and GiB for Gi, but not m for ms, nor MBps for Mbps. All in lower case, b may be either.
func sameUnit(typed, unit string) bool {
	if slices.Contains(timeUnits[strings.ToLower(unit)], strings.ToLower(typed)) {
		return true
	}
	if unitStem(typed) != unitStem(unit) {
		return false
	}
	bytesForBits := strings.Contains(typed, "B") && strings.Contains(unit, "b")
	bitsForBytes := strings.Contains(typed, "b") && strings.Contains(unit, "B")
	if !bytesForBits && !bitsForBytes {
		return true
	}
	isWord := len(unit) > 4
	return isWord || typed == strings.ToLower(typed)
}

func unitStem(unit string) string {
	unit = strings.Replace(strings.ToLower(unit), "ib", "i", 1)
	if len(unit) > 3 {
		return strings.TrimSuffix(unit, "s")
	}
	return unit
}

// checkDigits refuses a number that would be rounded, or that, like 1e999999999, takes minutes and gigabytes to write out.
func checkDigits(v cty.Value) error {
	if v.IsNull() || v.Type() != cty.Number {
		return nil
	}
	n := v.AsBigFloat()
	if n.IsInf() || n.MantExp(nil) > 400 || n.MantExp(nil) < -400 {
		return errDigits
	}
	if len(tfvars.NumberText(n)) > maxDigits && strings.IndexByte(n.Text('e', -1), 'e') > maxDigits+2 {
		return errDigits
	}
	return nil
}
