package widgets

import (
	"github.com/sutler-portal/sutler/app/portal/valuediff"
)

// SplitDefaults separates the rows that say something from those of a long form that were left at their default.
func SplitDefaults(rows []valuediff.Row) (set, unset []valuediff.Row) {
	for _, row := range rows {
		if row.Default && !row.Blamed {
			unset = append(unset, row)
		} else {
			set = append(set, row)
		}
	}
	return set, unset
}

// showsAsDiff reports whether a row is a change of code with no values in between.
func showsAsDiff(row valuediff.Row) bool { return row.Changed && row.Code && len(row.Between) == 0 }
