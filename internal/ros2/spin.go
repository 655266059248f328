package ros2

import (
	"cmp"
	"context"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/ros2/rcl"
)

// floodLimit is how many messages may go ahead of a waiting request.
const floodLimit = 1000

// spin handles messages, ticks and chores until ctx ends.
func (d *driver) spin(ctx context.Context) error {
	chores, err := d.watchChores(ctx)
	if err != nil {
		return err
	}
	defer chores.stop()
	d.node.Tick(now())
	d.discover()
	for ctx.Err() == nil {
		if err := d.spinUntilResubscribed(ctx, chores); err != nil {
			return err
		}
	}
	return nil
}

// A round waits for the messages of a fixed list of subscriptions.
type round struct {
	ctx        context.Context
	set        *rcl.WaitSet
	subscribed []*topic
}

func (d *driver) spinUntilResubscribed(ctx context.Context, chores *watcher) (err error) {
	r := &round{ctx: ctx}
	var sources []rcl.Source
	for _, t := range d.topics {
		if t.subscription != nil {
			r.subscribed, sources = append(r.subscribed, t), append(sources, t.subscription)
		}
	}
	if r.set, err = d.ros.NewWaitSet(append(sources, chores.wake)...); err != nil {
		return err
	}
	defer r.set.Close()
	d.round, d.resubscribed = r, false

	ahead := 0 // messages handled since chores came due
	for ctx.Err() == nil && !d.resubscribed {
		choresDue, patience := chores.due(), time.Second
		if choresDue {
			patience = 0
		}
		handled, err := d.step(patience)
		if err != nil {
			return err
		}
		if !choresDue {
			continue
		}
		// A request acts after the messages that came before it.
		if ahead++; handled && ahead < floodLimit {
			continue
		}
		ahead = 0
		if err := d.doChores(chores); err != nil {
			return err
		}
	}
	return nil
}

// step waits for a message, at most so long. It handles the oldest and any tick that is due, and reports whether there was one.
func (d *driver) step(patience time.Duration) (handled bool, err error) {
	var timeout time.Duration
	if patience > 0 && d.oldest() == nil {
		timeout = min(d.untilTick(now()), patience)
	}
	if err := d.round.set.Wait(d.bond.beat(timeout)); err != nil {
		return false, err
	}
	for i, t := range d.round.subscribed {
		if d.round.set.Ready(i) {
			d.take(t)
		}
	}
	oldest, arrival := d.oldest(), now()
	if oldest != nil {
		oldest.deliver(arrival)
	}
	if d.untilTick(arrival) == 0 {
		d.node.Tick(arrival)
	}
	return oldest != nil, nil
}

// spinDuring runs a slow part of a request on another goroutine, and handles messages until it is done.
// Other requests wait. After an error the job may still be running.
func (d *driver) spinDuring(job func()) error {
	const lookAgain = 10 * time.Millisecond
	done := make(chan struct{}, 1)
	go func() {
		job()
		done <- struct{}{}
	}()
	for len(done) == 0 {
		if _, err := d.step(lookAgain); err != nil || d.round.ctx.Err() != nil {
			return cmp.Or(err, d.round.ctx.Err())
		}
	}
	<-done
	return nil
}

// untilTick returns how long the node can do without a tick. It never asks for more than a second,
// so a longer wait means that the clock was set back, which it must learn at once.
func (d *driver) untilTick(now node.Time) time.Duration {
	if wait := d.node.NextTick().Sub(now); wait > 0 && wait <= time.Second {
		return wait
	}
	return 0
}
