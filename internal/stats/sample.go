package stats

// Sample keeps an even sample of a stream of any length. Whenever it outgrows its limit, it drops every other key.
// The zero value is empty. Fill it with either Add or AddKeyed.
type Sample[T any] struct {
	Items []T // in the order of the stream

	keys    []uint64
	sparse  uint64 // a mask: the keys that are kept have none of its bits
	offered uint64 // to Add
}

// Add offers the next item. Those that are kept are equally far apart, and include the first.
func (s *Sample[T]) Add(item T, limit int) {
	s.AddKeyed(s.offered, item, limit)
	s.offered++
}

// Wants reports whether an item with this key would be kept, so that a costly one need not be made.
func (s *Sample[T]) Wants(key uint64) bool { return key&s.sparse == 0 }

// AddKeyed offers an item. Items with the same key are kept or dropped together, as far as the limit allows.
func (s *Sample[T]) AddKeyed(key uint64, item T, limit int) {
	if !s.Wants(key) {
		return
	}
	s.Items, s.keys = append(s.Items, item), append(s.keys, key)
	if len(s.Items) <= limit {
		return
	}
	s.sparse = s.sparse<<1 | 1
	kept := 0
	for i, key := range s.keys {
		if s.Wants(key) && kept < limit {
			s.Items[kept], s.keys[kept] = s.Items[i], key
			kept++
		}
	}
	s.Items, s.keys = s.Items[:kept], s.keys[:kept]
}

// Scatter hashes a count into a key, so that a sample does not fall in step with a pattern, such as landmarks seen in turn.
func Scatter(count int) uint64 { return uint64(count) * 0x9e3779b97f4a7c15 >> 32 }
