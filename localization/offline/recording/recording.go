// Package recording plays a whole recording to the live estimator, in the order that needs no rewinding.
package recording

import (
	"cmp"
	"math"
	"slices"
	"time"

	"landmark_ekf/localization/engine"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
)

// lookAhead is how far past the filter the motion is preintegrated in a run that has the whole recording.
const lookAhead = time.Second

// startUp is for how long other readings wait for a motion sensor to start.
const startUp = 3 * time.Second

// GivenPose is a reading that stands for a call of SetPose at its stamp. Its sensor does not matter.
type GivenPose struct {
	Pose       geometry.Pose
	Covariance geometry.Covariance
}

// Clone implements reading.Reading.
func (r *GivenPose) Clone() reading.Reading { c := *r; return &c }

// Recording is a set of measurements in the order that lets a filter take them with no rewinding.
type Recording struct {
	measurements []reading.Measurement
	order        []due
	end          geometry.Time // the last stamp
	firstMotion  geometry.Time // or later than any stamp
}

// due is when a measurement must be added. A motion reading is needed from the stamp of the one before it.
type due struct {
	at    geometry.Time
	index int
}

// New puts measurements in order.
func New(measurements []reading.Measurement) *Recording {
	r := &Recording{measurements: measurements, order: make([]due, len(measurements)), firstMotion: math.MaxInt64}
	for i, m := range measurements {
		r.order[i] = due{m.Stamp, i}
	}
	byTime := func(a, b due) int { return cmp.Or(cmp.Compare(a.at, b.at), a.index-b.index) }
	slices.SortFunc(r.order, byTime)
	previous := map[int]geometry.Time{}
	for i := range r.order {
		m := &measurements[r.order[i].index]
		r.end = m.Stamp
		switch m.Reading.(type) {
		case *motion.Odometry, *motion.IMU:
			r.firstMotion = min(r.firstMotion, m.Stamp)
		}
		if _, wheels := m.Reading.(*motion.Odometry); wheels {
			if at, ok := previous[m.Sensor]; ok && m.Stamp.Sub(at) < motion.MaxGap {
				r.order[i].at = at + 1
			}
			previous[m.Sensor] = m.Stamp
		}
	}
	slices.SortStableFunc(r.order, func(a, b due) int { return cmp.Compare(a.at, b.at) })
	return r
}

// Play runs the recording through a new engine, which must have been built with InOrder.
// It calls moved, unless that is nil, each time that the engine may have moved on.
func (r *Recording) Play(e *engine.Engine, moved func()) {
	for _, next := range r.order {
		if e.Advance(next.at.Add(-lookAhead)); moved != nil {
			moved()
		}
		m := &r.measurements[next.index]
		if given, ok := m.Reading.(*GivenPose); !ok {
			if m.Stamp.Add(startUp) < r.firstMotion { // nothing else will move the clock
				e.MoveClock(m.Stamp)
			}
			e.Add(*m)
		} else if reading.ValidPose(given.Pose) {
			e.SetPoseAt(m.Stamp, given.Pose, given.Covariance)
		}
	}
	e.Advance(r.end)
}
