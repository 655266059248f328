package msgs

// The standard messages that several packages read or write. Each Bind ties a whole value to the fields of its type,
// and is fit to pass to Compile. Covariances are row-major.

// Header is std_msgs/Header.
type Header struct {
	Stamp int64 // ns
	Frame string
}

// Bind ties the value to its fields.
func (m *Header) Bind(b *Binder) {
	b.Time("stamp", &m.Stamp)
	b.String("frame_id", &m.Frame)
}

// Vector3 is geometry_msgs/Vector3 or Point.
type Vector3 struct{ X, Y, Z float64 }

// Bind ties the value to its fields.
func (m *Vector3) Bind(b *Binder) {
	b.Float("x", &m.X)
	b.Float("y", &m.Y)
	b.Float("z", &m.Z)
}

// Quaternion is geometry_msgs/Quaternion.
type Quaternion struct{ X, Y, Z, W float64 }

// Bind ties the value to its fields.
func (m *Quaternion) Bind(b *Binder) {
	b.Float("x", &m.X)
	b.Float("y", &m.Y)
	b.Float("z", &m.Z)
	b.Float("w", &m.W)
}

// Pose is geometry_msgs/Pose.
type Pose struct {
	Position    Vector3
	Orientation Quaternion
}

// Bind ties the value to its fields.
func (m *Pose) Bind(b *Binder) {
	m.Position.Bind(b.At("position"))
	m.Orientation.Bind(b.At("orientation"))
}

// Twist is geometry_msgs/Twist.
type Twist struct{ Linear, Angular Vector3 }

// Bind ties the value to its fields.
func (m *Twist) Bind(b *Binder) {
	m.Linear.Bind(b.At("linear"))
	m.Angular.Bind(b.At("angular"))
}

// PoseStamped is geometry_msgs/PoseStamped.
type PoseStamped struct {
	Header Header
	Pose   Pose
}

// Bind ties the value to its fields.
func (m *PoseStamped) Bind(b *Binder) {
	m.Header.Bind(b.At("header"))
	m.Pose.Bind(b.At("pose"))
}

// PoseWithCovarianceStamped is geometry_msgs/PoseWithCovarianceStamped. It also reads the pose of a nav_msgs/Odometry.
type PoseWithCovarianceStamped struct {
	Header     Header
	Pose       Pose
	Covariance [36]float64 // x, y, z, roll, pitch, yaw
}

// Bind ties the value to its fields.
func (m *PoseWithCovarianceStamped) Bind(b *Binder) {
	m.Header.Bind(b.At("header"))
	m.Pose.Bind(b.At("pose.pose"))
	b.Floats("pose.covariance", m.Covariance[:])
}

// Odometry is nav_msgs/Odometry.
type Odometry struct {
	Header          Header
	Child           string
	Pose            Pose
	PoseCovariance  [36]float64
	Twist           Twist
	TwistCovariance [36]float64
}

// Bind ties the value to its fields.
func (m *Odometry) Bind(b *Binder) {
	m.Header.Bind(b.At("header"))
	b.String("child_frame_id", &m.Child)
	m.Pose.Bind(b.At("pose.pose"))
	b.Floats("pose.covariance", m.PoseCovariance[:])
	m.Twist.Bind(b.At("twist.twist"))
	b.Floats("twist.covariance", m.TwistCovariance[:])
}

// Imu is sensor_msgs/Imu.
type Imu struct {
	Header                       Header
	Orientation                  Quaternion
	OrientationCovariance        [9]float64
	AngularVelocity              Vector3
	AngularVelocityCovariance    [9]float64
	LinearAcceleration           Vector3
	LinearAccelerationCovariance [9]float64
}

// Bind ties the value to its fields.
func (m *Imu) Bind(b *Binder) {
	m.Header.Bind(b.At("header"))
	m.Orientation.Bind(b.At("orientation"))
	b.Floats("orientation_covariance", m.OrientationCovariance[:])
	m.AngularVelocity.Bind(b.At("angular_velocity"))
	b.Floats("angular_velocity_covariance", m.AngularVelocityCovariance[:])
	m.LinearAcceleration.Bind(b.At("linear_acceleration"))
	b.Floats("linear_acceleration_covariance", m.LinearAccelerationCovariance[:])
}

// NavSatFix is sensor_msgs/NavSatFix.
type NavSatFix struct {
	Header              Header
	Status              int64      // below 0: no fix
	Latitude, Longitude float64    // degrees
	Altitude            float64    // m above the WGS 84 ellipsoid; NaN if unknown
	Covariance          [9]float64 // east, north, up
	CovarianceType      int64      // 0: unknown
}

// Bind ties the value to its fields.
func (m *NavSatFix) Bind(b *Binder) {
	m.Header.Bind(b.At("header"))
	b.Int("status.status", &m.Status)
	b.Float("latitude", &m.Latitude)
	b.Float("longitude", &m.Longitude)
	b.Float("altitude", &m.Altitude)
	b.Floats("position_covariance", m.Covariance[:])
	b.Int("position_covariance_type", &m.CovarianceType)
}

// TransformStamped is geometry_msgs/TransformStamped: the pose of Child in Header.Frame.
type TransformStamped struct {
	Header      Header
	Child       string
	Translation Vector3
	Rotation    Quaternion
}

// Bind ties the value to its fields.
func (m *TransformStamped) Bind(b *Binder) {
	m.Header.Bind(b.At("header"))
	b.String("child_frame_id", &m.Child)
	m.Translation.Bind(b.At("transform.translation"))
	m.Rotation.Bind(b.At("transform.rotation"))
}

// TFMessage is tf2_msgs/TFMessage.
type TFMessage struct{ Transforms []TransformStamped }

// Bind ties the value to its fields.
func (m *TFMessage) Bind(b *Binder) {
	List(b, "transforms", &m.Transforms, func(b *Binder, t *TransformStamped) { t.Bind(b) })
}

// Clock is rosgraph_msgs/Clock.
type Clock struct {
	Now int64 // ns
}

// Bind ties the value to its fields.
func (m *Clock) Bind(b *Binder) { b.Time("clock", &m.Now) }

// LaserScan is sensor_msgs/LaserScan.
type LaserScan struct {
	Header                             Header
	AngleMin, AngleMax, AngleIncrement float64 // rad
	TimeIncrement, ScanTime            float64 // s
	RangeMin, RangeMax                 float64 // m
	Ranges, Intensities                []float64
}

// Bind ties the value to its fields.
func (m *LaserScan) Bind(b *Binder) {
	m.Header.Bind(b.At("header"))
	b.Float("angle_min", &m.AngleMin)
	b.Float("angle_max", &m.AngleMax)
	b.Float("angle_increment", &m.AngleIncrement)
	b.Float("time_increment", &m.TimeIncrement)
	b.Float("scan_time", &m.ScanTime)
	b.Float("range_min", &m.RangeMin)
	b.Float("range_max", &m.RangeMax)
	b.FloatList("ranges", &m.Ranges)
	b.FloatList("intensities", &m.Intensities)
}
