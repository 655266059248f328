package report

// thinned keeps an even sample of a stream of any length. Items with the same key are kept or dropped together.
type thinned[T any] struct {
	items  []T
	keys   []uint64
	sparse uint64 // a mask: the keys that are kept have none of its bits
}

func (t *thinned[T]) wants(key uint64) bool { return key&t.sparse == 0 }

// add offers an item. Past limit, every other key is dropped.
func (t *thinned[T]) add(key uint64, item T, limit int) {
	if !t.wants(key) {
		return
	}
	t.items, t.keys = append(t.items, item), append(t.keys, key)
	if len(t.items) <= limit {
		return
	}
	t.sparse = t.sparse<<1 | 1
	kept := 0
	for i, key := range t.keys {
		if t.wants(key) && kept < limit {
			t.items[kept], t.keys[kept] = t.items[i], key
			kept++
		}
	}
	t.items, t.keys = t.items[:kept], t.keys[:kept]
}

// scatter turns a count into a key that thins without falling in step with a pattern, such as landmarks seen in turn.
func scatter(count int) uint64 { return uint64(count) * 0x9e3779b97f4a7c15 >> 32 }
