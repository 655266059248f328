package filter

import (
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Landmarks returns the map, or nil.
func (f *Filter) Landmarks() *landmark.Map { return f.work.config.Map }

// target returns a landmark for the measurement model.
func (f *Filter) target(index int) sensor.Target {
	l := &f.Landmarks().Landmarks()[index]
	return sensor.Target{X: l.X, Y: l.Y, Z: l.Z, Sigma: l.Sigma}
}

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
