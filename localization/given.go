package localization

import (
	"math"
	"time"
)

// probation is for how long after its first correction a given pose is still judged, once nothing else doubts it.
const probation = 3 * time.Second

// givenPose is the standing of a pose that was set from outside. It is only a hypothesis.
type givenPose struct {
	// It is audited by searches until one of them, or two landmarks, bear it out. Ranges or fixes alone would bend to a wrong one.
	audited, witnessed bool
	witness            int // the landmark that fitted it

	// While it is judged, the estimate is held against the pose as it stood before its first correction.
	judged                        bool
	since                         Time
	pose                          Pose
	from                          reckoning
	positionVariance, yawVariance float64
}

func (g *givenPose) note(f *filter) {
	b := &f.belief
	g.judged, g.since, g.pose, g.from = g.audited, f.core.now.time, b.pose(), f.core.now.reckoning
	g.positionVariance, g.yawVariance = max(b.variance(stateX), b.variance(stateY)), b.variance(stateYaw)
}

// bearOut takes an observation that fitted.
func (g *givenPose) bearOut(o *observation) {
	if o.fix.hasYaw || o.sighting.isPoint() && g.witnessed && g.witness != o.landmark {
		g.audited = false
	} else if o.sighting.isPoint() {
		g.witnessed, g.witness = true, o.landmark
	}
}

// judgeGivenPose watches the corrections to a given pose. If they go far beyond the doubt that came with it, it was wrong,
// and must not be left to tug at the estimate or to pass for noise and calibration.
func (w *watchdog) judgeGivenPose() {
	f, m := w.filter, &w.memory.now
	given, now := &m.given, &f.core.now
	if given.judged = given.judged && (given.audited || now.time.Sub(given.since) < probation); !given.judged {
		return
	}
	driven := given.from.pose.Between(now.reckoning.pose)
	miss := given.pose.Compose(driven).Between(f.belief.pose())
	positionDrift, yawDrift := now.reckoning.driftSince(&given.from)
	positionDrift += given.yawVariance * (square(driven.X) + square(driven.Y))
	position, yaw := square(miss.X)+square(miss.Y), square(miss.Yaw)
	if position/(given.positionVariance+positionDrift)+yaw/(given.yawVariance+yawDrift) < samePoseGate {
		return
	}
	f.forget()
	f.belief.addToPose(diagonal(position, position, yaw))
	if given.audited {
		m.state, m.disproved = Lost, true
	}
	m.given = givenPose{}
}

// command queues a new pose, or with none a search. It goes through the history so that a rewind keeps it.
func (f *filter) command(stamp Time, x fix) {
	if e, _ := f.enqueue(stamp, &f.watchdog); e != nil {
		e.fix = x
	}
}

// correct carries out a command.
func (w *watchdog) correct(e *event) {
	f := w.filter
	switch {
	case e.fix.hasPosition:
		// The command gives the base's heading, and the state holds the direction of travel.
		f.seat(e.fix.pose.Compose(Pose{Yaw: f.value(f.slip)}), &e.fix.covariance)
		h := &f.scratch.sparse
		h.clear(1)
		h.add(f.slip, [maxRows]float64{1})
		f.belief.shear(stateYaw, h)
		w.memory.now.given.audited = f.global && f.survey == nil
	case w.memory.now.state == Waiting:
		w.restart(Waiting)
	default:
		w.restart(Lost)
		w.memory.now.disproved = true
	}
}

func (w *watchdog) refuse(*event, Verdict) {}

// setPose queues a pose given from outside.
func (f *filter) setPose(pose Pose, covariance Covariance) {
	xy := square(f.config.InitialSigmaXY)
	assumed, stated := diagonal(xy, xy, square(f.config.InitialSigmaYaw)), square3(covariance)
	for i := range poseStates {
		if stated[i][i] == 0 {
			stated[i][i] = assumed[i][i]
		}
	}
	if _, ok := cholesky(&stated, poseStates); !ok || !within(maxVariance, stated[0][0], stated[1][1], stated[2][2]) {
		stated = *assumed
	}
	f.command(f.clock, fix{hasPosition: true, pose: Pose{}.Compose(pose), covariance: stated})
}

// exact is the variance of a pose that defines its own frame.
const exact = 1e-8

// startFrom adopts the frame of the first odometry reading. Without a global sensor or a given pose, that is the frame of every pose.
func (f *filter) startFrom(stamp Time, r *Odometry) {
	var pose Pose
	if r.HasPose {
		pose = Pose{}.Compose(r.Pose)
	}
	f.continuousFromReckoned, f.recent.fresh = pose.Compose(f.core.now.reckoning.pose.Inverse()), false
	if f.global || f.config.InitialPose != nil || f.watchdog.located() {
		return
	}
	covariance := diagonal(exact, exact, exact)
	if f.hasCompass {
		covariance[stateYaw][stateYaw] = square(math.Pi)
	}
	if f.started {
		stamp = max(stamp, f.core.now.time)
	}
	f.command(stamp, fix{hasPosition: true, pose: pose, covariance: *covariance})
}
