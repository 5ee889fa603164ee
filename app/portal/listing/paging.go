package listing

const (
	// PageSize is how many items a page of a list has.
	PageSize = 50
	// SummarySize is how many items a list has on a page that sums several up, and links to each.
	SummarySize = 8
	// ScanLimit bounds the open requests that one call sorts through in memory.
	ScanLimit = 1000
)

// Paging says which part of a list a page holds.
type Paging struct {
	// Page counts from 1, and Total counts the items on all pages.
	Page, Total int
}

// Pages counts the pages. An empty list has one.
func (p Paging) Pages() int { return max((p.Total+PageSize-1)/PageSize, 1) }

// Skipped counts the items on the pages before this one.
func (p Paging) Skipped() int { return (p.Page - 1) * PageSize }

// Nearest returns the nearest page that exists, since a list may have shrunk after a link to it was made.
func Nearest(page, total int) Paging {
	p := Paging{Total: total}
	p.Page = min(max(page, 1), p.Pages())
	return p
}

// Paged is one page of a list.
type Paged[T any] struct {
	Paging
	Items []T
}

// Paginate cuts the nearest page out of a whole list.
func Paginate[T any](all []T, page int) Paged[T] {
	p := Nearest(page, len(all))
	end := min(p.Skipped()+PageSize, len(all))
	return Paged[T]{Paging: p, Items: all[p.Skipped():end]}
}
