package localization

// State says how far an Estimate can be trusted.
type State uint8

// The states of the estimator.
const (
	Waiting       State = iota // no pose yet
	Tracking                   // corrected recently by a global sensor
	DeadReckoning              // no recent correction; the covariance grows
	Lost                       // the pose was contradicted, and a new one is being sought
)

func (s State) String() string {
	return [...]string{"waiting", "tracking", "dead reckoning", "lost"}[s]
}

// HasPose reports whether an estimate in this state has a pose to drive on.
func (s State) HasPose() bool { return s == Tracking || s == DeadReckoning }

// Estimate is the estimator's belief at one instant.
type Estimate struct {
	Stamp Time
	State State
	// Pose is mapFromBase, or odomFromBase where there is no global sensor. It is valid where State.HasPose.
	Pose       Pose
	Covariance Covariance
	// Twist and Continuous are valid in every state, once a motion sensor has spoken.
	Twist, TwistVariance Twist
	// Continuous is odomFromBase from the motion sensors alone. No correction moves it.
	Continuous Pose
}

// Verdict is what became of a reading, or of one sighting in it.
type Verdict uint8

// The verdicts. Used and Searching are the good ones.
const (
	Used      Verdict = iota
	Searching         // kept as evidence while there is no pose
	Outlier           // outside the gate, or a spike
	NotInMap          // its id is not in the map, or there is no map
	Unmatched         // it has no id, and no landmark fits
	Ambiguous         // it has no id, and several landmarks fit
	Suspected         // its landmark disagrees with the map
	Repeated          // the same reading again
	TooLate           // older than the history
	TooEarly          // stamped far ahead of the motion sensors
	Invalid           // not finite, empty, of the wrong kind or beyond a limit
	Restarted         // odometry jumped; it is followed from its new pose
	Withheld          // as its Measurement asked
	VerdictCount
)

func (v Verdict) String() string {
	return [...]string{
		"used", "used to find the pose", "outlier", "id not in the map", "no landmark fits", "ambiguous",
		"landmark disagrees with the map", "repeated", "too late", "stamped in the future", "invalid", "odometry restarted", "withheld",
	}[v]
}

// Update reports one verdict: one for each sighting, and one for each other reading.
type Update struct {
	Sensor  int
	Stamp   Time
	Verdict Verdict
	// Rows counts the entries of Innovation and Sigma, and is 0 where nothing was predicted. They are
	// range then bearing (whichever the sighting has) for a sighting, and x, y, yaw for a fix.
	Rows              int
	Innovation, Sigma [3]float64 // measured minus predicted, and its standard deviation
	NIS               float64    // normalized innovation squared: chi-square with Rows degrees of freedom

	// The rest is set for sightings only.
	IsSighting bool
	Sighting   Sighting
	Landmark   int  // index into Map.Landmarks, or -1
	Located    bool // From is valid
	From       Pose // mapFromSensor at the sighting's stamp
}

// Learnt is a calibration or noise value as it stands. Name is that of the sensor's parameter that sets it.
type Learnt struct {
	Sensor       int
	Name, Unit   string
	Value, Sigma float64 // Sigma is 0 for a noise level
	Given        Prior   // where it started; Given.Sigma is 0 for a noise level
	IsNoise      bool
}

// Suspect is a landmark that is steadily seen away from its place in the map.
type Suspect struct {
	Landmark  int     // index into Map.Landmarks
	X, Y      float64 // where it seems to be, in the map
	Sightings int
}
