// Package ring has a queue that allocates nothing once it has grown to its working size.
package ring

// Queue is a ring buffer that grows. A place keeps its old contents when it is used again, so that their buffers are too.
type Queue[T any] struct {
	items          []T // its length is a power of two
	dropped, count int
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return q.count }

// At returns item i, counted from the oldest.
func (q *Queue[T]) At(i int) *T { return &q.items[(q.dropped+i)&(len(q.items)-1)] }

// Last returns the newest item.
func (q *Queue[T]) Last() *T { return q.At(q.count - 1) }

// Offset is what to add to an index so that it stays valid when older items are dropped. Growing resets it.
func (q *Queue[T]) Offset() int { return q.dropped }

// DropFirst removes the oldest item.
func (q *Queue[T]) DropFirst() { q.dropped, q.count = q.dropped+1, q.count-1 }

// Insert opens a place at index i.
func (q *Queue[T]) Insert(i int) *T {
	if q.count == len(q.items) {
		grown := make([]T, max(16, 2*q.count))
		for j := range q.count {
			grown[j] = *q.At(j)
		}
		q.items, q.dropped = grown, 0
	}
	q.count++
	for j := q.count - 1; j > i; j-- {
		*q.At(j), *q.At(j - 1) = *q.At(j - 1), *q.At(j)
	}
	return q.At(i)
}

// Delete removes item i. It takes time in proportion to i.
func (q *Queue[T]) Delete(i int) {
	for ; i > 0; i-- {
		*q.At(i), *q.At(i - 1) = *q.At(i - 1), *q.At(i)
	}
	q.DropFirst()
}
