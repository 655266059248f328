package adapter

import (
	"slices"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/msgs"
)

// heading reads the base's absolute yaw from geometry_msgs/QuaternionStamped, or from the orientation of sensor_msgs/Imu.
// The orientation is the sensor's, against east, north and up (REP 103).
type heading struct {
	*Adapter
	isIMU       bool
	orientation msgs.Quaternion
	variance    [3]float64 // rad², about the fixed x, y and z axes. A QuaternionStamped states none.
	reading     localization.Heading
}

var (
	headingTypes      = append([]string{"geometry_msgs/QuaternionStamped", "sensor_msgs/Imu"}, orientedTypes...)
	headingParameters = []string{"clockwise", "yaw_offset"}
)

// The refusals that only a heading has.
const (
	ErrUnfilled Refusal = "the orientation is not filled in"
	ErrLeaning  Refusal = "the orientation contradicts the mount"
)

func newHeading(a *Adapter, typeName string) converter {
	if slices.Contains(orientedTypes, msgs.Canonical(typeName)) {
		return &poseFix{Adapter: a, heading: new(localization.Heading)}
	}
	return &heading{Adapter: a}
}

func (h *heading) bind(b *msgs.Binder) {
	h.header.Bind(b.At("header"))
	if h.isIMU = b.Has("orientation"); !h.isIMU {
		h.orientation.Bind(b.At("quaternion"))
		return
	}
	h.orientation.Bind(b.At("orientation"))
	bindDiagonal(b, "orientation_covariance", 3, 0, h.variance[:])
}

func (h *heading) convert(emit Emit) error {
	worldFromSensor, err := h.rotation()
	if err != nil {
		return err
	}
	frame, err := h.sensorFrame()
	if err != nil {
		return err
	}
	mount, err := h.bodyMount(frame, h.Stamp(), nil)
	if err != nil {
		return err
	}
	worldFromBase := worldFromSensor.Compose(mount.Rotation.Inverse())
	if up := worldFromBase.Apply(zAxis); up.Z < cosMaxLean {
		if h.once("orientation") {
			h.sayf("its orientation has the base leaning by %.0f°, so it is not used: ROS expects it against east, north and up, in the axes of the sensor's mount",
				angleBetween(up, zAxis)/degree)
		}
		return ErrLeaning
	}
	h.reading = localization.Heading{Yaw: kalman.WrapAngle(worldFromBase.Yaw() + h.config.YawOffset), Variance: h.variance[2]}
	emit(h.Stamp(), &h.reading)
	return nil
}

// rotation returns the message's orientation, with a yaw that grows counter-clockwise.
func (h *heading) rotation() (tf.Rotation, error) {
	q := h.orientation
	rotation, ok := tf.Rotation(q).Normalized()
	switch {
	case h.variance[0] < 0: // an orientation that is marked absent may hold anything, NaN included
		return rotation, ErrAbsent
	case !finite(q.X, q.Y, q.Z, q.W) || anyNaN(h.variance[:]...):
		return rotation, ErrNotFinite
	case !usable(h.variance[2], hugeVariance):
		return rotation, ErrAbsent
	case !ok:
		return rotation, ErrQuaternion
	case rotation == tf.NoRotation && h.variance == [3]float64{}: // the default of a ROS 2 message
		return rotation, ErrUnfilled
	case h.config.Clockwise:
		return tf.FromYaw(-2 * rotation.Yaw()).Compose(rotation), nil
	}
	return rotation, nil
}

// sensorFrame returns the frame whose orientation is given. An Imu's header names that frame. A QuaternionStamped's
// may instead name the frame that it is measured against, and then it is the orientation of the base or the given mount.
func (h *heading) sensorFrame() (string, error) {
	switch frame := h.frameOr(h.header.Frame); {
	case !h.isIMU && frame == h.env.Map:
		return "", nil
	case !h.isIMU && h.env.isOdomFrame(frame):
		if h.once("relative") {
			h.sayf("its headings are in the odometry frame %q, so they are not absolute: if that is only a wrong label, set the sensor's frame", frame)
		}
		return "", ErrNotAbsolute
	default:
		return frame, nil
	}
}
