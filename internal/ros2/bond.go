package ros2

import (
	"crypto/rand"
	"time"

	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/msgs"
)

const (
	bondTopic, bondStatus = "bond", "bond/msg/Status"
	// These are the values of Nav2's own servers. Its manager waits 2 s for the first heartbeat.
	heartbeatPeriod, heartbeatTimeout = 100 * time.Millisecond, 4 * time.Second
)

// A bond is the heartbeat by which Nav2's lifecycle manager knows that the node lives. It comes from the goroutine that
// does the node's work, so it stops if that hangs. Like Nav2's servers, the node outlives its manager, so it does not listen.
type bond struct {
	driver    *driver
	publisher *rcl.Publisher // nil where the package bond is not installed
	plan      *msgs.Plan
	buffer    []byte

	header       msgs.Header
	id, instance string
	active       bool
	sent         time.Time
}

// prepareBond advertises at the start, so that discovery is over by the time that a manager waits for a heartbeat.
func (d *driver) prepareBond() (err error) {
	b := &d.bond
	b.driver, b.id = d, d.parameters.Names.Node
	if d.ros.Installed(bondStatus) {
		b.publisher, b.plan, err = d.advertiseOwn(bondTopic, bondStatus, rcl.QoS{Depth: 5}, b.bind)
	}
	return err
}

func (b *bond) bind(binder *msgs.Binder) {
	b.header.Bind(binder.At("header"))
	binder.String("id", &b.id)
	binder.String("instance_id", &b.instance)
	binder.Bool("active", &b.active)
	binder.Float("heartbeat_timeout", new(heartbeatTimeout.Seconds()))
	binder.Float("heartbeat_period", new(heartbeatPeriod.Seconds()))
}

// hold starts a new bond, or breaks the present one and says so.
func (b *bond) hold(active bool) {
	if b.publisher == nil || active == b.active {
		return
	}
	if b.active = active; active {
		b.instance = rand.Text()
	}
	b.send()
}

// beat sends a heartbeat if one is due, and returns a wait that is no longer than limit and ends by the next.
func (b *bond) beat(limit time.Duration) time.Duration {
	if !b.active {
		return limit
	}
	if time.Since(b.sent) >= heartbeatPeriod {
		b.send()
	}
	return min(limit, max(heartbeatPeriod-time.Since(b.sent), 0))
}

func (b *bond) send() {
	b.sent, b.header.Stamp = time.Now(), int64(now())
	b.buffer = b.plan.Append(b.buffer[:0])
	b.driver.report(bondTopic, b.publisher.Publish(b.buffer))
}
