package poses

import (
	"math"

	"landmark_ekf/localization"
)

const (
	// unestimatedVariance stands for height, roll and pitch and for their rates, which pass through or are zero.
	unestimatedVariance = 1e-4
	// leastVariance keeps a covariance positive definite where the estimator's variance is zero, as at the start of odometry.
	leastVariance = 1e-12
	// unknownVariance is that of a position or a velocity about which nothing is known.
	unknownVariance = 1e6
)

// unknownCovariance says that the robot may be anywhere, with a yaw that is uniform on the circle.
var unknownCovariance = localization.Covariance{{unknownVariance}, {1: unknownVariance}, {2: math.Pi * math.Pi / 3}}

// toROS writes a planar covariance into ROS's 6 by 6 matrix.
func toROS(matrix *[36]float64, planar *localization.Covariance) {
	for i, row := range [...]int{0, 1, 5} {
		for j, column := range [...]int{0, 1, 5} {
			matrix[6*row+column] = planar[i][j]
		}
	}
	matrix[14], matrix[21], matrix[28] = unestimatedVariance, unestimatedVariance, unestimatedVariance
}

// FromROS takes x, y and yaw from ROS's 6 by 6 matrix, and rotates them by yaw, in radians.
// What is missing or senseless is left zero, for the estimator's default.
func FromROS(matrix *[36]float64, yaw float64) (c localization.Covariance) {
	variance := func(i int) float64 {
		if v := matrix[7*i]; v > 0 {
			return min(v, unknownCovariance[i%3][i%3])
		}
		return 0
	}
	c[2][2] = variance(5)
	xx, yy, xy := variance(0), variance(1), matrix[1]
	if xx == 0 || yy == 0 {
		return c
	}
	if isCorrelation := xy*xy < xx*yy; !isCorrelation {
		xy = 0
	}
	sin, cos := math.Sincos(yaw)
	c[0][0] = cos*cos*xx - 2*sin*cos*xy + sin*sin*yy
	c[1][1] = sin*sin*xx + 2*sin*cos*xy + cos*cos*yy
	c[0][1] = sin*cos*(xx-yy) + (cos*cos-sin*sin)*xy
	c[1][0] = c[0][1]
	return c
}

// Sanitize makes an estimate's covariance symmetric and positive definite, which rounding may have undone.
// It reports false if a number is not finite.
func Sanitize(e *localization.Estimate) bool {
	v, c := &e.TwistVariance, &e.Covariance
	sum := e.Continuous.X + e.Continuous.Y + e.Continuous.Yaw + e.Twist.Forward + e.Twist.Sideways + e.Twist.Turn + v.Forward + v.Sideways + v.Turn
	if e.State.HasPose() {
		sum += e.Pose.X + e.Pose.Y + e.Pose.Yaw + c[0][0] + c[0][1] + c[0][2] + c[1][1] + c[1][2] + c[2][2]
	}
	if !(math.Abs(sum) <= math.MaxFloat64) {
		return false
	}
	*v = localization.Twist{Forward: max(v.Forward, leastVariance), Sideways: max(v.Sideways, leastVariance), Turn: max(v.Turn, leastVariance)}
	for i := range 3 {
		c[i][i] = max(c[i][i], leastVariance)
	}
	for inflation := 1e-8; e.State.HasPose() && !isPositiveDefinite(c); inflation *= 10 {
		if inflation > 1 {
			c[0][1], c[0][2], c[1][2] = 0, 0, 0
			break
		}
		for i := range 3 {
			c[i][i] *= 1 + inflation
		}
	}
	c[1][0], c[2][0], c[2][1] = c[0][1], c[0][2], c[1][2]
	return true
}

// isPositiveDefinite tests the pivots of an LDLᵀ factorization, with a margin so that a consumer's own succeeds too.
func isPositiveDefinite(c *localization.Covariance) bool {
	const margin = 1e-9
	yy := c[1][1] - c[0][1]*c[0][1]/c[0][0]
	ya := c[1][2] - c[0][1]*c[0][2]/c[0][0]
	return yy > margin*c[1][1] && c[2][2]-c[0][2]*c[0][2]/c[0][0]-ya*ya/yy > margin*c[2][2]
}
