package ros2

import (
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

func (d *driver) spinUntilResubscribed(ctx context.Context, chores *watcher) error {
	var subscribed []*topic
	var sources []rcl.Source
	for _, t := range d.topics {
		if t.subscription != nil {
			subscribed, sources = append(subscribed, t), append(sources, t.subscription)
		}
	}
	set, err := d.ros.NewWaitSet(append(sources, chores.wake)...)
	if err != nil {
		return err
	}
	defer set.Close()

	ahead := 0 // messages handled since chores came due
	for ctx.Err() == nil {
		choresDue := chores.due()
		var timeout time.Duration
		if !choresDue && d.oldest() == nil {
			timeout = d.untilTick(now())
		}
		if err := set.Wait(d.bond.beat(timeout)); err != nil {
			return err
		}
		for i, t := range subscribed {
			if set.Ready(i) {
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
		if !choresDue {
			continue
		}
		// A request acts after the messages that came before it.
		if ahead++; oldest != nil && ahead < floodLimit {
			continue
		}
		ahead = 0
		if resubscribed, err := d.doChores(chores); resubscribed || err != nil {
			return err
		}
	}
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
