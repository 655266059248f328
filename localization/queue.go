package localization

// queue is a ring that grows. Slots keep their old contents, so that their buffers are used again.
type queue[T any] struct {
	ring        []T // its length is a power of two
	head, count int
}

func (q *queue[T]) at(i int) *T { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

func (q *queue[T]) last() *T { return q.at(q.count - 1) }

func (q *queue[T]) dropFirst() { q.head, q.count = q.head+1, q.count-1 }

// insert opens a slot at position i.
func (q *queue[T]) insert(i int) *T {
	if q.count == len(q.ring) {
		grown := make([]T, max(16, 2*q.count))
		for j := range q.count {
			grown[j] = *q.at(j)
		}
		q.ring, q.head = grown, 0
	}
	q.count++
	for j := q.count - 1; j > i; j-- {
		*q.at(j), *q.at(j - 1) = *q.at(j - 1), *q.at(j)
	}
	return q.at(i)
}
