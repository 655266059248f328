package localization

import (
	"landmark_ekf/localization/engine"
	"landmark_ekf/localization/reading"
)

// Estimator fuses measurements into a pose. It reads no clock, and is not safe for concurrent use.
type Estimator struct{ engine *engine.Engine }

// New returns an estimator for the robot that config describes.
func New(config Config) (*Estimator, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	return &Estimator{engine.New(config, engine.Options{})}, nil
}

// Add fuses a measurement at its stamp. Only odometry and IMU readings move the estimator's clock: others that are
// ahead of it wait until it reaches them, so Config.Observe may hear their verdicts during a later call.
func (e *Estimator) Add(m Measurement) {
	e.engine.Add(m)
	e.engine.Advance(e.engine.Horizon())
}

// Coast moves the clock on to now while the motion sensors are silent, so that waiting readings are fused
// and the covariance grows.
func (e *Estimator) Coast(now Time) {
	e.engine.MoveClock(now)
	e.engine.Advance(e.engine.Horizon())
}

// Estimate returns the belief at the estimator's clock: the newest stamp of a motion reading or of Coast.
func (e *Estimator) Estimate() (estimate Estimate) {
	e.engine.Estimate(&estimate)
	return estimate
}

// Global reports whether poses are in the map frame, because a map or a source of fixes is configured.
func (e *Estimator) Global() bool { return e.engine.Global() }

// Awaiting says in plain words why there is no pose. It is empty when there is one.
func (e *Estimator) Awaiting() string {
	switch state := e.engine.State(); {
	case state.Located():
		return ""
	case !e.engine.Started() || !e.Global():
		return "no odometry has arrived"
	default:
		return state.Awaiting()
	}
}

// SetPose puts the robot at a pose in the map, as a hypothesis that sightings may overturn.
// A zero variance takes the configured initial sigma. A pose that is not finite is ignored.
func (e *Estimator) SetPose(mapFromBase Pose, covariance Covariance) {
	if reading.ValidPose(mapFromBase) {
		e.engine.SetPose(mapFromBase, covariance)
		e.engine.Advance(e.engine.Clock())
	}
}

// Relocalize forgets the pose, keeps the calibration, and searches the map. Without a global sensor it does nothing.
func (e *Estimator) Relocalize() {
	if e.Global() {
		e.engine.Relocalize()
		e.engine.Advance(e.engine.Clock())
	}
}

// SetMap replaces the map of an estimator that was built with one. The calibration stays, and so does the pose, as
// a hypothesis that the new map may overturn.
func (e *Estimator) SetMap(landmarks *Map) {
	if landmarks != nil && e.engine.Config().Map != nil {
		e.engine.SetMap(landmarks)
	}
}

// Reset returns to the state that New gave, with no clock.
func (e *Estimator) Reset() { e.engine = engine.New(*e.engine.Config(), engine.Options{}) }

// Retune takes the fields tagged live from config, which must list the same sensors.
func (e *Estimator) Retune(config Config) {
	if len(config.Sensors) == len(e.engine.Config().Sensors) && config.Validate() == nil {
		e.engine.Retune(&config)
	}
}

// Calibration lists what has been learnt of each sensor that has spoken.
func (e *Estimator) Calibration() []Learnt { return e.engine.State().Filter().Learnt() }

// Suspects lists the landmarks that disagree with the map.
func (e *Estimator) Suspects() []Suspect { return e.engine.State().Suspects() }
