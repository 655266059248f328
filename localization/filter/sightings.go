package filter

import (
	"cmp"

	"landmark_ekf/localization/association"
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

const (
	// MaxLinearYaw is the standard deviation of heading, in rad, beyond which a bearing is too nonlinear to fuse.
	MaxLinearYaw = 0.8
	// sharedBias is the share of a range bias's variance that all landmarks in view may have in common, unseen.
	sharedBias = 0.08
	// anchorMisplacement is the share of anchor_bias that may really be an error in the anchors' places, which no bias models.
	anchorMisplacement = 0.35
	// recentShare is how much each sighting renews the errors that the landmarks in recent use share.
	recentShare = 0.05
)

// Correction is a reading that corrects the pose: sightings, or a fix.
type Correction struct {
	Sensor int
	Stamp  geometry.Time
	// Ahead is by how much, in s, the stamp was ahead of the motion sensors' when the reading came.
	Ahead     float64
	Withheld  bool
	IsFix     bool
	Sightings sensor.Sightings
	Fix       sensor.Fix
}

// Correct fuses a correction that is stamped at the filter's time.
func (f *Filter) Correct(e *Correction, monitor Monitor, report Report) {
	if e.IsFix {
		f.correctByFix(e, monitor, report)
	} else {
		f.correctBySightings(e, monitor, report)
	}
}

func (f *Filter) correctBySightings(e *Correction, monitor Monitor, report Report) {
	s, b := f.LandmarkSensor(e.Sensor), &f.Belief
	linear := f.screen(e)
	timing, before := f.timing(s.TimeOffset()), b.Pose()
	trust := monitor.Begin(f, linear)
	if trust.Fuse {
		f.associate(e, timing, trust.Vague)
	}
	used, bearings := false, false
	for i, match := range f.work.matches {
		o, verdict := f.observe(e, i, match.Landmark), match.Verdict
		if report != nil {
			f.beginReport(e, o, monitor.Located())
		}
		switch {
		case verdict == reading.Used && e.Withheld && o.Landmark >= 0:
			verdict = f.withhold(o, timing, monitor)
		case verdict == reading.Used && trust.Fuse:
			verdict = f.fuseSighting(o, match.Spread, timing, monitor)
		case verdict == reading.Used:
			verdict = reading.Searching
		}
		bearings = bearings || verdict == reading.Used && o.Sighting.HasBearing
		if used = used || verdict == reading.Used; !e.Withheld {
			monitor.Note(f, o, timing, verdict)
			f.work.update.YawUsed = !trust.IgnoreYaws && f.correctByTagYaw(o, timing, verdict, monitor)
		}
		f.report(report, verdict)
	}
	if e.Withheld {
		return
	}
	s.EndScan(sensor.ViewpointOf(&f.Motion))
	if bearings {
		b.Realign(before, s.RangeScale(), &f.work.J)
	}
	if used {
		f.Motion.LearnNoise(b)
	}
}

// screen starts a match for each sighting, and declares the states that they need. It reports whether the pose is known
// well enough to linearize them. Bearings need it known better than the distance to their landmarks.
func (f *Filter) screen(e *Correction) (linear bool) {
	w, b := f.work, &f.Belief
	w.matches = w.matches[:0]
	bearings, farthest := false, 0.0
	for i := range e.Sightings.List {
		sighting := &e.Sightings.List[i]
		index, verdict := Screen(f.Landmarks(), sighting)
		if w.matches = append(w.matches, association.Match{Landmark: index, Verdict: verdict}); verdict == reading.Used {
			f.LandmarkSensor(e.Sensor).Declare(b, sighting, &e.Sightings.Mount)
			bearings, farthest = bearings || sighting.HasBearing, max(farthest, sighting.Range)
		}
	}
	vague := b.Variance(belief.Yaw) > num.Square(MaxLinearYaw) || farthest > 0 && b.PositionVariance() > num.Square(max(farthest, 2))
	return !bearings || !vague
}

// observe makes one sighting of a correction the current observation.
func (f *Filter) observe(e *Correction, i, landmark int) *sensor.Observation {
	o := &f.work.observation
	*o = sensor.Observation{}
	o.Sensor, o.Landmark, o.Sighting, o.Mount, o.Range = e.Sensor, landmark, e.Sightings.List[i], e.Sightings.Mount, e.Sightings.Range
	return o
}

// fuseSighting corrects the belief by a sighting that has a landmark, or is of another within spread metres of it.
func (f *Filter) fuseSighting(o *sensor.Observation, spread float64, t *motion.Timing, monitor Monitor) reading.Verdict {
	s, b, w := f.LandmarkSensor(o.Sensor), &f.Belief, f.work
	claim, repeated := s.Claim(b, o, sensor.ViewpointOf(&f.Motion))
	if repeated {
		return reading.Repeated
	}
	target := f.target(o.Landmark)
	shared := num.Square(cmp.Or(target.Sigma, w.config.MapSigma))
	target.Sigma = num.Hypot(target.Sigma, spread/2)
	s.Measure(b, o, target, t, &claim, &w.measurement)
	f.innovate()
	verdict := f.judge(o, s.Config().Gate, monitor)
	w.claim, w.stale = claim, s.Stale(&claim, &o.Sighting, &w.measurement, f.Time())
	f.update(verdict, w.stale, s.ByMotion())
	if verdict == reading.Used {
		if o.Sighting.HasRange {
			shared += sharedBias * w.measurement.Bias[0].Variance
		}
		if !o.Sighting.HasBearing {
			shared += num.Square(anchorMisplacement * s.Config().AnchorBias)
		}
		f.mapVariance += recentShare * (shared - f.mapVariance)
		f.rivalVariance = max((1-recentShare)*f.rivalVariance, num.Square(spread/2))
		f.headingFromBearings = f.headingFromBearings || o.Sighting.HasBearing
		w.measurement.BoundHeight(b, &w.J)
		claim.LearnBiases(b, &o.Sighting, &w.measurement)
	}
	return verdict
}
