// Package reuse copies slices into memory that is already there.
package reuse

// Copy returns from's items in into's memory. That grows to from's capacity, so room that was reserved passes on to every
// copy. It grows no further, or two slices that are copied back and forth would outbid each other for ever.
func Copy[T any](into, from []T) []T {
	if cap(into) < cap(from) {
		into = make([]T, 0, cap(from))
	}
	return append(into[:0], from...)
}
