package tune

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel runs count jobs on every core, and moves the progress from one share to another. It returns the first job's error.
func (t *tuner) inParallel(from, to float64, count int, job func(i int) error) error {
	var (
		workers  sync.WaitGroup
		next     atomic.Int64
		showing  sync.Mutex
		finished int
	)
	errs := make([]error, count)
	for range min(runtime.GOMAXPROCS(0), count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				errs[i] = job(i)
				showing.Lock()
				if finished++; t.progress != nil {
					t.progress(from + (to-from)*float64(finished)/float64(count))
				}
				showing.Unlock()
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
