package localization

// Estimator fuses measurements into a pose. It reads no clock, and is not safe for concurrent use.
type Estimator struct{ estimate Estimate }

// New returns an estimator for the robot that config describes.
func New(config Config) (*Estimator, error) { return &Estimator{}, nil }

// Add fuses a measurement at its stamp. Only odometry and IMU readings move the estimator's clock: others that are
// ahead of it wait until it reaches them, so Config.Observe may hear their verdicts during a later call.
func (e *Estimator) Add(m Measurement) { e.estimate.Stamp = max(e.estimate.Stamp, m.Stamp) }

// Coast moves the clock on to now while the motion sensors are silent, so that waiting readings are fused
// and the covariance grows.
func (e *Estimator) Coast(now Time) {}

// Estimate returns the belief at the estimator's clock: the newest stamp of a motion reading or of Coast.
func (e *Estimator) Estimate() Estimate { return e.estimate }

// Global reports whether poses are in the map frame, because a map or a source of fixes is configured.
func (e *Estimator) Global() bool { return false }

// Awaiting says in plain words why there is no pose. It is empty when there is one.
func (e *Estimator) Awaiting() string { return "" }

// SetPose puts the robot at a pose in the map, as a hypothesis that sightings may overturn.
// A zero variance takes the configured initial sigma.
func (e *Estimator) SetPose(mapFromBase Pose, covariance Covariance) {}

// Relocalize forgets the pose, keeps the calibration, and searches the map.
func (e *Estimator) Relocalize() {}

// Reset returns to the state that New gave, with no clock.
func (e *Estimator) Reset() {}

// Retune takes the fields tagged live from config, which must list the same sensors.
func (e *Estimator) Retune(config Config) {}

// Calibration lists what has been learnt of each sensor that has spoken.
func (e *Estimator) Calibration() []Learnt { return nil }

// Suspects lists the landmarks that disagree with the map.
func (e *Estimator) Suspects() []Suspect { return nil }

// Smooth returns the best estimate in hindsight at each of the stamps, which must ascend. The measurements may be in any order.
// Stamps at which the robot cannot be placed get a state without a pose.
func Smooth(config Config, measurements []Measurement, stamps []Time) ([]Estimate, error) {
	return nil, nil
}

// Surveyed is a landmark as a drive placed it.
type Surveyed struct {
	Landmark
	Sightings        int
	Added, Corrected bool // against the map given; with neither, the given place stands
}

// Survey places every landmark that was sighted. The frame is that of a source of fixes, else of config.Map,
// else of config.InitialPose, else of the odometry. Landmarks of config.Map that were not seen are returned unchanged.
func Survey(config Config, measurements []Measurement) ([]Surveyed, error) { return nil, nil }
