package localization

// sensor takes one source's readings.
type sensor interface {
	accept(stamp Time, reading Reading)
	retune(config SensorConfig)
}

// assign copies a sensor's new settings over its own, if they are of its kind.
func assign[T OdometryConfig | IMUConfig | LandmarkConfig | PoseConfig | GNSSConfig](own *T, config SensorConfig) {
	if fresh, ok := any(config).(*T); ok {
		*own = *fresh
	}
}

// filter is the estimator's machinery. Its rewindable parts are its state; the rest is inputs, settings and scratch.
type filter struct {
	config  Config
	global  bool // poses are in the map frame
	sensors []sensor

	belief belief
	layout layout
	levels rewindableList[level]
	core   rewindable[core]
	// The state's pose is the one that the odometry describes: its x axis is the direction of travel, and its clock may
	// lead. These two states take it to the base. Keeping them out of the motion keeps the filter from learning,
	// through its own linearization, the part of them that no drive reveals.
	slip, lead int

	// The motion sensors that have spoken.
	sources       []motionSource
	wheels        *odometry
	accelerometer *imu
	hasCompass    bool
	blended       blendRecord
	coast         coast
	witnesses     witnesses

	history
	checkpoints checkpoints
	watchdog    watchdog
	suspects    suspects
	survey      *survey // nil unless the map is being built
	// inherited is what an earlier run over the same recording learnt. This one starts from there.
	inherited []Learnt
	unscented *unscented // nil for the EKF

	recent  recent
	problem problem
	update  Update
	scratch struct {
		step, peek, other increment
		held              []int
		moved             motion
		sparse            sparse
		inputs            [1 + channels]float64 // of the unicycle
		jacobian          [1 + channels][maxRows]float64
	}
}

// core is where the filter stands in time.
type core struct {
	time          Time
	reckoning     reckoning
	lastAgreement Time
	// surveyVariance is that of the landmarks in recent use, in m². Whatever they share, no sighting can reveal.
	surveyVariance float64
	suspicions     int  // how many of suspects.tainting the belief has been cleared of
	forgotBentAt   Time // see forgetIfBent
	pivot          Pose // where readings are linearized
	// headingFromBearings is set while a landmark sensor's mount is what defines the base's heading.
	headingFromBearings bool
}

func newFilter(config Config) *filter {
	f := &filter{config: config, global: config.Map != nil}
	f.coast.filter, f.witnesses.filter, f.watchdog.filter = f, f, f
	f.checkpoints.parts = []rewinder{
		&f.belief.mean, &f.belief.packed, &f.levels, &f.core, &f.coast.memory, &f.witnesses.memory, &f.watchdog.memory, &f.watchdog.clues,
	}
	for range poseStates {
		f.addState(0, 0)
	}
	for i, s := range config.Sensors {
		f.sensors = append(f.sensors, s.Model.newSensor(f, i))
	}
	if f.slip == 0 {
		f.slip, f.lead = f.addState(0, 0), f.addState(0, 0)
	}
	if (f.global || f.hasCompass) && config.AdaptiveNoise {
		f.witnesses.first = f.belief.size()
		for range channels {
			f.addState(0, 0)
		}
	}
	if config.Map != nil {
		f.suspects.records = make([]record, len(config.Map.landmarks))
	}
	if f.global {
		f.watchdog.clues.now = make([]clue, 0, maxClues)
	}
	if config.Filter == "ukf" {
		f.unscented = newUnscented()
	}
	if config.InitialPose != nil {
		f.setPose(*config.InitialPose, Covariance{})
	}
	return f
}

// report gives a verdict that has no innovation.
func (f *filter) report(sensor int, stamp Time, verdict Verdict) {
	if f.config.Observe != nil {
		f.update = Update{Sensor: sensor, Stamp: stamp, Verdict: verdict, Landmark: -1}
		f.config.Observe(&f.update)
	}
}
