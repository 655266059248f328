package localization

// Prior is what is known of a calibration value before driving. A Sigma of 0 freezes it.
type Prior struct{ Value, Sigma float64 }

// Config describes a robot. Each tagged field is a parameter of ekf_node; a Prior is two, name and name_sigma.
// Fields tagged live may change while running.
type Config struct {
	Map         *Map  // nil: sightings are not used
	InitialPose *Pose // nil: the robot finds itself
	Sensors     []Sensor
	// Observe, if set, hears each verdict once. The update is valid only during the call.
	Observe func(*Update)

	Filter          string  `param:"filter_type" choices:"ekf,ukf" help:"Linearize with analytic Jacobians (ekf) or with sigma points (ukf)."`
	SelfCalibration bool    `param:"self_calibration" help:"Learn each sensor's calibration while driving."`
	AdaptiveNoise   bool    `param:"adaptive_noise" help:"Learn each sensor's noise while driving."`
	InitialSigmaXY  float64 `param:"initial_position_sigma" unit:"m" range:"0.0001,1000" live:"true" help:"Doubt in a given pose's position, where none is stated."`
	InitialSigmaYaw float64 `param:"initial_yaw_sigma" unit:"rad" range:"0.0001,3.2" live:"true" help:"Doubt in a given pose's heading, where none is stated."`
	History         float64 `param:"history" unit:"s" range:"0.1,60" help:"How late a message may be and still be fused at its stamp."`
}

// Sensor is one source of readings.
type Sensor struct {
	Name  string
	Model SensorConfig
}

// SensorConfig is *OdometryConfig, *IMUConfig, *LandmarkConfig, *PoseConfig or *GNSSConfig.
type SensorConfig interface{ sensorConfig() }

// DefaultConfig returns the settings that suit any robot, with no sensors.
func DefaultConfig() Config {
	return Config{Filter: "ekf", SelfCalibration: true, AdaptiveNoise: true, InitialSigmaXY: 0.3, InitialSigmaYaw: 0.15, History: 6}
}

// OdometryConfig describes wheel or visual odometry.
type OdometryConfig struct {
	Holonomic     bool    `param:"holonomic" help:"The base can drive sideways."`
	DistanceNoise float64 `param:"distance_noise" unit:"m/√m" range:"0.00001,10" live:"true" help:"Random error in distance after driving 1 m."`
	SpeedScale    Prior   `param:"speed_scale" range:"0.1,10" help:"True distance over reported distance."`
}

// IMUConfig describes an inertial unit.
type IMUConfig struct {
	AbsoluteYaw bool  `param:"absolute_yaw" help:"Fuse the IMU's orientation as a heading in the map."`
	GyroBias    Prior `param:"gyro_bias" unit:"rad/s" range:"-1,1" help:"Yaw rate that the gyro reports at rest."`
}

// LandmarkConfig describes a sensor of range, bearing or both.
type LandmarkConfig struct {
	Gate       float64 `param:"gate" range:"0.5,1" live:"true" help:"Share of good sightings that the outlier gate lets through."`
	RangeNoise float64 `param:"range_noise" unit:"m" range:"0.00001,100" live:"true" help:"Random error of a range."`
	RangeScale Prior   `param:"range_scale" range:"0.1,10" help:"Reported range over true range."`
}

// PoseConfig describes a source of absolute poses.
type PoseConfig struct {
	Gate float64 `param:"gate" range:"0.5,1" live:"true" help:"Share of good fixes that the outlier gate lets through."`
}

// GNSSConfig describes a satellite receiver.
type GNSSConfig struct {
	Gate float64 `param:"gate" range:"0.5,1" live:"true" help:"Share of good fixes that the outlier gate lets through."`
}

func (*OdometryConfig) sensorConfig() {}
func (*IMUConfig) sensorConfig()      {}
func (*LandmarkConfig) sensorConfig() {}
func (*PoseConfig) sensorConfig()     {}
func (*GNSSConfig) sensorConfig()     {}

// DefaultOdometry returns the settings that suit any odometry.
func DefaultOdometry() *OdometryConfig {
	return &OdometryConfig{DistanceNoise: 0.02, SpeedScale: Prior{1, 0.07}}
}

// DefaultIMU returns the settings that suit any IMU.
func DefaultIMU() *IMUConfig { return &IMUConfig{GyroBias: Prior{0, 0.02}} }

// DefaultLandmarks returns the settings that suit any landmark sensor.
func DefaultLandmarks() *LandmarkConfig {
	return &LandmarkConfig{Gate: 0.9999, RangeNoise: 0.03, RangeScale: Prior{1, 0.05}}
}

// DefaultPose returns the settings that suit any source of poses.
func DefaultPose() *PoseConfig { return &PoseConfig{Gate: 0.9999} }

// DefaultGNSS returns the settings that suit any receiver.
func DefaultGNSS() *GNSSConfig { return &GNSSConfig{Gate: 0.9999} }
