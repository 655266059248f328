package filter

import (
	"landmark_ekf/localization/association"
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Filter is the whole state of one filter.
type Filter struct {
	Belief belief.Belief
	Motion motion.Model

	landmarkSensors []sensor.LandmarkSensor
	fixSensors      []sensor.FixSensor
	filterState

	cache cache
	work  *workspace
}

// filterState is the part of a Filter that is a plain value.
type filterState struct {
	linearizationPoint geometry.Pose
	// mapVariance is the error, in m² on each axis, that the landmarks in recent use may share. No sighting can reveal it.
	mapVariance float64
	// rivalVariance is the same for having taken landmarks for their close neighbours. Matching allows for it too,
	// or else a wrong choice would confirm itself.
	rivalVariance float64
	learntDelay   float64 // s: the time offset that the last reading's sensor has been found to have
	hiddenLead    float64 // s: see shareDelay
	// headingFromBearings is set while a landmark sensor's mount is what defines the base's heading.
	headingFromBearings bool
	calibrationHeld     bool // see Hold
}

// workspace is what the copies of a filter share: settings, and working memory.
type workspace struct {
	config    *Config
	position  []int // of each configured sensor in landmarkSensors or in fixSensors
	gates     []gate
	unscented *ekf.Unscented // nil for the EKF

	observation sensor.Observation
	claim       sensor.Claim // of the last sighting that was fused
	stale       bool         // likewise
	measurement sensor.Measurement
	innovation  ekf.Innovation
	test        Test
	timing      motion.Timing
	update      Update
	J           ekf.Jacobian
	matcher     association.Matcher
	matches     []association.Match
	near        []int
}

// Options change how a filter is built. The zero value suits a robot.
type Options struct {
	NoiseFloors *noise.Floors // in place of noise.DefaultFloors
	Start       []belief.Learnt
	Recorder    ekf.Recorder // hears each linear operation; the filter then makes no consider update
}

// Sensors are a robot's sensors by their part in the filter. Each list has an entry, or nil, for each configured sensor.
type Sensors struct {
	Motion    []*motion.Input
	Landmarks []*sensor.LandmarkConfig
	Fixes     []sensor.FixModel
}

// NewSensors sorts the configured sensors by what they implement.
func NewSensors(config *Config) Sensors {
	n := len(config.Sensors)
	all := Sensors{make([]*motion.Input, n), make([]*sensor.LandmarkConfig, n), make([]sensor.FixModel, n)}
	for i, s := range config.Sensors {
		if model, ok := s.Model.(motion.Config); ok {
			all.Motion[i] = motion.NewInput(i, model)
		}
		all.Landmarks[i], _ = s.Model.(*sensor.LandmarkConfig)
		all.Fixes[i], _ = s.Model.(sensor.FixModel)
		if imu, ok := s.Model.(*motion.IMUConfig); ok && imu.AbsoluteYaw {
			all.Fixes[i] = sensor.NewCompass(imu)
		}
	}
	return all
}

// Inputs lists the motion sensors.
func (s *Sensors) Inputs() (inputs motion.Inputs) {
	for _, in := range s.Motion {
		if in != nil {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// HasHeading reports whether some sensor gives headings alone.
func (s *Sensors) HasHeading() bool {
	for _, model := range s.Fixes {
		if model != nil && model.Role() == reading.Heading {
			return true
		}
	}
	return false
}

// New returns a filter that has no pose yet. It keeps config, and sees later changes to it.
func New(config *Config, sensors *Sensors, options Options) *Filter {
	n, floors := len(config.Sensors), noise.DefaultFloors()
	if options.NoiseFloors != nil {
		floors = *options.NoiseFloors
	}
	f := &Filter{work: &workspace{config: config, position: make([]int, n), gates: make([]gate, n)}}
	if config.Filter == "ukf" {
		f.work.unscented = ekf.NewUnscented()
	}
	f.Belief = belief.New(belief.Options{
		SelfCalibration: config.SelfCalibration, AdaptiveNoise: config.AdaptiveNoise,
		NoiseFloors: floors, Start: options.Start, Resume: config.Learnt, OptimalGain: options.Recorder != nil,
	})
	f.Belief.Record(options.Recorder)
	f.Motion = motion.New(&f.Belief, sensors.Inputs(), config.Global() || sensors.HasHeading(), f.work.unscented)
	for i := range n {
		if c := sensors.Landmarks[i]; c != nil {
			f.work.position[i], f.landmarkSensors = len(f.landmarkSensors), append(f.landmarkSensors, sensor.NewLandmarkSensor(i, c))
		}
		if model := sensors.Fixes[i]; model != nil {
			f.work.position[i], f.fixSensors = len(f.fixSensors), append(f.fixSensors, sensor.NewFixSensor(i, model))
		}
	}
	return f
}

// CopyFrom makes f equal to other, in f's own memory. The two then go their own ways. The zero Filter can be copied into.
func (f *Filter) CopyFrom(other *Filter) {
	f.Belief.CopyFrom(&other.Belief)
	f.Motion.CopyFrom(&other.Motion)
	f.landmarkSensors, f.fixSensors = append(f.landmarkSensors[:0], other.landmarkSensors...), append(f.fixSensors[:0], other.fixSensors...)
	f.filterState, f.work, f.cache.fresh = other.filterState, other.work, false
}

// Config returns the robot's settings.
func (f *Filter) Config() *Config { return f.work.config }

// Time returns the instant that the filter describes.
func (f *Filter) Time() geometry.Time { return f.Motion.Time() }

// Predict moves the filter on to a later instant, in one step.
func (f *Filter) Predict(to geometry.Time) {
	f.cache.fresh = false
	f.Motion.Predict(&f.Belief, to)
	if elapsed, due := f.Motion.Due(); due {
		f.Belief.Drift(elapsed)
		f.Motion.CrossCheck(&f.Belief)
	}
}

// Hold stops the learning of calibration, or of noise, or lets it go on.
func (f *Filter) Hold(calibration, noise bool) {
	if f.calibrationHeld = calibration; f.Belief.Noise.Held != noise {
		f.Belief.Noise.Held = noise
		f.Motion.RestartNoiseLearning(&f.Belief)
	}
}

// AddPoseNoise adds Q to the covariance of the pose.
func (f *Filter) AddPoseNoise(Q *mat3.Matrix) {
	f.cache.fresh = false
	f.Belief.AddPoseNoise(Q)
}

// TimeOffset returns the state of the time offset of the sensor that made a correction, or 0 if it has none yet.
func (f *Filter) TimeOffset(c *Correction) int {
	if c.IsFix {
		return f.FixSensor(c.Sensor).TimeOffset()
	}
	return f.LandmarkSensor(c.Sensor).TimeOffset()
}

// ForgetLandmarks drops all that the filter knows of particular landmarks, as when the map has changed.
func (f *Filter) ForgetLandmarks() {
	for i := range f.landmarkSensors {
		f.landmarkSensors[i].ForgetLandmarks()
	}
}

// DisplacesLike reports whether two filters let the same landmarks stand away from their places.
func (f *Filter) DisplacesLike(other *Filter) bool {
	for i := range f.landmarkSensors {
		if !f.landmarkSensors[i].DisplacesLike(&other.landmarkSensors[i]) {
			return false
		}
	}
	return true
}

// ResetPose puts the pose states at a pose that owes nothing to the rest of the belief.
func (f *Filter) ResetPose(pose geometry.Pose, covariance *mat3.Matrix) {
	f.cache.fresh = false
	f.Belief.ResetPose(pose, covariance)
	f.Motion.RestartNoiseLearning(&f.Belief)
}

// ResetBase is ResetPose for a pose of the base, which differs from the states by the slip angle.
func (f *Filter) ResetBase(base geometry.Pose, covariance *mat3.Matrix) {
	slip, J := f.Motion.Slip(), &f.work.J
	f.ResetPose(base.Compose(geometry.Pose{Yaw: f.Belief.Value(slip)}), covariance)
	J.Clear(1)
	J.Add(slip, 1, 0, 0)
	f.Belief.Transform(belief.Yaw, J)
}

// LandmarkSensor returns the model of the landmark sensor with this index.
func (f *Filter) LandmarkSensor(index int) *sensor.LandmarkSensor {
	return &f.landmarkSensors[f.work.position[index]]
}

// FixSensor returns the model of the source of fixes with this index.
func (f *Filter) FixSensor(index int) *sensor.FixSensor { return &f.fixSensors[f.work.position[index]] }
