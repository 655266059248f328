package localization

import (
	"slices"
)

const (
	// MaxSightings is the most that one reading may hold.
	MaxSightings = 4096
	maxRange     = 1e5 // m
	// maxLinearYaw is the doubt in heading, in rad, beyond which a bearing is too nonlinear to fuse.
	maxLinearYaw = 0.8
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
	longest int // capacity given to each event's list
	slots   rewindable[slots]
	matcher matcher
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
	usable := slices.ContainsFunc(r.List, func(sighting Sighting) bool {
		_, verdict := s.screen(&sighting)
		return verdict == Used
	})
	var e *event
	verdict := Used
	if usable { // a reading that holds nothing of use must not cost a rewind
		e, verdict = f.enqueue(stamp, s)
	}
	if e == nil {
		s.refuse(&event{stamp: stamp, sightings: *r}, verdict)
		return
	}
	if len(r.List) > s.longest { // room to spare, so that the history's buffers soon stop growing
		s.longest = max(16, min(2*len(r.List), 64))
	}
	e.sightings = Sightings{r.Mount, r.Range, append(slices.Grow(e.sightings.List[:0], s.longest), r.List...)}
}

// screen gives the verdicts that need no pose, and the landmark that a sighting names, or -1.
func (s *landmarkSensor) screen(sighting *Sighting) (int, Verdict) {
	landmarks := s.filter.config.Map
	switch {
	case !sighting.valid():
		return -1, Invalid
	case landmarks == nil:
		return -1, NotInMap
	case sighting.ID == "" && !sighting.isPoint():
		return -1, Unmatched
	case sighting.ID == "":
		return -1, Used
	}
	if landmark, found := landmarks.Find(sighting.ID); found {
		return landmark, Used
	}
	return -1, NotInMap
}

func (s *landmarkSensor) refuse(e *event, verdict Verdict) {
	for i := range e.sightings.List {
		s.beginUpdate(e, i, -1)
		if _, own := s.screen(&e.sightings.List[i]); own != Used {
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
	bearings, farthest := false, 0.0
	for i := range list {
		sighting := &list[i]
		if s.matcher.landmark[i], s.matcher.verdict[i] = s.screen(sighting); s.matcher.verdict[i] != Used {
			continue
		}
		s.join(sighting)
		s.ruleOutLens(sighting)
		bearings, farthest = bearings || sighting.HasBearing, max(farthest, sighting.Range)
	}
	// Bearings are too nonlinear to fuse into a pose that is vague against them. It is sought afresh.
	vague := f.belief.variance(stateYaw) > square(maxLinearYaw) ||
		farthest > 0 && f.belief.variance(stateX)+f.belief.variance(stateY) > square(max(farthest, 2))
	fusable := f.watchdog.located() && (!bearings || !vague || f.survey != nil)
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
	s.slots.now.lastRound = f.core.now.viewpoint()
	f.watchdog.endRound(&round)
}
