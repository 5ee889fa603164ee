// Package widgets has the parts of pages that know the domain and that several features show, such as a list of
package widgets

// requests or a planned change. A part that only one feature shows belongs in that feature's package.
