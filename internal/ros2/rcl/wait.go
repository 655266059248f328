package rcl

import (
	"runtime"
	"time"
)

var (
	guardFini       = require("rcl_guard_condition_fini")
	guardTrigger    = require("rcl_trigger_guard_condition")
	graphGuard      = require("rcl_node_get_graph_guard_condition")
	waitSetFini     = require("rcl_wait_set_fini")
	waitSetClear    = require("rcl_wait_set_clear")
	addSubscription = require("rcl_wait_set_add_subscription")
	addGuard        = require("rcl_wait_set_add_guard_condition")
	addService      = require("rcl_wait_set_add_service")
	wait            = require("rcl_wait")
)

// Forever is the timeout that never comes.
const Forever time.Duration = -1

// A Guard wakes the WaitSet that holds it.
type Guard struct{ self address }

// NewGuard returns a guard that lasts as long as the node.
func (n *Node) NewGuard() (Guard, error) {
	g := Guard{n.handle()}
	if err := n.c.failure(guardInit(g.self, n.context, getAllocator())); err != nil {
		return Guard{}, err
	}
	n.finalize(guardFini, g.self)
	return g, nil
}

// GraphChanges returns the guard that triggers when anyone starts or stops publishing or subscribing.
func (n *Node) GraphChanges() Guard { return Guard{n.c.call(graphGuard, n.node)} }

// Trigger ends the current wait, or else the next one. It may be called from any goroutine until the node closes.
func (g Guard) Trigger() { new(caller).call(guardTrigger, g.self) }

// A Source is a *Subscription, a *Service or a Guard.
type Source interface{ member() member }

// A member is a source's place in a wait set.
type member struct {
	self  address
	add   function
	list  uintptr // offset in rcl_wait_set_t of the array of its kind
	index uintptr
}

const subscriptionList, guardList, serviceList = 0, 16, 64

func (s *Subscription) member() member {
	return member{self: s.self, add: addSubscription, list: subscriptionList}
}
func (g Guard) member() member    { return member{self: g.self, add: addGuard, list: guardList} }
func (s *Service) member() member { return member{self: s.self, add: addService, list: serviceList} }

// A WaitSet sleeps until one of its sources is ready. A source may be in only one set.
type WaitSet struct {
	arena
	self    address
	members []member
	yielded time.Time
}

// NewWaitSet returns a set of the sources. Close it before the node.
func (n *Node) NewWaitSet(sources ...Source) (*WaitSet, error) {
	w := &WaitSet{arena: arena{c: new(caller)}}
	counts := map[uintptr]int{}
	for _, source := range sources {
		m := source.member()
		m.index = uintptr(counts[m.list])
		counts[m.list]++
		w.members = append(w.members, m)
	}
	w.self = w.handle()
	code := waitSetInit(w.self, counts[subscriptionList], counts[guardList], 0, 0, counts[serviceList], 0, n.context, getAllocator())
	if err := w.c.failure(code); err != nil {
		w.Close()
		return nil, err
	}
	w.finalize(waitSetFini, w.self)
	return w, nil
}

// Wait returns once a source is ready or the timeout has passed.
func (w *WaitSet) Wait(timeout time.Duration) error {
	// To Go, a goroutine that only ever sleeps in C hogs its thread. After 10 ms the runtime preempts it, in the middle
	// of a message, and then checks on it thousands of times a second. Yielding first costs less,
	// and least while unlocked, as two threads need not hand over to each other. No error text is pending here.
	const yieldPeriod = 7 * time.Millisecond
	if time.Since(w.yielded) > yieldPeriod {
		runtime.UnlockOSThread()
		runtime.Gosched()
		runtime.LockOSThread()
		w.yielded = time.Now()
	}
	if err := w.c.check(waitSetClear, w.self); err != nil {
		return err
	}
	for _, m := range w.members {
		if err := w.c.check(m.add, w.self, m.self, 0); err != nil {
			return err
		}
	}
	if code := w.c.code(wait, w.self, address(timeout)); code != codeTimeout {
		return w.c.failure(code)
	}
	return nil
}

// Ready reports whether the last Wait found the i-th source ready.
func (w *WaitSet) Ready(i int) bool {
	m := w.members[i]
	return *at[address](*at[address](w.self, m.list), m.index*pointerSize) != 0
}

// Woken reports whether the last Wait found any source ready.
func (w *WaitSet) Woken() bool {
	for i := range w.members {
		if w.Ready(i) {
			return true
		}
	}
	return false
}

// Close frees the set.
func (w *WaitSet) Close() { w.release() }
