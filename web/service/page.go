package service

const (
	defaultPage = 50
	maxPage     = 200
)

// Page selects a part of a list: 50 items unless Limit says otherwise, and at most 200.
type Page struct {
	Offset int `json:"offset"`
	Limit  int `json:"limit"`
}

// Size is how many items the page may have.
func (p Page) Size() int {
	if p.Limit <= 0 {
		return defaultPage
	}
	return min(p.Limit, maxPage)
}

// Paged returns the items on a page.
func Paged[T any](items []T, p Page) []T {
	items = items[min(max(p.Offset, 0), len(items)):]
	return items[:min(p.Size(), len(items))]
}
