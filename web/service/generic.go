package service

// Mapped is never nil, so that an empty list is [] in JSON.
func Mapped[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

// Set changes a field, unless value is nil.
func Set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// With sets a key of a map that may be nil.
func With[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}
