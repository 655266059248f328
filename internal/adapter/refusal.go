package adapter

// Refusal is why a message gave no reading. Each is a constant, short enough to be counted under its own text.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The refusals.
const (
	ErrNoMount      Refusal = "no transform to the sensor's frame" // read the message again later, or after AssumeOnBase
	ErrStaleMount   Refusal = "the moving mount's transform is stale"
	ErrMalformed    Refusal = "does not match its type's definition"
	ErrTooLarge     Refusal = "beyond a size limit"
	ErrNotFinite    Refusal = "not finite"
	ErrQuaternion   Refusal = "zero quaternion"
	ErrAbsent       Refusal = "its covariance marks it absent or unused"
	ErrGravity      Refusal = "gravity contradicts the mount"
	ErrNoFix        Refusal = "no fix"
	ErrNoStatus     Refusal = "the driver did not set its status"
	ErrCoordinates  Refusal = "impossible latitude or longitude"
	ErrFarFromDatum Refusal = "too far from the datum"
	ErrNotAbsolute  Refusal = "in the odometry frame, which drifts"
	ErrInMapFrame   Refusal = "in the map frame, not the sensor's"
	ErrInWorldFrame Refusal = "in a world frame, with no transform at its stamp"
	ErrUnevenLists  Refusal = "its lists differ in length"
	ErrNoRange      Refusal = "range is zero or negative"
)
