package node

import (
	"slices"
	"time"

	"landmark_ekf/localization"
)

const (
	// coastPeriod spaces the poses while no motion sensor speaks.
	coastPeriod = 100 * time.Millisecond
	// coastLag keeps those poses behind the stamp of a reading that is just arriving.
	coastLag = 50 * time.Millisecond
	// longestCoast is where extrapolation has become guessing.
	longestCoast = 5 * time.Second
	// maxEarlyReadings is several seconds of the fastest IMU.
	maxEarlyReadings = 8192
)

// earlyMotion holds, in stamp order, the motion readings that are ahead of the timeline's keeper. Holding them gives each
// pose the stamp of its odometry message, at which odom to base is known, and spares the estimator a rewind.
type earlyMotion struct {
	readings []motionReading
	coasted  Time // the last stamp that was coasted to
}

type motionReading struct {
	sensor   int
	stamp    Time
	isIMU    bool
	imu      localization.IMU
	odometry localization.Odometry
}

// move takes a motion reading, and publishes if its sensor drives the output.
func (n *Node) move(s *sensor, m localization.Measurement) {
	switch {
	case s == n.line.keeper:
		n.releaseMotion(m.Stamp)
		n.fuse(m)
		n.publishEstimate()
	case m.Stamp <= n.poses.reached:
		n.fuse(m)
	default:
		n.holdMotion(m)
	}
}

func (n *Node) holdMotion(m localization.Measurement) {
	if len(n.early.readings) == maxEarlyReadings {
		n.releaseMotion(endOfTime)
	}
	held := motionReading{sensor: m.Sensor, stamp: m.Stamp}
	switch reading := m.Reading.(type) {
	case *localization.IMU:
		held.isIMU, held.imu = true, *reading
	case *localization.Odometry:
		held.odometry = *reading
	}
	place := len(n.early.readings)
	for place > 0 && n.early.readings[place-1].stamp > m.Stamp {
		place--
	}
	n.early.readings = slices.Insert(n.early.readings, place, held)
}

// releaseMotion fuses the held readings up to a stamp.
func (n *Node) releaseMotion(until Time) {
	readings, count := n.early.readings, 0
	for ; count < len(readings) && readings[count].stamp <= until; count++ {
		held := &readings[count]
		m := localization.Measurement{Sensor: held.sensor, Stamp: held.stamp, Reading: &held.odometry}
		if held.isIMU {
			m.Reading = &held.imu
		}
		n.fuse(m)
	}
	if count > 0 {
		n.early.readings = readings[:copy(readings, readings[count:])]
	}
}

// coastLimit is how long poses go on after the last message of any sensor. It is within the estimator's history,
// so that whatever comes next can be fused, even from a recording that was paused.
func (n *Node) coastLimit() time.Duration {
	return min(max(n.history*4/5, 3*coastPeriod), longestCoast)
}

// untilCoast returns the time until the next pose that no motion reading drives.
func (n *Node) untilCoast() time.Duration {
	l := &n.line
	if l.keeper == nil {
		return forever
	}
	// Coasted stamps lie on a grid, so that they do not depend on when a tick comes.
	next := max(n.early.coasted, n.poses.reached)/Time(coastPeriod)*Time(coastPeriod) + Time(coastPeriod)
	due := next.Sub(l.newest) + coastLag
	if l.keeper.isMotion() {
		due = max(due, n.patience(l.keeper)+1)
	}
	silence := n.clock.since(l.at)
	if max(due, silence) > n.coastLimit() {
		return forever
	}
	return due - silence
}

func (n *Node) coast() {
	stamp := n.line.newest.Add(n.clock.since(n.line.at) - coastLag)
	n.early.coasted = stamp - stamp%Time(coastPeriod)
	n.releaseMotion(n.early.coasted)
	n.estimator.Coast(n.early.coasted)
	n.publishEstimate()
}
