package localization

// Estimator fuses measurements into a pose. It reads no clock, and is not safe for concurrent use.
type Estimator struct {
	config Config
	filter *filter
}

// New returns an estimator for the robot that config describes.
func New(config Config) (*Estimator, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	return &Estimator{config, newFilter(config)}, nil
}

// Add fuses a measurement at its stamp. Only odometry and IMU readings move the estimator's clock: others that are
// ahead of it wait until it reaches them, so Config.Observe may hear their verdicts during a later call.
func (e *Estimator) Add(m Measurement) {
	e.filter.add(m)
	e.filter.advance(e.filter.horizon())
}

// maxStamp keeps sums and differences of stamps inside an int64: it is the year 2116.
const maxStamp = 1 << 62

func (f *filter) add(m Measurement) {
	if m.Sensor < 0 || m.Sensor >= len(f.sensors) || m.Stamp <= -maxStamp/2 || m.Stamp >= maxStamp {
		f.report(m.Sensor, m.Stamp, Invalid)
		return
	}
	f.withholding = m.Withheld
	f.sensors[m.Sensor].accept(m.Stamp, m.Reading)
}

// Coast moves the clock on to now while the motion sensors are silent, so that waiting readings are fused
// and the covariance grows.
func (e *Estimator) Coast(now Time) {
	if now > -maxStamp/2 && now < maxStamp {
		e.filter.moveClock(now)
		e.filter.advance(e.filter.horizon())
	}
}

// Estimate returns the belief at the estimator's clock: the newest stamp of a motion reading or of Coast.
func (e *Estimator) Estimate() Estimate { return e.filter.estimate(e.filter.clock) }

// Global reports whether poses are in the map frame, because a map or a source of fixes is configured.
func (e *Estimator) Global() bool { return e.filter.global }

// Awaiting says in plain words why there is no pose. It is empty when there is one.
func (e *Estimator) Awaiting() string {
	f := e.filter
	switch {
	case f.watchdog.located():
		return ""
	case !f.started || !f.global:
		return "no odometry has arrived"
	case f.watchdog.memory.now.why == unique:
		return contradictory.String()
	}
	return f.watchdog.memory.now.why.String()
}

// SetPose puts the robot at a pose in the map, as a hypothesis that sightings may overturn.
// A zero variance takes the configured initial sigma. A pose that is not finite is ignored.
func (e *Estimator) SetPose(mapFromBase Pose, covariance Covariance) {
	if mapFromBase.valid() {
		e.filter.setPose(mapFromBase, covariance)
		e.filter.advance(e.filter.clock)
	}
}

// Relocalize forgets the pose, keeps the calibration, and searches the map. Without a global sensor it does nothing.
func (e *Estimator) Relocalize() {
	if f := e.filter; f.global {
		f.command(f.clock, fix{})
		f.advance(f.clock)
	}
}

// Reset returns to the state that New gave, with no clock.
func (e *Estimator) Reset() { e.filter = newFilter(e.config) }

// Retune takes the fields tagged live from config, which must list the same sensors.
func (e *Estimator) Retune(config Config) {
	if len(config.Sensors) != len(e.config.Sensors) || config.validate() != nil {
		return
	}
	own := &e.config
	own.InitialSigmaXY, own.InitialSigmaYaw, own.MapSigma, own.Sensors = config.InitialSigmaXY, config.InitialSigmaYaw, config.MapSigma, config.Sensors
	e.filter.config = *own
	for i, s := range e.filter.sensors {
		s.retune(config.Sensors[i].Model)
	}
	e.filter.retuneLevels()
}

// Calibration lists what has been learnt of each sensor that has spoken.
func (e *Estimator) Calibration() []Learnt { return e.filter.learnt() }

// Suspects lists the landmarks that disagree with the map.
func (e *Estimator) Suspects() []Suspect { return e.filter.suspects.list(e.config.Map) }
