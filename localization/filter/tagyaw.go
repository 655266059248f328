package filter

import (
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// mappedYaw returns the yaw that the map gives the tag of a sighting, if the sighting has a yaw too.
func (f *Filter) mappedYaw(o *sensor.Observation) (yaw float64, both bool) {
	if o.Sighting.Attitude == sensor.NoAttitude || o.Sighting.ID == "" || o.Landmark < 0 || !o.Sighting.IsPoint() {
		return 0, false
	}
	l := &f.Landmarks().Landmarks()[o.Landmark]
	return l.Yaw, l.HasYaw
}

// correctByTagYaw follows a sighting that got a verdict, and reports whether the tag's yaw was fused too. That is
// an observation of its own, so that a tag which hangs askew or is seen mirrored still counts as a point.
func (f *Filter) correctByTagYaw(point *sensor.Observation, t *motion.Timing, verdict reading.Verdict, monitor Monitor) bool {
	yaw, both := f.mappedYaw(point)
	if !both {
		return false
	}
	s, b, w := f.LandmarkSensor(point.Sensor), &f.Belief, f.work
	o, report := &w.observation, w.update
	*o = sensor.YawOf(point, yaw)
	s.DeclareYaw(b)
	switch verdict {
	case reading.Used:
		s.MeasureYaw(b, o, t, &w.claim, &w.measurement)
		if f.innovate(); w.measurement.Unmirror(&w.innovation) {
			f.innovate()
		}
		verdict = f.judge(o, s.Config().Gate, monitor)
		if f.update(verdict, w.stale, s.ByMotion()); verdict == reading.Used {
			w.claim.LearnYawBias(b, &w.measurement)
		}
	case reading.Repeated:
	default:
		verdict = reading.Searching
	}
	monitor.Note(f, o, t, verdict)
	w.update = report
	return verdict == reading.Used
}
