package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/msgs"
)

// imu reads sensor_msgs/Imu, by the conventions of REP 145.
type imu struct {
	*Adapter
	orientation                                      msgs.Quaternion
	rate, force                                      msgs.Vector3
	orientationVariance, rateVariance, forceVariance [3]float64

	gravity               gravityCheck
	givesTilt, givesRates bool // it has shown a roll or a pitch, and rates about those axes
	reading               localization.IMU
}

var (
	imuTypes      = []string{"sensor_msgs/Imu"}
	imuParts      = []Part{Turn, Yaw, Acceleration, Tilt}
	imuParameters = []string{"angle_unit", "clockwise", "yaw_offset"}
)

func newIMU(a *Adapter, _ string) converter { return &imu{Adapter: a} }

func (m *imu) bind(b *msgs.Binder) {
	m.header.Bind(b.At("header"))
	m.orientation.Bind(b.At("orientation"))
	m.rate.Bind(b.At("angular_velocity"))
	m.force.Bind(b.At("linear_acceleration"))
	bindDiagonal(b, "orientation_covariance", 3, 0, m.orientationVariance[:])
	bindDiagonal(b, "angular_velocity_covariance", 3, 0, m.rateVariance[:])
	bindDiagonal(b, "linear_acceleration_covariance", 3, 0, m.forceVariance[:])
}

func (m *imu) convert(emit Emit) error {
	// A part that is marked absent may hold anything, NaN included.
	hasOrientation, hasRate, hasForce := !(m.orientationVariance[0] < 0), !(m.rateVariance[0] < 0), !(m.forceVariance[0] < 0)
	if q := m.orientation; hasOrientation && (!finite(q.X, q.Y, q.Z, q.W) || anyNaN(m.orientationVariance[:]...)) ||
		hasRate && (!finiteVector(m.rate) || anyNaN(m.rateVariance[:]...)) ||
		hasForce && (!finiteVector(m.force) || anyNaN(m.forceVariance[:]...)) {
		return ErrNotFinite
	}
	mount, err := m.bodyMount(m.frameOr(m.header.Frame), m.Stamp(), nil)
	if err != nil {
		return err
	}
	imuFromBase := mount.Rotation.Inverse()
	up := imuFromBase.Apply(zAxis)
	if hasForce = hasForce && m.force != (msgs.Vector3{}); hasForce {
		if m.gravity.add(m.Stamp(), tf.Vector(m.force)); m.gravity.contradicts(up) {
			m.reportGravity(up)
			return ErrGravity
		}
	}

	m.reading = localization.IMU{}
	if hasRate {
		m.setYawRate(up)
	}
	if m.reading.HasYawRate && m.config.Uses(Turn) {
		m.env.trajectory.addTwist(m.Adapter, byGyro, localization.Twist{Turn: m.reading.YawRate})
	}
	baseUp := up
	if hasOrientation {
		up = m.setYaw(imuFromBase, up)
	}
	tilt := m.tilt(mount, baseUp, up, hasRate, hasForce)
	if up == baseUp && tilt != tf.NoRotation {
		up = imuFromBase.Apply(tilt.Inverse().Apply(zAxis))
	}
	if hasForce {
		m.setAcceleration(imuFromBase.Apply(xAxis), up, mount.Translation.X)
	}
	m.reading.YawRate = levelTurn(m.reading.YawRate, tilt)
	if m.keepWanted(); !m.reading.HasYawRate && !m.reading.HasYaw && !m.reading.HasAcceleration && !m.config.names(Tilt) {
		return ErrAbsent
	}
	emit(m.Stamp(), &m.reading)
	return nil
}

func (m *imu) keepWanted() {
	r := &m.reading
	if !m.config.Uses(Turn) {
		r.HasYawRate, r.YawRate, r.YawRateVariance = false, 0, 0
	}
	if !m.config.Uses(Yaw) {
		r.HasYaw, r.Yaw, r.YawVariance = false, 0, 0
	}
	if !m.config.Uses(Acceleration) {
		r.HasAcceleration, r.Acceleration = false, 0
	}
}

// tilt returns the base's tilt. It takes the base's z axis and the vertical by the orientation, in the IMU's frame.
func (m *imu) tilt(mount *placed, baseUp, up tf.Vector, hasRate, hasForce bool) tf.Rotation {
	var in inertial
	// Some drivers fill in the yaw alone.
	m.givesTilt = m.givesTilt || up != baseUp && tilts(tf.Rotation(m.orientation))
	gravity, known := m.gravity.included(baseUp)
	switch in.oriented = m.givesTilt && up != baseUp && usable(m.orientationVariance[0], hugeVariance); {
	case !m.config.Uses(Tilt), mount.origin == byAssumption && mount.isGuess(m.Frame()): // it may face any way
		return tf.NoRotation
	case in.oriented:
	case hasForce && known && gravity > 0 && m.env.trajectory.hasOdometry(m.Stamp()):
		up = tf.Vector(m.force).Scale(1 / max(gravity, tf.Vector(m.force).Norm()/2)) // a shock counts for 2 g at most
	default:
		return m.env.ground.imuTilt(m.Stamp())
	}
	up = mount.Rotation.Apply(up)
	if in.up = complex(up.X, up.Y); hasRate && tf.Vector(m.rate).Norm()*m.config.radians() < maxRate {
		in.rate = mount.Rotation.Apply(tf.Vector(m.rate).Scale(m.config.radians()))
		m.givesRates = m.givesRates || math.Abs(in.rate.X)+math.Abs(in.rate.Y) > 1e-6
		in.rate.Z, in.hasRates = m.reading.YawRate, m.givesRates && usable(max(m.rateVariance[0], m.rateVariance[1]), hugeVariance)
	}
	if !in.oriented { // the IMU circles the base
		in.up += scaled(complex(mount.Translation.X, mount.Translation.Y), in.rate.Z*in.rate.Z/standardGravity)
	}
	tilt := m.env.ground.noteIMU(m.Adapter, &in, &m.env.trajectory)
	m.seen.noteTilt(tilt, &m.env.ground.inclinometer, m.Adapter)
	return tilt
}

// maxRate is beyond any gyro, in rad/s.
const maxRate = 100

// setYawRate takes the base's z axis in the IMU's frame.
func (m *imu) setYawRate(up tf.Vector) {
	if variance := along(up, m.rateVariance, hugeVariance); variance != unusedVariance {
		unit := m.config.radians() * m.config.leftward()
		m.reading.HasYawRate, m.reading.YawRate, m.reading.YawRateVariance = true, unit*up.Dot(tf.Vector(m.rate)), unit*unit*variance
	}
}

// setYaw returns the world's vertical in the IMU's frame: by the orientation if there is one to believe, else baseUp.
func (m *imu) setYaw(imuFromBase tf.Rotation, baseUp tf.Vector) tf.Vector {
	worldFromIMU, ok := tf.Rotation(m.orientation).Normalized()
	if unfilled := worldFromIMU == tf.NoRotation && m.orientationVariance == [3]float64{}; !ok || unfilled {
		return baseUp
	}
	up := worldFromIMU.Inverse().Apply(zAxis)
	if up.Dot(baseUp) < cosMaxLean {
		if m.once("orientation") {
			m.sayf("its orientation has the base leaning by %.0f°, so it is not used: ROS expects it against east, north and up", angleBetween(up, baseUp)/degree)
		}
		return baseUp
	}
	if variance := m.orientationVariance[2]; usable(variance, hugeVariance) { // REP 103: about the fixed axes
		yaw := worldFromIMU.Compose(imuFromBase).Yaw()
		if m.config.YawOffset != 0 {
			yaw = kalman.WrapAngle(yaw + m.config.YawOffset)
		}
		m.reading.HasYaw, m.reading.Yaw, m.reading.YawVariance = true, yaw, variance
	}
	return up
}

// setAcceleration takes the base's x axis and the vertical in the IMU's frame, and how far ahead of the base the IMU is.
func (m *imu) setAcceleration(forward, up tf.Vector, ahead float64) {
	gravity, known := m.gravity.included(up)
	if !known || along(forward, m.forceVariance, hugeVariance) == unusedVariance {
		return
	}
	centripetal := -m.reading.YawRate * m.reading.YawRate * ahead
	m.reading.HasAcceleration = true
	m.reading.Acceleration = forward.Dot(tf.Vector(m.force).Sub(up.Scale(gravity))) - centripetal
}

func (m *imu) reportGravity(up tf.Vector) {
	if !m.gravity.settled() || !m.once("gravity") {
		return
	}
	g := m.gravity.mean
	roll, pitch := math.Atan2(g.Y, g.Z), math.Atan2(-g.X, math.Hypot(g.Y, g.Z))
	m.sayf("gravity is %.0f° from where its mount puts it, so it is not fused: on level ground its mount would have roll %.2f and pitch %.2f",
		angleBetween(g, up)/degree, roll, pitch)
}

func angleBetween(a, b tf.Vector) float64 { return math.Atan2(a.Cross(b).Norm(), a.Dot(b)) }
