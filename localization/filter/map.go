package filter

import (
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Map is the landmarks as a filter uses them. They may be fixed, or be estimated as it runs.
type Map interface {
	// Landmarks returns them as they stand, or nil if there is no map.
	Landmarks() *landmark.Map
	// Target returns a landmark for the measurement model, and the error of its place that others may share, in m.
	Target(index int) (target sensor.Target, shared float64)
	// Admit has the last word on a sighting before it is fused. It may set its landmark, and add states to the filter.
	Admit(f *Filter, o *sensor.Observation, t *motion.Timing, verdict reading.Verdict) reading.Verdict
	// Tested hears how a sighting fitted its landmark.
	Tested(index int, used bool, misfit float64)
	// Updated follows each reading.
	Updated(f *Filter)
	// Fork returns the map for a copy of the filter.
	Fork() Map
}

// fixedMap is the map of the config.
type fixedMap struct{ config *Config }

func (m fixedMap) Landmarks() *landmark.Map { return m.config.Map }

func (m fixedMap) Target(index int) (sensor.Target, float64) {
	l := &m.config.Map.Landmarks()[index]
	target := sensor.Target{X: l.X, Y: l.Y, Z: l.Z, Sigma: l.Sigma}
	if l.Sigma > 0 {
		return target, l.Sigma
	}
	return target, m.config.MapSigma
}

func (fixedMap) Admit(_ *Filter, _ *sensor.Observation, _ *motion.Timing, verdict reading.Verdict) reading.Verdict {
	return verdict
}

func (fixedMap) Tested(int, bool, float64) {}

func (fixedMap) Updated(*Filter) {}

func (m fixedMap) Fork() Map { return m }

// Landmarks returns the map as it stands, or nil.
func (f *Filter) Landmarks() *landmark.Map { return f.landmarks.Landmarks() }

// Screen gives the verdicts on a sighting that need no pose, and the landmark that it names, or -1.
func Screen(landmarks *landmark.Map, s *sensor.Sighting) (int, reading.Verdict) {
	switch {
	case !s.Valid():
		return -1, reading.Invalid
	case landmarks == nil:
		return -1, reading.NotInMap
	case s.ID == "" && !s.IsPoint():
		return -1, reading.Unmatched
	case s.ID == "":
		return -1, reading.Used
	}
	if index, found := landmarks.Find(s.ID); found {
		return index, reading.Used
	}
	return -1, reading.NotInMap
}
