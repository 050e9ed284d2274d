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

func (p Page) size() int {
	if p.Limit <= 0 {
		return defaultPage
	}
	return min(p.Limit, maxPage)
}

func paged[T any](items []T, p Page) []T {
	items = items[min(max(p.Offset, 0), len(items)):]
	return items[:min(p.size(), len(items))]
}

// mapped is never nil, so that an empty list is [] in JSON.
func mapped[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}
