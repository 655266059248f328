package node

import (
	"slices"
	"time"

	"landmark_ekf/internal/node/memory"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/localization"
)

// recollection is the node's side of its Store.
type recollection struct {
	calibration []localization.Learnt // that the estimator started from
	recalled    *memory.Pose          // waits for the first odometry

	odometryStamp Time // 0 until an odometry message has had a pose
	odomFromBase  localization.Pose
	latest        memory.Pose // its stamp is 0 while there is none
	due           time.Duration
}

// recall takes what the last run kept. The pose is restored later, by restorePose.
func (n *Node) recall() (datum *memory.Datum) {
	if n.options.Store == nil {
		return nil
	}
	m := n.options.Store.Recall()
	n.memory = recollection{calibration: m.Calibration, recalled: m.Pose, due: memory.Period}
	return m.Datum
}

// restorePose gives the estimator the recalled pose, once the odometry has shown how far to carry it or has failed to come.
func (n *Node) restorePose() {
	m := &n.memory
	pose, covariance := m.recalled.InPlace()
	how := "where it was"
	switch {
	case !m.recalled.HasOdometry:
	case m.odometryStamp != 0:
		pose, covariance = m.recalled.Carry(m.odometryStamp, m.odomFromBase)
		if how = "where it was, as the odometry has restarted"; m.recalled.RanOn(m.odometryStamp, m.odomFromBase) {
			how = "carried forward by the odometry, which ran on"
		}
	case n.timeline.Length() < seconds(n.setup.Node.MountTimeout):
		return
	}
	m.recalled = nil
	n.estimator.SetPose(pose, covariance)
	n.probation.Begin()
	n.log.Printf(Info, CodeMemory, "the pose of the last run is restored, %s: %s. It is published as uncertain until readings bear it out", how, notice.Pose(pose))
}

// notePose keeps an estimate for the next call of Remember.
func (n *Node) notePose(e *localization.Estimate) {
	const worthPairing = 10 * time.Second // so long, an older pose that odometry can carry is better than a new one that it cannot
	m := &n.memory
	switch paired := e.Stamp == m.odometryStamp; {
	case !e.State.HasPose() || !n.estimator.Global(), n.probation.IsContradicted(): // the next run would not know of the contradiction
		m.latest.Stamp = 0
	case paired || !m.latest.HasOdometry || e.Stamp.Sub(m.latest.Stamp).Abs() > worthPairing:
		m.latest = memory.Pose{Stamp: e.Stamp, MapFromBase: e.Pose, Covariance: e.Covariance, Twist: e.Twist, HasOdometry: paired, OdomFromBase: m.odomFromBase}
	}
}

// forgetPose drops what is remembered of a pose that a command or a new run has replaced.
func (n *Node) forgetPose() {
	n.memory.recalled, n.memory.latest.Stamp = nil, 0
	n.probation.End()
}

// Remember hands the node's memory to its Store, if it has one. Tick does so every few seconds, and a driver at the end.
func (n *Node) Remember() {
	if n.options.Store == nil {
		return
	}
	n.memory.due = n.clock.Uptime() + memory.Period
	m := Memory{Calibration: n.estimator.Calibration(), Map: n.setup.Estimator.Map, Pose: n.memory.recalled}
	for _, earlier := range n.memory.calibration { // a sensor that has yet to speak keeps what it had
		if !slices.ContainsFunc(m.Calibration, func(l localization.Learnt) bool { return l.Sensor == earlier.Sensor && l.Name == earlier.Name }) {
			m.Calibration = append(m.Calibration, earlier)
		}
	}
	if n.memory.latest.Stamp != 0 {
		m.Pose = new(n.memory.latest)
	}
	if datum := n.intake.Environment().Datum(); datum != nil {
		m.Datum = &memory.Datum{Origin: datum.Origin(), Yaw: datum.Yaw()}
	}
	n.health.SetStoreError(n.options.Store.Keep(m))
}
