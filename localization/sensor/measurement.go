package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
)

// Observation is one sighting or one fix.
type Observation struct {
	Sensor   int
	Landmark int     // index into the map; -1 for a fix, or where it is not known
	Age      float64 // s from its stamp to the filter's time

	Sighting Sighting
	Mount    Mount
	Range    RangeKind

	Fix Fix
}

// IsFix tells a fix from a sighting.
func (o *Observation) IsFix() bool { return o.Fix.HasPosition || o.Fix.HasYaw }

// model predicts a reading, less what was read, from the pose of the base when it was taken and the state x.
// It writes its derivatives by that pose to byPose, and appends those by its own states to H.
type model interface {
	predict(base geometry.Pose, x []float64, byPose *[belief.PoseStates]mat3.Vector, H *ekf.Jacobian) mat3.Vector
}

// Measurement is an observation with its model and its noise, ready to be linearized. One value is used again and again.
type Measurement struct {
	H ekf.Jacobian
	// White is the white noise of each row, Bias the size of a sighting's bias, and Unmodelled the variance of biases that have no state.
	White, Bias [3]noise.Sum
	Unmodelled  mat3.Vector
	// Repeats marks a row that shows nothing of the noise: a scanner at rest gives the same beam again and again.
	Repeats [3]bool
	// ErrsLong marks a range alone. A radio's signal may take a detour, but never a short cut.
	ErrsLong bool
	Timing   motion.Timing
	// Offset is how far the pose states are from the point at which Evaluate linearizes.
	Offset mat3.Vector

	model        model
	rangeBearing rangeBearing
	tagYaw       tagYaw
	fix          fixModel
}

func (m *Measurement) begin(by model, rows int, t *motion.Timing) {
	m.model, m.Timing, m.Unmodelled, m.Repeats, m.ErrsLong = by, *t, mat3.Vector{}, [3]bool{}, false
	m.H.Clear(rows)
}

// Evaluate implements ekf.Function. Its value is the prediction less the reading.
func (m *Measurement) Evaluate(x []float64, H *ekf.Jacobian) mat3.Vector {
	return m.at(geometry.Pose{X: x[belief.X] - m.Offset[0], Y: x[belief.Y] - m.Offset[1], Yaw: x[belief.Yaw] - m.Offset[2]}, x, H)
}

// at carries a pose to the instant of the reading, and evaluates the model there. H's first columns are those of the pose.
func (m *Measurement) at(pose geometry.Pose, x []float64, H *ekf.Jacobian) mat3.Vector {
	t := &m.Timing
	earlier, v := x[t.Lead]+x[t.Offset]-t.Delay, &t.Velocity
	sin, cos := math.Sincos(pose.Yaw)
	forward, sideways := t.Shift.X-earlier*v[motion.Forward], t.Shift.Y-earlier*v[motion.Sideways]
	dx, dy := cos*forward-sin*sideways, sin*forward+cos*sideways
	base := geometry.Pose{X: pose.X + dx, Y: pose.Y + dy, Yaw: pose.Yaw + t.Shift.Yaw - earlier*v[motion.Turn] - x[t.Slip]}

	H.Columns = copy(H.State[:], []int{belief.X, belief.Y, belief.Yaw, t.Slip, t.Lead, t.Offset})
	byPose, bySlip, byLead, byOffset := (*[belief.PoseStates]mat3.Vector)(H.Column[:]), &H.Column[3], &H.Column[4], &H.Column[5]
	value := m.model.predict(base, x, byPose, H)

	vx, vy := cos*v[motion.Forward]-sin*v[motion.Sideways], sin*v[motion.Forward]+cos*v[motion.Sideways]
	for r := range value {
		byX, byY, byYaw := byPose[belief.X][r], byPose[belief.Y][r], byPose[belief.Yaw][r]
		byDelay := -(byX*vx + byY*vy + byYaw*v[motion.Turn])
		bySlip[r], byLead[r], byOffset[r] = -byYaw, byDelay, byDelay
		byPose[belief.Yaw][r] = byYaw - byX*dy + byY*dx
	}
	return value
}

// Residual is a measurement linearized over the pose alone, for matching and searching.
type Residual struct {
	Rows   int
	Y      mat3.Vector // measured less predicted
	H      mat3.Matrix // by x, y and yaw
	Own    mat3.Vector // variance of the errors that this reading shares with no other
	Shared mat3.Vector // variance from calibration
}

// Residual linearizes the measurement with the pose states at a given pose.
func (m *Measurement) Residual(b *belief.Belief, pose geometry.Pose) (r Residual) {
	value := m.at(pose, b.Mean(), &m.H)
	r.Rows = m.H.Rows
	for row := range r.Rows {
		r.Y[row], r.Own[row] = -value[row], m.White[row].Variance+m.Unmodelled[row]
		for c := range belief.PoseStates {
			r.H[row][c] = m.H.Column[c][row]
		}
	}
	// Calibration states are strongly correlated with one another, so their joint covariance counts.
	r.Shared = b.Variances(&m.H, belief.PoseStates)
	return r
}
