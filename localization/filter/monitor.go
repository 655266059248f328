package filter

import (
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Monitor watches over a filter's integrity. For each reading the filter calls Begin, then Judge and Note for each observation.
type Monitor interface {
	// Located reports whether the filter has a pose.
	Located() bool
	// Begin says how far the pose may be trusted. Linear is false if it is too uncertain for this reading's Jacobians.
	Begin(f *Filter, linear bool) Trust
	// Judge decides on an observation whose innovation is known. Used fuses it.
	Judge(f *Filter, t *Test) reading.Verdict
	// Note hears what became of an observation.
	Note(f *Filter, o *sensor.Observation, t *motion.Timing, verdict reading.Verdict)
}

// Trust is what a monitor allows for one reading.
type Trust struct {
	Fuse bool // the reading may correct the pose
	// IgnoreYaws says that the yaws of the map are not those of its tags.
	IgnoreYaws bool
	Vague      bool // the pose could not tell a misread id, so the sightings must check each other
}

// Test is an observation held against the belief.
type Test struct {
	*sensor.Observation
	*ekf.Innovation
	Measurement *sensor.Measurement
	Gate        float64 // the NIS that the sensor's gate allows
}
