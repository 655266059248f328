package localization

import (
	"math"
	"slices"

	"landmark_ekf/localization/kalman"
)

const (
	// MaxSightings is the most that one reading may hold.
	MaxSightings = 4096
	maxRange     = 1e5 // m
	// widestDepth is the bearing, in rad, beyond which a sensor cannot be a camera that reports depth.
	widestDepth = 1.2
)

var (
	// maxLinearYaw is the doubt in heading, in rad, beyond which a bearing is too nonlinear to fuse, and the pose is sought afresh.
	maxLinearYaw = 0.8
	sharedWander = 0.08
)

// landmarkSensor is the model of a LandmarkConfig.
type landmarkSensor struct {
	filter *filter
	index  int
	config LandmarkConfig
	gates  gates

	// States. A group joins with the first sighting that needs it; until then its first entry is 0.
	mount            [mountInputs]int
	offset, height   int
	ranging, bearing axis
	statedNoise      int // a level; 0 until a message states its noise, as the sensor's other levels come first

	model   rangeBearing
	seen    observation
	longest int
	slots   rewindable[slots]
	matcher matcher
}

// axis holds the states and noise levels of range, or of bearing.
type axis struct {
	calibration   []int
	lasting       [slotCount]int // 0 until the slot is first used
	white, wander [2]int
}

func (c *LandmarkConfig) newSensor(f *filter, index int) sensor {
	s := &landmarkSensor{filter: f, index: index}
	s.retune(c)
	f.checkpoints.parts = append(f.checkpoints.parts, &s.slots)
	return s
}

func (s *landmarkSensor) retune(config SensorConfig) {
	assign(&s.config, config)
	s.gates = gatesFor(s.config.Gate)
}

// join adds the states that a sighting needs.
func (s *landmarkSensor) join(sighting *Sighting) {
	f, c := s.filter, &s.config
	learn := func(name, unit string, given Prior) int { return f.addCalibration(s.index, name, unit, given) }
	white := func(name, unit string, given *float64) int { return f.addLevel(s.index, name, unit, given, whiteNoise) }
	wander := func(name, unit string, given *float64) int {
		return f.addLevel(s.index, name, unit, given, lastingNoise)
	}
	if s.offset == 0 {
		s.mount = [mountInputs]int{learn("mount_error_x", "m", c.MountErrorX), learn("mount_error_y", "m", c.MountErrorY)}
		s.offset = learn("time_offset", "s", c.TimeOffset)
	}
	if sighting.HasRange && s.ranging.calibration == nil {
		scale, offset, growth := c.RangeScale, c.RangeOffset, c.RangeGrowth
		if f.survey != nil && f.survey.rangesSetScale {
			scale.Sigma, offset.Sigma, growth.Sigma = 0, 0, 0
		}
		s.ranging.calibration = []int{
			learn("range_scale", "", scale), learn("range_offset", "m", offset),
			learn("depth_share", "", c.DepthShare), learn("range_growth", "1/m", growth), learn("range_tilt", "", c.RangeTilt),
		}
		s.ranging.white = [2]int{white("range_noise", "m", &c.RangeNoise), white("range_noise_share", "", &c.RangeNoiseShare)}
		s.ranging.wander = [2]int{wander("range_wander", "m", &c.RangeWander), wander("range_wander_share", "", &c.RangeWanderShare)}
	}
	if sighting.HasBearing && s.bearing.calibration == nil {
		s.bearing.calibration = []int{
			learn("bearing_offset", "rad", c.BearingOffset), learn("bearing_stretch", "", c.BearingScale),
			learn("bearing_curvature", "1/rad", c.BearingCurvature),
		}
		s.bearing.white = [2]int{white("bearing_noise", "rad", &c.BearingNoise), white("bearing_noise_across", "m", &c.BearingNoiseAcross)}
		s.bearing.wander = [2]int{wander("bearing_wander", "rad", &c.BearingWander), wander("bearing_wander_across", "m", &c.BearingWanderAcross)}
	}
	if s.statedNoise == 0 && (sighting.RangeVariance > 0 || sighting.BearingVariance > 0) {
		s.statedNoise = white("stated_noise_scale", "", &c.StatedNoiseScale)
	}
}

func (s *Sighting) valid() bool {
	return (s.HasRange || s.HasBearing) &&
		(!s.HasRange || s.Range > 0 && s.Range <= maxRange && validVariances(s.RangeVariance)) &&
		(!s.HasBearing || within(1e3, s.Bearing) && validVariances(s.BearingVariance))
}

func (s *Sighting) isPoint() bool { return s.HasRange && s.HasBearing }

func (s *Sighting) rows() int {
	if s.isPoint() {
		return 2
	}
	return 1
}

func (s *landmarkSensor) accept(stamp Time, reading Reading) {
	f := s.filter
	r, ok := reading.(*Sightings)
	if !ok || len(r.List) > MaxSightings || !within(maxRange, r.Mount.X, r.Mount.Y, r.Mount.Yaw, r.Mount.Z) {
		f.report(s.index, stamp, Invalid)
		return
	}
	refused := event{stamp: stamp, sightings: *r}
	usable := 0
	for i := range r.List {
		if sighting := &r.List[i]; s.screen(sighting) == Used {
			usable++
		}
	}
	var e *event
	verdict := Used
	if usable > 0 { // a reading that holds nothing of use must not cost a rewind
		e, verdict = f.enqueue(stamp, s)
	}
	if e == nil {
		s.refuse(&refused, verdict)
		return
	}
	if len(r.List) > s.longest { // room to spare, so that the history's buffers soon stop growing
		s.longest = max(16, min(2*len(r.List), 64))
	}
	e.sightings = Sightings{r.Mount, r.Range, append(slices.Grow(e.sightings.List[:0], s.longest), r.List...)}
}

// screen gives the verdicts that need no pose.
func (s *landmarkSensor) screen(sighting *Sighting) Verdict {
	landmarks := s.filter.config.Map
	switch {
	case !sighting.valid():
		return Invalid
	case landmarks == nil:
		return NotInMap
	case sighting.ID == "" && !sighting.isPoint():
		return Unmatched
	case sighting.ID == "":
		return Used
	}
	if _, found := landmarks.Find(sighting.ID); !found {
		return NotInMap
	}
	return Used
}

func (s *landmarkSensor) refuse(e *event, verdict Verdict) {
	for i := range e.sightings.List {
		s.beginUpdate(e, i, -1)
		if own := s.screen(&e.sightings.List[i]); own != Used {
			s.filter.announce(e, own)
		} else {
			s.filter.announce(e, verdict)
		}
	}
}

// beginUpdate starts the report on one sighting.
func (s *landmarkSensor) beginUpdate(e *event, i, landmark int) {
	f := s.filter
	f.update = Update{Sensor: s.index, Stamp: e.stamp, IsSighting: true, Sighting: e.sightings.List[i], Landmark: landmark}
	if f.config.Observe != nil && !e.replayed && f.watchdog.located() && e.stamp.Sub(f.core.now.time).Abs() < minPatience {
		f.update.Located, f.update.From = true, f.base().Compose(e.sightings.Mount.Pose)
	}
}

func (s *landmarkSensor) correct(e *event) {
	f, list := s.filter, e.sightings.List
	s.matcher.begin(len(list))
	fusable := f.watchdog.located()
	for i := range list {
		sighting := &list[i]
		if s.matcher.verdict[i] = s.screen(sighting); s.matcher.verdict[i] != Used {
			continue
		}
		s.join(sighting)
		s.ruleOutLens(sighting)
		if sighting.ID != "" {
			s.matcher.landmark[i], _ = f.config.Map.Find(sighting.ID)
		}
		if sighting.HasBearing && f.belief.variance(stateYaw) > square(maxLinearYaw) && f.survey == nil {
			fusable = false
		}
	}
	timing := f.timingFor(s.offset)
	round := f.watchdog.beginRound(fusable)
	if fusable {
		s.matcher.match(s, &e.sightings, &timing)
	}
	for i := range list {
		s.seen = observation{source: s, sighting: list[i], mount: e.sightings.Mount, kind: e.sightings.Range, landmark: s.matcher.landmark[i]}
		o := &s.seen
		s.beginUpdate(e, i, o.landmark)
		verdict := s.matcher.verdict[i]
		switch {
		case verdict == Unmatched && f.survey != nil && list[i].isPoint():
			f.survey.meetStranger(s, o, &timing)
		case verdict != Used:
		case e.withheld && o.landmark >= 0:
			verdict = f.predict(o, &timing)
		case fusable:
			verdict = s.fuse(e, o, &timing)
		default:
			verdict = Searching
		}
		f.announce(e, verdict)
		if !e.withheld {
			f.watchdog.hear(&round, o, &timing, verdict)
		}
	}
	if e.withheld {
		return
	}
	if f.survey != nil {
		f.survey.refresh()
	}
	s.slots.now.lastRound = f.core.now.stamp()
	f.watchdog.endRound(&round)
}

// lensless is the doubt in the terms that describe a lens, for a sensor that has none.
const lensless = 0.005

// ruleOutLens narrows the terms that describe a lens, once the sensor has shown that it sees too widely to be a camera.
func (s *landmarkSensor) ruleOutLens(sighting *Sighting) {
	memory := &s.slots.now
	if memory.lensRuledOut || !sighting.isPoint() || math.Abs(s.config.DepthShare.Value) > 0.3 {
		return
	}
	memory.points++
	if math.Abs(kalman.WrapAngle(sighting.Bearing)) > widestDepth {
		memory.wideViews++
	}
	// A stray false sighting must not settle it.
	if 20*memory.wideViews > memory.points && memory.wideViews >= 2 {
		memory.lensRuledOut = true
		f := s.filter
		f.belief.reset(s.ranging.calibration[inDepthShare], s.config.DepthShare.Value, 0)
		for _, state := range [...]int{s.ranging.calibration[inRangeTilt], s.bearing.calibration[inBearingScale], s.bearing.calibration[inBearingCurvature]} {
			given := f.layout.terms[state].given
			f.belief.reset(state, given.Value, square(min(given.Sigma, lensless)))
		}
	}
}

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
		repeats := min(max(2/f.core.now.stamp().since(s.slots.now.lastRound), 1), 1000)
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
	b -= f.value(bearing[inBearingScale])*sin + f.value(bearing[inBearingCurvature])*2*(1-cos)
	sin, cos = math.Sincos(b - f.value(bearing[inBearingOffset]) + o.mount.Yaw)
	stretch := f.value(ranging[inRangeScale]) * (1 + f.value(ranging[inDepthShare])*(math.Cos(b)-1))
	r := (o.sighting.Range - f.value(ranging[inRangeOffset])) / min(max(stretch, 0.3), 3)
	inBase := Pose{X: o.mount.X + f.value(s.mount[inMountX]) + r*cos, Y: o.mount.Y + f.value(s.mount[inMountY]) + r*sin}
	return Pose{Yaw: -f.value(f.slip)}.Compose(inBase)
}
