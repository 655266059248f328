package localization

import (
	"math"

	"landmark_ekf/localization/kalman"
)

const (
	// softGate is the normalized innovation squared, for each row, beyond which a reading pulls less than in proportion (Huber).
	softGate = 1.5
	// huberPower is how fast its weight falls there. At 0.5 its pull would stop growing.
	huberPower = 0.4
	// teachingGate is the normalized innovation squared, for each row, beyond which a reading is a blunder, and says nothing of the noise.
	teachingGate = 40.0
	// The pivot follows the estimate beyond pivotReach between readings, and beyond pivotLeash within one, in m and rad.
	pivotReach, pivotLeash = 0.015, 0.08
)

// assessment is a problem held against the belief.
type assessment struct {
	innovation [maxRows]float64
	spread     square3 // the innovation's covariance
	whiten     square3
	nis        float64 // +Inf where the problem is degenerate
	// holdCalibration lets the reading correct the pose but teach no calibration.
	holdCalibration bool
}

// assess linearizes the current problem, and describes its innovation in the current update.
func (f *filter) assess() (a assessment) {
	p, b := &f.problem, &f.belief
	rows := p.h.rows
	value, unexplained := f.linearizeAtPivot()
	a.spread = b.project(&p.h)
	for r := range rows {
		for c := range rows {
			a.spread[r][c] += unexplained[r][c]
		}
		a.spread[r][r] += p.white[r].variance + p.loose[r]
		a.innovation[r] = -value[r]
		f.update.Innovation[r], f.update.Sigma[r] = a.innovation[r], math.Sqrt(a.spread[r][r])
	}
	var ok bool
	a.whiten, ok = whitening(&a.spread, rows)
	white := apply(&a.whiten, a.innovation)
	if a.nis = dot(white, white); !ok || math.IsNaN(a.nis) {
		a.nis = math.Inf(1)
		return a
	}
	f.update.Rows, f.update.NIS = rows, a.nis
	return a
}

// fuse corrects the belief by the problem that was last assessed, unless it lies outside the gate.
func (f *filter) fuse(a *assessment, g *gates) Verdict {
	p, b := &f.problem, &f.belief
	rows := p.h.rows
	if a.nis < teachingGate*float64(rows) {
		f.learnWhiteNoise(a)
	}
	gate := &f.watchdog.memory.now.gate
	if !(a.nis < g[rows]*gate.leniency(f.update.Landmark)) {
		return Outlier
	}
	a.holdCalibration = gate.followsSlip(a.nis/float64(rows)) || a.holdCalibration
	whiten := a.whiten
	if excess := a.nis / (softGate * float64(rows)); excess > 1 {
		// The gain shrinks by weight, and the covariance by what such a gain really removes.
		weight := math.Pow(excess, -huberPower)
		damping := math.Sqrt(weight * (2 - weight))
		a.innovation = motion(a.innovation).times(1 / (2 - weight))
		for r := range rows {
			whiten[r] = motion(whiten[r]).times(damping)
		}
	}
	white := b.correct(&p.h, &whiten, a.innovation)
	if a.holdCalibration && b.tape == nil {
		b.hold(f.layout.calibration, rows, white)
	}
	b.mean.now[stateYaw] = kalman.WrapAngle(b.mean.now[stateYaw])
	return Used
}

// awayFromPivot returns how far the estimate is from the pivot, after moving the pivot to it if that is beyond reach.
func (f *filter) awayFromPivot(reach float64) (away [poseStates]float64) {
	pivot, base := &f.core.now.pivot, f.base()
	away = [poseStates]float64{base.X - pivot.X, base.Y - pivot.Y, kalman.WrapAngle(base.Yaw - pivot.Yaw)}
	if dot(away, away) > reach*reach {
		*pivot, away = base, [poseStates]float64{}
	}
	return away
}

// linearizeAtPivot is the problem's linearize, about a pose that stays put through one reading, and for as long as the robot
// does. Jacobians that followed every small correction would seem to reveal calibration that the readings do not.
func (f *filter) linearizeAtPivot() (value [maxRows]float64, unexplained square3) {
	p, away := &f.problem, f.awayFromPivot(pivotLeash)
	for i, by := range away {
		p.inputs[i] -= by
	}
	if columns := p.h.columns; f.unscented != nil {
		value, unexplained = f.unscented.measurement(&f.belief, p, p.h.state[:columns], p.inputs[:columns], p.h.weight[:columns])
	} else {
		value = p.linearize()
	}
	for r := range value {
		value[r] += p.h.weight[stateX][r]*away[stateX] + p.h.weight[stateY][r]*away[stateY] + p.h.weight[stateYaw][r]*away[stateYaw]
	}
	return value, unexplained
}

// carryLever follows a reading's corrections. An error of heading swings the pose about the landmarks, and moving that lever
// along with the position keeps the filter from learning what one landmark cannot tell it (Barrau and Bonnabel's invariant EKF).
func (f *filter) carryLever(before Pose) {
	// A correction that turns the pose swings it along an arc, not along the tangent.
	mean := f.belief.mean.now
	along, across, _, _ := arcFactors(kalman.WrapAngle(mean[stateYaw] - before.Yaw))
	dx, dy := mean[stateX]-before.X, mean[stateY]-before.Y
	mean[stateX], mean[stateY] = before.X+along*dx-across*dy, before.Y+across*dx+along*dy
	lever := &f.scratch.sparse
	lever.clear(2)
	lever.add(stateYaw, [maxRows]float64{before.Y - f.value(stateY), f.value(stateX) - before.X})
	f.belief.shear(stateX, lever)
}

func (f *filter) learnWhiteNoise(a *assessment) {
	p := &f.problem
	back := transpose(&a.whiten)
	weighted := apply(&back, apply(&a.whiten, a.innovation)) // S⁻¹·innovation
	for r := range p.h.rows {
		n := &p.white[r]
		f.learn(n, evidence{n.variance * square(weighted[r]), n.variance * dot(back[r], back[r]), 1})
	}
}

// predict describes an observation's innovation in the current update, and fuses nothing.
func (f *filter) predict(o *observation, t *timing) Verdict {
	if f.watchdog.located() {
		o.source.state(o, *t)
		f.assess()
	}
	return Withheld
}

// announce reports the current update, unless its event is being replayed.
func (f *filter) announce(e *event, verdict Verdict) {
	if f.config.Observe != nil && !e.replayed {
		f.update.Verdict = verdict
		f.config.Observe(&f.update)
	}
}
