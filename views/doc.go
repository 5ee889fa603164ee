// Package views is the root of the packages that render Sutler's pages. They hold no rules: what a person may see or
// do arrives decided. They use the domain's types and the portal's results, and nothing from app/infra. Where a page
// shows stored rows, it has a view model that package web builds.
//
// Each of these may import those above it:
//
//   - ui is the design system, and paths has the URLs that several packages link to.
//   - page is the frame around every page.
//   - widgets has the parts that know the domain and that several features show.
//   - The packages whose names end in "views" each hold the pages of one feature. None imports another.
//
// A .templ file holds markup. The .go file of the same name holds its view model, and the functions that decide what
package views

// it says. After a change to a .templ file, run `make generate`.
