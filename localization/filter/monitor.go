package filter

import (
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Monitor watches over a filter's integrity. For each reading the filter calls Begin, then Judge and Note for each
// observation, and then End.
type Monitor interface {
	// Located reports whether the filter has a pose.
	Located() bool
	// Begin says how far the pose may be trusted. Linear is false if it is too uncertain for this reading's Jacobians.
	Begin(f *Filter, linear bool) Trust
	// Judge decides on an observation whose innovation is known.
	Judge(f *Filter, t *Test) Decision
	// Note hears what became of an observation.
	Note(f *Filter, o *sensor.Observation, t *motion.Timing, verdict reading.Verdict)
	End(f *Filter)
	// EachSecond follows a second of prediction.
	EachSecond(f *Filter)
}

// Trust is what a monitor allows for one reading.
type Trust struct {
	Fuse  bool // the reading may correct the pose
	Vague bool // the pose could not tell a misread id, so the sightings must check each other
}

// Test is an observation held against the belief.
type Test struct {
	*sensor.Observation
	*ekf.Innovation
	Measurement *sensor.Measurement
	Gate        float64 // the NIS that the sensor's gate allows
	Absorbed    float64 // the squared size of the landmark's bias states, in variances
}

// Decision is what to do with an observation.
type Decision struct {
	Verdict  reading.Verdict // Used fuses it
	Consider bool            // it corrects the pose, but no calibration
}
