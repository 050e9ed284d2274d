// Package memo keeps replies that many callers get alike.
package memo

import "sync"

// Memo remembers what was made for a key. The zero value is empty.
type Memo[K comparable, V any] struct {
	mu   sync.Mutex
	made map[K]V
}

// Get makes one value at a time. When it holds limit values, it forgets them all.
func (m *Memo[K, V]) Get(key K, limit int, build func() (V, error)) (V, error) {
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
