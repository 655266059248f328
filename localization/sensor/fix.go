package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/reading"
)

// FixModel is the settings of a sensor that measures the robot's position in the map, its heading, or both.
type FixModel interface {
	reading.Model
	// Errors describes the sensor's errors. YawNoise is that of a heading whose reading states none, in rad.
	Errors() (errors *FixConfig, yawNoise float64)
	// Fix converts a reading, if it is of the sensor's kind.
	Fix(r reading.Reading) (Fix, bool)
}

// FixConfig describes the errors of a source of fixes.
type FixConfig struct {
	Gate            float64      `param:"gate" range:"0.5,1" live:"true" help:"Share of good fixes that the outlier gate lets through."`
	PositionNoise   float64      `param:"position_noise" unit:"m" range:"0.000001,1000" live:"true" help:"Error of a position, on each axis, whose message states none."`
	NoiseScale      float64      `param:"noise_scale" range:"0.001,1000" live:"true" help:"Random part of a fix's error, over the stated error."`
	WanderScale     float64      `param:"wander_scale" range:"0.001,1000" live:"true" help:"Lasting part of a fix's error, over the stated error."`
	CorrelationTime float64      `param:"correlation_time" unit:"s" range:"0.01,10000" live:"true" help:"How long the lasting part lasts."`
	MountErrorX     belief.Prior `param:"mount_error_x" unit:"m" range:"-10,10" help:"Where no mount is stated for a source of positions: how far ahead of the base's origin it is."`
	MountErrorY     belief.Prior `param:"mount_error_y" unit:"m" range:"-10,10" help:"Likewise, how far left."`
	TimeOffset      belief.Prior `param:"time_offset" unit:"s" range:"-2,2" help:"A message's stamp less the instant that it shows."`
}

// Fix is an absolute position, heading or both. A variance of zero is unknown.
type Fix struct {
	HasPosition, HasYaw bool
	ArmUnstated         bool          // nothing gave Arm
	Pose                geometry.Pose // of the point at Arm, in the map
	Arm                 geometry.Pose // in the base frame
	Covariance          mat3.Matrix
}

// Rows returns the range of x, y and yaw that the fix has.
func (f *Fix) Rows() (first, end int) {
	first, end = belief.X, belief.PoseStates
	if !f.HasPosition {
		first = belief.Yaw
	}
	if !f.HasYaw {
		end = belief.Yaw
	}
	return first, end
}

// Valid reports whether the fix has only numbers that a sensor can report.
func (f *Fix) Valid() bool {
	c := &f.Covariance
	return reading.ValidPose(f.Pose) && num.Within(reading.MaxRange, f.Arm.X, f.Arm.Y) &&
		reading.ValidVariances(c[0][0], c[1][1], c[2][2]) && num.Within(reading.MaxVariance, c[1][0], c[2][0], c[2][1])
}

// fixModel is the model of a fix: the pose of the point at the arm, plus L·bias.
type fixModel struct {
	fix   Fix
	bias  [belief.PoseStates]int // Gauss-Markov states of unit variance, for x, y and yaw
	mount int                    // of the error of the arm in x, with y next; 0 for none
	L     mat3.Matrix            // a root of the bias's covariance, over the fix's rows
}

func (m *fixModel) predict(base geometry.Pose, x []float64, byPose *[belief.PoseStates]mat3.Vector, H *ekf.Jacobian) (value mat3.Vector) {
	sin, cos := math.Sincos(base.Yaw)
	arm := m.fix.Arm
	if m.mount != 0 && m.fix.ArmUnstated {
		arm.X, arm.Y = arm.X+x[m.mount], arm.Y+x[m.mount+1]
		H.Add(m.mount, cos, sin, 0)
		H.Add(m.mount+1, -sin, cos, 0)
	}
	armX, armY := cos*arm.X-sin*arm.Y, sin*arm.X+cos*arm.Y
	miss := geometry.Difference(geometry.Pose{X: base.X + armX, Y: base.Y + armY, Yaw: base.Yaw}, m.fix.Pose)
	columns := mat3.Matrix{{1, 0, 0}, {0, 1, 0}, {-armY, armX, 1}}
	first, end := m.fix.Rows()
	copy(value[:], miss[first:end])
	for c := range byPose {
		byPose[c] = mat3.Vector{}
		copy(byPose[c][:], columns[c][first:end])
	}
	for c, state := range m.bias[first:end] {
		H.Add(state, m.L[0][c], m.L[1][c], m.L[2][c])
		for r := range value {
			value[r] += m.L[r][c] * x[state]
		}
	}
	return value
}
