package filter

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/reading"
)

const (
	// huberThreshold is the NIS, for each row, beyond which a reading pulls less than in proportion.
	huberThreshold = 1.5
	// longRangeThreshold is that for a measurement which errs long, when it reads long.
	longRangeThreshold = 0.5
	// huberPower is how fast its weight falls there. At 0.5 its pull would stop growing.
	huberPower = 0.4
	// blunder is the NIS, for each row, beyond which a reading says nothing of the noise.
	blunder = 40.0
	// The linearization point follows the estimate beyond these distances, in m and rad: between readings, and within one.
	relinearizeBetween, relinearizeWithin = 0.015, 0.08
)

// innovate holds the current measurement against the belief, and describes the innovation in the current report.
func (f *Filter) innovate() {
	m, in, u := &f.work.measurement, &f.work.innovation, &f.work.update
	predicted, R := f.linearize()
	for r := range m.H.Rows {
		R[r][r] += m.White[r].Variance + m.Unmodelled[r]
	}
	in.Y = predicted.Times(-1) // a model predicts the reading less what was read
	f.Belief.Innovate(&m.H, &R, in)

	for r := range m.H.Rows {
		u.Innovation[r], u.Sigma[r] = in.Y[r], math.Sqrt(in.S[r][r])
	}
	if !math.IsInf(in.NIS, 1) {
		u.Rows, u.NIS = m.H.Rows, in.NIS
	}
}

// update fuses the current measurement, if its verdict is Used. One that is stale corrects no calibration.
// ByMotion are the states that only the robot's motion reveals, so that a mere guess of it must not teach them.
func (f *Filter) update(verdict reading.Verdict, stale bool, byMotion []int) {
	b, H, in := &f.Belief, &f.work.measurement.H, &f.work.innovation
	if (verdict == reading.Used || verdict == reading.Outlier) && in.NIS < blunder*float64(H.Rows) {
		f.learnWhiteNoise()
	}
	if verdict != reading.Used {
		return
	}
	threshold := huberThreshold * float64(H.Rows)
	if f.work.measurement.ErrsLong && in.Y[0] > 0 {
		threshold = longRangeThreshold
	}
	if excess := in.NIS / threshold; excess > 1 {
		in.Weigh(math.Pow(excess, -huberPower))
	}
	var consider []int
	switch {
	case !b.MayConsider():
	case stale || f.calibrationHeld || !b.Calibrates():
		consider = b.CalibrationStates()
	case !f.Motion.Measured():
		consider = byMotion
	}
	b.Update(H, in, consider)
	b.WrapYaw()
}

// linearize evaluates the current measurement about a pose that stays put through one reading, and for as long as the robot
// does. Jacobians that followed every small correction would seem to reveal calibration that the readings do not.
// The UKF adds the covariance that its H leaves unexplained.
func (f *Filter) linearize() (predicted mat3.Vector, unexplained mat3.Matrix) {
	m := &f.work.measurement
	m.Offset = f.offsetFromLinearizationPoint(relinearizeWithin)
	if predicted = m.Evaluate(f.Belief.Mean(), &m.H); f.work.unscented != nil {
		predicted, unexplained = f.work.unscented.Fit(m, &f.Belief, &m.H)
	}
	for r := range predicted {
		predicted[r] += m.H.Column[belief.X][r]*m.Offset[belief.X] + m.H.Column[belief.Y][r]*m.Offset[belief.Y] + m.H.Column[belief.Yaw][r]*m.Offset[belief.Yaw]
	}
	return predicted, unexplained
}

// offsetFromLinearizationPoint first moves that point to the estimate, if the two are farther apart than reach.
func (f *Filter) offsetFromLinearizationPoint(reach float64) mat3.Vector {
	base := f.Motion.Base(&f.Belief)
	offset := geometry.Difference(base, f.linearizationPoint)
	if mat3.Dot(offset, offset) > reach*reach {
		f.linearizationPoint, offset = base, mat3.Vector{}
	}
	return offset
}

// timing starts a reading by a sensor whose time offset is the given state.
func (f *Filter) timing(offset int) *motion.Timing {
	f.cache.fresh = false
	f.offsetFromLinearizationPoint(relinearizeBetween)
	if offset != 0 && !f.Motion.Unaided() {
		f.learntDelay = f.Belief.Value(offset) - f.Belief.Prior(offset).Value
		f.shareDelay()
	}
	f.work.timing = f.Motion.Timing(&f.Belief, offset)
	return &f.work.timing
}

// learnWhiteNoise takes evidence from the innovation. A row's noise R has the posterior mean R·S⁻¹·y.
func (f *Filter) learnWhiteNoise() {
	m, in := &f.work.measurement, &f.work.innovation
	Wt := in.W.Transpose()
	weighted := Wt.Apply(in.W.Apply(in.Y)) // S⁻¹·y
	for r := range m.H.Rows {
		if m.Repeats[r] {
			continue
		}
		n := &m.White[r]
		f.Belief.Noise.Learn(n, noise.Evidence{Squared: n.Variance * weighted[r] * weighted[r], Explained: n.Variance * mat3.Dot(Wt[r], Wt[r]), Weight: 1})
	}
}

// gate holds the largest NIS that a sensor's gate lets through, by the number of rows.
type gate struct {
	probability float64
	limits      [4]float64
}

func (g *gate) limit(probability float64, rows int) float64 {
	if g.probability != probability {
		g.probability = probability
		for n := range g.limits {
			g.limits[n] = kalman.ChiSquareGate(probability, n)
		}
	}
	return g.limits[rows]
}
