package localization

import "math"

// sharedWander is the share of a range's lasting variance that all landmarks in view may have in common, unseen.
const sharedWander = 0.08

// fuse corrects the belief by a sighting of a known landmark.
func (s *landmarkSensor) fuse(e *event, o *observation, t *timing) Verdict {
	f := s.filter
	if f.survey != nil && !f.survey.meet(s, o, t) {
		return NotInMap
	}
	slot, faded, repeated := s.claimSlot(o)
	if repeated {
		return Repeated
	}
	rangeWander, bearingWander := s.pose(o, t, slot)
	if slot < 0 { // its lasting errors have no states, so all its sightings together may count as one
		repeats := min(max(2/f.core.now.viewpoint().since(s.slots.now.lastRound), 1), 1000)
		f.problem.loose = motion(f.problem.loose).times(repeats)
	}
	a := f.assess()
	if !e.replayed && f.survey == nil && o.sighting.ID != "" {
		f.suspects.weigh(f, s, o, &a)
	}
	if f.suspects.holds(o.landmark) {
		if core := &f.core.now; core.suspicions != f.suspects.tainting {
			core.suspicions = f.suspects.tainting
			f.shakeOff(o.landmark)
		}
		return Suspected
	}
	a.holdCalibration = slot >= 0 && s.slots.now.slot[slot].view.stale(f.core.now.time, &o.sighting, &f.problem)
	verdict := f.fuse(&a, &s.gates)
	if f.survey != nil {
		f.survey.tally(o.landmark, verdict == Used && a.nis+s.soakedUp(o.landmark) < 3*float64(o.sighting.rows()))
	}
	if verdict != Used {
		return verdict
	}
	core := &f.core.now
	core.surveyVariance += 0.05 * (square(f.surveySigma(o.landmark)) + sharedWander*rangeWander.variance - core.surveyVariance)
	core.headingFromBearings = core.headingFromBearings || o.sighting.HasBearing
	if weight := min(faded, 1); slot >= 0 {
		if o.sighting.HasRange {
			f.learn(&rangeWander, f.stateEvidence(s.ranging.lasting[slot], 1, weight))
		}
		if o.sighting.HasBearing {
			f.learn(&bearingWander, f.stateEvidence(s.bearing.lasting[slot], 1, weight))
		}
	}
	return Used
}

// surveySigma is the error of a landmark's place on each axis.
func (f *filter) surveySigma(landmark int) float64 {
	if f.survey != nil {
		return 0
	}
	if sigma := f.config.Map.landmarks[landmark].Sigma; sigma > 0 {
		return sigma
	}
	return f.config.MapSigma
}

func (s *landmarkSensor) state(o *observation, t timing) { s.pose(o, &t, -1) }

// pose makes a sighting the filter's current problem, with the lasting errors in a slot, or in none if that is -1.
func (s *landmarkSensor) pose(o *observation, t *timing, slot int) (rangeWander, bearingWander noise) {
	f, p, sighting := s.filter, &s.filter.problem, &o.sighting
	landmark := &f.config.Map.landmarks[o.landmark]
	s.model = rangeBearing{sighting: *sighting, mount: o.mount.Pose, x: landmark.X, y: landmark.Y}
	if o.kind != RangePlanar && sighting.HasRange {
		s.model.height = landmark.Z - o.mount.Z
	}
	// Noise is sized by the predicted range where that is known: the measured one would favour sightings that fall short.
	distance := sighting.Range
	if slot >= 0 || !sighting.HasRange {
		distance = length(landmark.X-f.value(stateX), landmark.Y-f.value(stateY))
		if sighting.HasRange {
			distance = min(max(distance, sighting.Range/2), 2*sighting.Range)
		}
	}
	squared, stated := square(max(distance, 0.1)), 0.0
	if f.survey == nil {
		stated = square(landmark.Sigma)
	}

	p.begin(f, &s.model, sighting.rows(), t)
	p.read(f, s.mount[:]...)
	if sighting.HasRange {
		rangeWander, s.model.lastingRange = s.poseAxis(&s.ranging, 0, slot, squared, sighting.RangeVariance, stated)
	}
	if sighting.HasBearing {
		bearingWander, s.model.lastingBearing = s.poseAxis(&s.bearing, p.h.rows-1, slot, 1/squared, sighting.BearingVariance, stated/squared)
	}
	if s.model.learnsHeight = o.kind == RangeUnstated && s.model.height != 0; s.model.learnsHeight {
		if s.height == 0 {
			s.height = f.addCalibration(s.index, "height_share", "", s.config.HeightShare)
		}
		p.read(f, s.height)
	}
	if f.survey != nil {
		if state := f.survey.plots[o.landmark].state; state != 0 {
			s.model.surveyed = true
			p.read(f, state, state+1)
		}
	}
	return rangeWander, bearingWander
}

// poseAxis adds range or bearing to the problem. It returns the lasting error, and its weight in the model.
func (s *landmarkSensor) poseAxis(a *axis, row, slot int, shape, statedWhite, statedWander float64) (wander noise, weight float64) {
	f, p := s.filter, &s.filter.problem
	p.read(f, a.calibration...)
	p.white[row] = f.mix(a.white, 1, shape)
	if statedWhite > 0 {
		// A stated variance leads. A little of the learnt one stays, for drivers that state next to nothing.
		p.white[row] = f.mix([2]int{s.statedNoise, a.white[0]}, statedWhite, 0.05)
	}
	wander = f.mix(a.wander, 1, shape)
	wander.variance += statedWander
	if slot < 0 {
		p.loose[row] = wander.variance
		return wander, 0
	}
	p.read(f, a.lasting[slot])
	return wander, math.Sqrt(wander.variance)
}

// seenAt returns where a sighting with range and bearing puts its landmark, as seen from the state's pose.
func (s *landmarkSensor) seenAt(o *observation) Pose {
	f, ranging, bearing := s.filter, s.ranging.calibration, s.bearing.calibration
	b := o.sighting.Bearing
	sin, cos := math.Sincos(b)
	b -= f.value(bearing[inBearingStretch])*sin + f.value(bearing[inBearingCurvature])*2*(1-cos)
	sin, cos = math.Sincos(b - f.value(bearing[inBearingOffset]) + o.mount.Yaw)
	stretch := f.value(ranging[inRangeScale]) * (1 + f.value(ranging[inDepthShare])*(math.Cos(b)-1))
	r := (o.sighting.Range - f.value(ranging[inRangeOffset])) / min(max(stretch, 0.3), 3)
	inBase := Pose{X: o.mount.X + f.value(s.mount[inMountX]) + r*cos, Y: o.mount.Y + f.value(s.mount[inMountY]) + r*sin}
	return Pose{Yaw: -f.value(f.slip)}.Compose(inBase)
}
