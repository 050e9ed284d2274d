package pages

import "sync"

// memo remembers what was made for a key, and makes one value at a time. When it holds limit values, it forgets them all.
type memo[K comparable, V any] struct {
	mu   sync.Mutex
	made map[K]V
}

func (m *memo[K, V]) get(key K, limit int, build func() (V, error)) (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, known := m.made[key]; known {
		return value, nil
	}
	value, err := build()
	if err == nil {
		if m.made == nil || len(m.made) >= limit {
			m.made = map[K]V{}
		}
		m.made[key] = value
	}
	return value, err
}
