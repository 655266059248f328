package ros2

import (
	"context"
	"runtime"
	"sync"
	"time"

	"landmark_ekf/internal/ros2/rcl"
)

// recheckDelay is when discovery takes a second look, since a middleware may announce a change before its counts show it.
const recheckDelay = time.Second

// A watcher waits on its own thread for what is rare: requests, changes in the graph, and the end. A middleware
// visits every source of a wait set for each message, so these are kept out of the set that messages go through.
// The watcher only wakes the driver, and sleeps until that has done the chores.
type watcher struct {
	set     *rcl.WaitSet
	wake    rcl.Guard  // for the driver's wait set
	found   chan error // the result of a wait
	resumed chan struct{}
	stop    func()
}

func (d *driver) watchChores(ctx context.Context) (*watcher, error) {
	wake, err := d.ros.NewGuard()
	if err != nil {
		return nil, err
	}
	interrupt, err := d.ros.NewGuard()
	if err != nil {
		return nil, err
	}
	var sources []rcl.Source
	for _, service := range d.services {
		sources = append(sources, service)
	}
	set, err := d.ros.NewWaitSet(append(sources, d.ros.GraphChanges(), interrupt)...)
	if err != nil {
		return nil, err
	}
	w := &watcher{set: set, wake: wake, found: make(chan error, 1), resumed: make(chan struct{}, 1)}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { w.watch(ctx) })
	running.Go(func() {
		<-ctx.Done()
		interrupt.Trigger()
		wake.Trigger()
	})
	w.stop = func() {
		cancel()
		running.Wait()
		set.Close()
	}
	return w, nil
}

func (w *watcher) watch(ctx context.Context) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for timeout := recheckDelay; ctx.Err() == nil; {
		err := w.set.Wait(timeout)
		if timeout = rcl.Forever; w.set.Woken() {
			timeout = recheckDelay
		}
		w.found <- err
		w.wake.Trigger()
		select {
		case <-w.resumed:
		case <-ctx.Done():
		}
	}
}

func (w *watcher) due() bool { return len(w.found) > 0 }

// doChores answers the waiting requests and follows the graph.
func (d *driver) doChores(w *watcher) error {
	if err := <-w.found; err != nil {
		return err
	}
	for i, service := range d.services {
		if w.set.Ready(i) {
			d.report("answering a request", service.Answer())
		}
	}
	w.resumed <- struct{}{}
	d.discover()
	return nil
}
