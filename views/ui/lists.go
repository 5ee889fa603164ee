package ui

import "slices"

// SmallList is the most items that are taken in at a glance. Such a list is shown unfolded and with no search.
const SmallList = 10

// Tab is one of several views of a list. Count may be "".
type Tab struct {
	Label, Count, URL string
	Current           bool
}

// Option is one choice of a Select.
type Option struct{ Value, Label string }

func hasOption(options []Option, value string) bool {
	return slices.ContainsFunc(options, func(o Option) bool { return o.Value == value })
}

// Link is a labelled URL. One with no URL is not shown.
type Link struct{ Label, URL string }
