package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"landmark_ekf/internal/tf"
	"landmark_ekf/msgs"
)

const (
	odometryType = "nav_msgs/msg/Odometry"
	poseType     = "geometry_msgs/msg/PoseWithCovarianceStamped"

	speed, yawRate = 0.5, 0.25 // m/s and rad/s, round a circle
)

const (
	odometry = iota
	imu
	sightings
)

// Their phases keep the messages from queueing behind each other.
var sensors = [...]struct {
	topic, typeName string
	period, phase   time.Duration
}{
	odometry:  {"odom", odometryType, 20 * time.Millisecond, 500 * time.Microsecond},
	imu:       {"imu", "sensor_msgs/msg/Imu", time.Millisecond, 0},
	sightings: {"landmarks", "mrpt_msgs/msg/ObservationRangeBearing", 100 * time.Millisecond, 10500 * time.Microsecond},
}

var landmarks = [...]tf.Vector{{X: 5, Y: 0}, {X: 4, Y: 6}, {X: -4, Y: 5}, {X: -3, Y: -2}}

func mapText() []byte {
	text := []byte("id,x,y\n")
	for id, at := range landmarks {
		text = fmt.Appendf(text, "%d,%g,%g\n", id, at.X, at.Y)
	}
	return text
}

type sighting struct {
	id                int64
	distance, bearing float64
}

// A robot makes the messages of a drive that began at a moment on the wall clock.
type robot struct {
	began    time.Time
	odometry msgs.Odometry
	imu      msgs.Imu
	seen     []sighting
	plans    [len(sensors)]*msgs.Plan
	buffer   []byte
}

func newRobot() (r *robot, err error) {
	r = &robot{odometry: msgs.Odometry{Header: msgs.Header{Frame: "odom"}, Child: "base_link"}, seen: make([]sighting, len(landmarks))}
	r.odometry.Twist = msgs.Twist{Linear: msgs.Vector3{X: speed}, Angular: msgs.Vector3{Z: yawRate}}
	r.imu.Header.Frame, r.imu.LinearAcceleration = "base_link", msgs.Vector3{Y: speed * yawRate, Z: 9.81}
	bindSightings := func(b *msgs.Binder) {
		r.imu.Header.Bind(b.At("header"))
		msgs.List(b, "sensed_data", &r.seen, func(b *msgs.Binder, s *sighting) {
			b.Int("id", &s.id)
			b.Float("range", &s.distance)
			b.Float("yaw", &s.bearing)
		})
	}
	for i, bind := range [...]func(*msgs.Binder){odometry: r.odometry.Bind, imu: r.imu.Bind, sightings: bindSightings} {
		if r.plans[i], err = msgs.Compile(msgs.MustBuiltin(sensors[i].typeName, msgs.CDR), bind); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// message returns what a sensor says at this moment. It is valid until the next call.
func (r *robot) message(sensor int, now time.Time) []byte {
	if r.began.IsZero() {
		r.began = now
	}
	yaw := yawRate * now.Sub(r.began).Seconds()
	sin, cos := math.Sincos(yaw)
	at := tf.Transform{Translation: tf.Vector{X: sin, Y: 1 - cos}.Scale(speed / yawRate), Rotation: tf.FromYaw(yaw)}
	r.odometry.Header.Stamp, r.imu.Header.Stamp = now.UnixNano(), now.UnixNano()
	r.odometry.Pose = msgs.Pose{Position: msgs.Vector3(at.Translation), Orientation: msgs.Quaternion(at.Rotation)}
	r.imu.AngularVelocity.Z = yawRate + 0.002*rand.NormFloat64()
	for id, landmark := range landmarks {
		ahead := at.Inverse().Apply(landmark)
		r.seen[id] = sighting{int64(id), ahead.Norm() + 0.02*rand.NormFloat64(), math.Atan2(ahead.Y, ahead.X) + 0.005*rand.NormFloat64()}
	}
	r.buffer = r.plans[sensor].Append(r.buffer[:0])
	return r.buffer
}
