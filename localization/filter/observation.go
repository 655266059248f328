package filter

import (
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Measure makes an observation the current measurement, with a sighting's biases as noise. It is valid until the next.
func (f *Filter) Measure(o *sensor.Observation, t *motion.Timing) *sensor.Measurement {
	m := &f.work.measurement
	switch {
	case o.IsTagYaw():
		f.LandmarkSensor(o.Sensor).MeasureYaw(&f.Belief, o, t, &sensor.Claim{}, m)
	case o.IsFix():
		f.FixSensor(o.Sensor).Measure(&f.Belief, o, t, m)
	default:
		f.LandmarkSensor(o.Sensor).Measure(&f.Belief, o, f.target(o.Landmark), t, &sensor.Claim{}, m)
	}
	return m
}

// Point returns where a sighting with range and bearing puts its landmark, as seen from the pose states at its instant.
func (f *Filter) Point(o *sensor.Observation) geometry.Pose {
	return f.LandmarkSensor(o.Sensor).Point(&f.Belief, o, f.Motion.Slip())
}

// PointInMap is Point in the map frame.
func (f *Filter) PointInMap(o *sensor.Observation, t *motion.Timing) geometry.Pose {
	return f.Belief.Pose().Compose(t.Shift).Compose(f.Point(o))
}

// Tolerance is how far, in m, noise and calibration may put that point from its landmark.
func (f *Filter) Tolerance(o *sensor.Observation) float64 {
	return f.LandmarkSensor(o.Sensor).Tolerance(&f.Belief, &o.Sighting)
}

// ClutterDensity is that of false sightings like this one, in 1/(m·rad).
func (f *Filter) ClutterDensity(o *sensor.Observation) float64 {
	return f.LandmarkSensor(o.Sensor).Config().ClutterDensity * o.Sighting.Range
}

// judge puts the current innovation to the monitor.
func (f *Filter) judge(o *sensor.Observation, gate float64, monitor Monitor) reading.Verdict {
	w := f.work
	w.test = Test{o, &w.innovation, &w.measurement, w.gates[o.Sensor].limit(gate, w.measurement.H.Rows)}
	return monitor.Judge(f, &w.test)
}

// withhold describes an observation's innovation in the current report, and fuses nothing.
func (f *Filter) withhold(o *sensor.Observation, t *motion.Timing, monitor Monitor) reading.Verdict {
	if monitor.Located() {
		f.Measure(o, t)
		f.innovate()
	}
	return reading.Withheld
}
