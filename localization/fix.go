package localization

import (
	"math"
	"time"
)

// fixSettings is what tells a pose source, a satellite receiver and a compass apart.
type fixSettings struct {
	gate                    float64
	positionSigma, yawSigma float64 // where a fix states none
	correlationTime         float64 // s, of the lasting error
	// whiteShare and lastingShare are the standard deviations of the two errors over the stated one.
	whiteShare, lastingShare float64
	timeOffset               Prior
	silent                   bool // its readings are reported by another sensor
}

// fixSensor fuses absolute fixes. Their error is partly white and partly lasting, so that averaging many does not
// claim more than the source knows.
type fixSensor struct {
	filter   *filter
	index    int
	settings fixSettings
	gates    gates

	offset       int             // state
	lasting      [poseStates]int // states; 0 until needed
	white, drift [2]int          // levels

	model  fixModel
	seen   observation
	memory rewindable[fixMemory]
}

type fixMemory struct {
	at           Time
	last         Pose
	refusals     int
	firstRefusal Time
}

func newFixSensor(f *filter, index int, settings fixSettings) *fixSensor {
	s := &fixSensor{filter: f, index: index}
	s.set(settings)
	f.checkpoints.parts = append(f.checkpoints.parts, &s.memory)
	return s
}

func (s *fixSensor) set(settings fixSettings) {
	s.settings, s.gates = settings, gatesFor(settings.gate)
}

// queue puts a fix into the history.
func (s *fixSensor) queue(stamp Time, x *fix) {
	e, verdict := (*event)(nil), Invalid
	if x.valid() {
		e, verdict = s.filter.enqueue(stamp, s)
	}
	if e == nil {
		s.refuse(&event{stamp: stamp}, verdict)
		return
	}
	e.fix = *x
}

func (s *fixSensor) refuse(e *event, verdict Verdict) {
	if !s.settings.silent {
		s.filter.report(s.index, e.stamp, verdict)
	}
}

func (s *fixSensor) join(x *fix) {
	f := s.filter
	if s.offset == 0 {
		offset, white, lasting := "time_offset", "noise_scale", "wander_scale"
		if s.settings.silent {
			offset, white, lasting = "", "", ""
		}
		s.offset = f.addCalibration(s.index, offset, "s", s.settings.timeOffset)
		s.white[0] = f.addLevel(s.index, white, "", &s.settings.whiteShare, whiteNoise)
		s.drift[0] = f.addLevel(s.index, lasting, "", &s.settings.lastingShare, statedLastingNoise)
	}
	first, end := x.rows()
	for i := first; i < end; i++ {
		if s.lasting[i] == 0 {
			s.lasting[i] = f.addState(0, 1)
		}
	}
}

func (s *fixSensor) correct(e *event) {
	f, memory := s.filter, &s.memory.now
	s.join(&e.fix)
	if e.withheld {
		f.update = Update{Sensor: s.index, Stamp: e.stamp, Landmark: -1}
		timing := f.timingFor(s.offset)
		s.seen = observation{source: s, fix: e.fix, landmark: -1, age: e.stamp.secondsSince(memory.at)}
		if !s.settings.silent {
			f.announce(e, f.predict(&s.seen, &timing))
		}
		return
	}
	faded := e.stamp.secondsSince(memory.at) / s.settings.correlationTime
	for _, state := range s.lasting {
		if state != 0 {
			f.belief.fade(state, math.Abs(faded))
		}
	}
	repeated := memory.last == e.fix.pose && f.watchdog.located()
	memory.at, memory.last = e.stamp, e.fix.pose

	s.seen = observation{source: s, fix: e.fix, landmark: -1}
	o, timing := &s.seen, f.timingFor(s.offset)
	f.update = Update{Sensor: s.index, Stamp: e.stamp, Landmark: -1}
	round, verdict := f.watchdog.beginRound(f.watchdog.located()), Searching
	switch {
	case repeated && !s.settings.silent:
		verdict = Repeated
	case round.fusable:
		verdict = s.fuse(o, &timing, min(3*math.Abs(faded), 1))
	}
	if !s.settings.silent {
		f.announce(e, verdict)
	}
	if s.settings.silent && round.fusable { // a compass alone neither confirms the pose nor overturns it
		return
	}
	f.watchdog.hear(&round, o, &timing, verdict)
	f.watchdog.endRound(&round)
}

func (s *fixSensor) fuse(o *observation, t *timing, weight float64) Verdict {
	f := s.filter
	s.state(o, *t)
	a := f.assess()
	memory := &s.memory.now
	if verdict := f.fuse(&a, &s.gates); verdict != Used {
		if memory.refusals++; memory.refusals == 1 {
			memory.firstRefusal = memory.at
		}
		if memory.refusals >= 3 && memory.at.Sub(memory.firstRefusal) >= stepTimeout && !math.IsInf(a.nis, 1) {
			s.giveWay(o, &a)
		}
		return verdict
	}
	memory.refusals = 0
	if s.settings.silent { // whoever opts in to a compass takes it at its word
		f.witnesses.judge()
		return Used
	}
	wander := f.mix(s.drift, 1, 0)
	first, end := o.fix.rows()
	for _, state := range s.lasting[first:end] {
		f.learn(&wander, f.stateEvidence(state, 1, weight))
	}
	if o.fix.hasYaw {
		f.core.now.headingFromBearings = false
	}
	return Used
}

// stepTimeout is for how long fixes must be refused before the disagreement counts as a step, and not as a blunder.
const stepTimeout = 1500 * time.Millisecond

// giveWay opens the gate to a step in the fixes. The robot may have slipped or the source may have jumped, so both take on the doubt.
func (s *fixSensor) giveWay(o *observation, a *assessment) {
	f := s.filter
	first, end := o.fix.rows()
	wander := f.mix(s.drift, 1, 0)
	for row := range end - first {
		step, state := square(a.innovation[row]), first+row
		*f.belief.at(state, state) += step
		if jump := min(step/square(s.model.lasting[row][row]), 16); !s.settings.silent {
			*f.belief.at(s.lasting[state], s.lasting[state]) += jump
			f.learn(&wander, evidence{jump, 1, 0.5})
		}
	}
	s.memory.now.refusals = 0
	f.reconsider() // the fixes before the step were trusted too much as well
}

// state makes a fix the filter's current problem.
func (s *fixSensor) state(o *observation, t timing) {
	f, p := s.filter, &s.filter.problem
	first, end := o.fix.rows()
	assumed := [poseStates]float64{s.settings.positionSigma, s.settings.positionSigma, s.settings.yawSigma}
	var stated square3
	for i := range end - first {
		copy(stated[i][:], o.fix.covariance[first+i][first:end])
		if stated[i][i] == 0 {
			stated[i][i] = square(assumed[first+i])
		}
		stated[i][i] += 1e-8 // no source is as good as some claim
	}
	root, ok := cholesky(&stated, end-first)
	if !ok { // only the variances can be trusted
		root = *diagonal(math.Sqrt(stated[0][0]), math.Sqrt(stated[1][1]), math.Sqrt(stated[2][2]))
	}
	s.model = fixModel{fix: o.fix}
	p.begin(f, &s.model, end-first, &t)
	p.read(f, s.lasting[first:end]...)
	wander := math.Sqrt(f.mix(s.drift, 1, 0).variance)
	for i := range end - first {
		s.model.lasting[i] = motion(root[i]).times(wander)
		p.white[i] = f.mix(s.white, stated[i][i], 0)
		// An old clue's lasting error is no longer the one that the states hold.
		p.loose[i] = wander * wander * stated[i][i] * 2 * (1 - math.Exp(-o.age/s.settings.correlationTime))
	}
}
