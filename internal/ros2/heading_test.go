//go:build ros2

package ros2_test

import (
	"testing"

	"landmark_ekf/internal/tf"
)

// The robot stands still, so only the heading can give its yaw.
func TestAHeadingCompletesAPosition(t *testing.T) {
	d := newDomain(t)
	d.startNode("-p", "use_sim_time:=true", "-p", "sensors:={pose: {topic: position}, heading: {topic: heading}}")
	r := d.startRobot()
	r.advertise("/position", "geometry_msgs/msg/PoseStamped", "best effort")
	r.advertise("/heading", "geometry_msgs/msg/QuaternionStamped", "best effort")
	r.connect("/clock", "/odom", "/position", "/heading")
	truth := r.mapFromBase()
	for i := range 60 {
		r.stamp += int64(step)
		position := truth.Translation.Add(tf.Vector{X: 0.001 * float64(i%3)}) // a fix that never changes counts as a repeat
		r.play(
			message{Topic: "/clock", Fields: fields{"clock": r.stamp}},
			message{Topic: "/position", Fields: fields{"header": r.header("map"), "pose": poseFields(tf.Transform{Translation: position})}},
			message{Topic: "/heading", Fields: fields{"header": r.header("base_link"), "quaternion": rotationFields(truth.Rotation)}},
			message{Topic: "/odom", Fields: fields{"header": r.header("odom"), "child_frame_id": "base_link"}, Lockstep: true},
		)
	}
	r.expectTruePose()
}
