package filter

import (
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

func (f *Filter) correctByFix(e *Correction, monitor Monitor, report Report) {
	s, b, o := f.FixSensor(e.Sensor), &f.Belief, &f.work.observation
	s.Declare(b, &e.Fix)
	*o = sensor.Observation{Sensor: e.Sensor, Landmark: -1, Fix: e.Fix}
	f.work.update = Update{Sensor: e.Sensor, Stamp: e.Stamp, Landmark: -1}
	if e.Withheld {
		o.Age = e.Stamp.SecondsSince(s.LastAt())
		f.report(report, f.withhold(o, f.timing(s.TimeOffset()), monitor))
		return
	}
	repeated := s.Advance(b, e.Stamp, &e.Fix)
	timing := f.timing(s.TimeOffset())
	verdict := reading.Searching
	if trust := monitor.Begin(f, true); trust.Fuse && repeated {
		verdict = reading.Repeated
	} else if trust.Fuse {
		f.Measure(o, timing)
		f.innovate()
		verdict = f.judge(o, s.Config().Gate, monitor)
		f.update(verdict, false, s.ByMotion())
	}
	f.report(report, verdict)
	monitor.Note(f, o, timing, verdict)
	if verdict == reading.Used {
		// Only another sensor could show the size of a heading's bias. With none, a source of headings is taken at its word.
		if f.Config().Global() {
			s.LearnBias(b, &e.Fix)
		}
		if e.Fix.HasPosition {
			f.headingFromBearings = f.headingFromBearings && !e.Fix.HasYaw
		}
		f.Motion.LearnNoise(b)
	}
}
