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
	timing, before := f.timing(s.TimeOffset()), b.Pose()
	verdict := reading.Searching
	if trust := monitor.Begin(f, true); trust.Fuse && repeated {
		verdict = reading.Repeated
	} else if trust.Fuse {
		f.Measure(o, timing)
		f.innovate()
		decision := f.judge(o, s.Config().Gate, 0, monitor)
		f.update(decision)
		verdict = decision.Verdict
	}
	f.report(report, verdict)
	monitor.Note(f, o, timing, verdict)
	if verdict == reading.Used {
		// Only another sensor could show the size of a heading's bias, so a source of headings is taken at its word.
		if e.Fix.HasPosition {
			s.LearnBias(b, &e.Fix)
			f.headingFromBearings = f.headingFromBearings && !e.Fix.HasYaw
			b.Realign(before, &f.work.J)
		}
		f.Motion.LearnNoise(b)
	}
	monitor.End(f)
}
