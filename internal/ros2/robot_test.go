//go:build ros2

package ros2_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"landmark_ekf/internal/tf"
)

const (
	step       = 50 * time.Millisecond
	speed      = 0.5                        // m/s
	firstStamp = 1_000 * int64(time.Second) // on /clock
)

var (
	landmarks = []tf.Vector{{X: 6, Y: 1}, {X: 3, Y: 6}, {X: -2, Y: 3}, {X: 2, Y: -3}}
	// The robot starts at the origin of its odometry frame, which lies here in the map.
	mapFromOdom = tf.Transform{Translation: tf.Vector{X: 1, Y: 2}, Rotation: tf.FromYaw(0.3)}
)

func mapText(shift tf.Vector) string {
	text := "id,x,y\n"
	for id, at := range landmarks {
		text += fmt.Sprintf("%d,%g,%g\n", id, at.X+shift.X, at.Y+shift.Y)
	}
	return text
}

// robotArguments set the node up for a robot, with more arguments after them.
func (d *domain) robotArguments(more ...string) []string {
	path := filepath.Join(d.TempDir(), "landmarks.csv")
	if err := os.WriteFile(path, []byte(mapText(tf.Vector{})), 0o600); err != nil {
		d.Fatal(err)
	}
	return append([]string{"-p", "use_sim_time:=true", "-p", "landmark_map:=" + path, "-p", "initial_pose:=[1, 2, 0.3]"}, more...)
}

// A robot is a peer that drives straight ahead with perfect sensors, in lockstep with the node.
type robot struct {
	*peer
	stamp      int64
	driven     float64      // m
	slope      float64      // rad, uphill
	height     float64      // m of the base above the ground
	sightings  string       // their type; empty while the detector is off
	rearCamera bool         // the detector looks backwards, in the frame rear_camera
	blocked    bool         // the odometry is silent
	inView     int          // how many of the landmarks it sees
	carried    tf.Transform // in the map, unnoticed by the odometry
	unpaced    bool         // it does not wait for the node
}

// startRobot advertises a robot's topics and listens to the node's.
func (d *domain) startRobot() *robot {
	d.Helper()
	r := &robot{peer: d.startPeer(), stamp: firstStamp, sightings: sightingsType, inView: len(landmarks), carried: tf.Identity}
	r.advertise("/clock", clockType, "best effort")
	r.advertise("/odom", odometryType, "best effort")
	r.advertise("/landmarks", sightingsType, "best effort")
	r.advertise("/tf", tfType, "reliable")
	r.advertise("/initialpose", poseType, "reliable")
	r.subscribe("/ekf_pose", poseType, "reliable")
	r.subscribe("/diagnostics", diagnosticsType, "reliable")
	return r
}

func (r *robot) connectAll() {
	r.Helper()
	r.connect("/clock", "/odom", "/landmarks", "/tf", "/initialpose")
}

// trackingRobot returns a robot that a new node has localized.
func (d *domain) trackingRobot(arguments ...string) *robot {
	d.Helper()
	d.startNode(d.robotArguments(arguments...)...)
	r := d.startRobot()
	r.connectAll()
	r.drive(3 * time.Second)
	r.expectTruePose()
	return r
}

func (r *robot) odomFromBase() tf.Transform {
	sin, cos := math.Sincos(r.slope)
	return tf.Transform{Translation: tf.Vector{X: r.driven * cos, Z: r.height + r.driven*sin}, Rotation: tf.FromRPY(0, -r.slope, 0)}
}

func (r *robot) mapFromBase() tf.Transform {
	return r.carried.Compose(mapFromOdom).Compose(r.odomFromBase())
}

func (r *robot) drive(duration time.Duration) {
	r.Helper()
	var messages []message
	for range duration / step {
		r.stamp += int64(step)
		r.driven += speed * step.Seconds()
		messages = append(messages, message{Topic: "/clock", Fields: fields{"clock": r.stamp}})
		if r.sightings != "" {
			messages = append(messages, message{Topic: "/landmarks", Fields: r.see()})
		}
		if !r.blocked {
			at := r.odomFromBase()
			edge := fields{"header": r.header("odom"), "child_frame_id": "base_link",
				"transform": fields{"translation": vectorFields(at.Translation), "rotation": rotationFields(at.Rotation)}}
			odometry := fields{"header": r.header("odom"), "child_frame_id": "base_link",
				"pose": fields{"pose": poseFields(at)}, "twist": fields{"twist": fields{"linear": fields{"x": speed}}}}
			messages = append(messages, message{Topic: "/tf", Fields: fields{"transforms": []fields{edge}}}, message{Topic: "/odom", Fields: odometry})
		}
		messages[len(messages)-1].Lockstep = !r.unpaced
	}
	r.play(messages...)
}

func (r *robot) see() fields {
	frame, camera := "base_link", r.mapFromBase()
	if r.rearCamera {
		frame, camera = "rear_camera", camera.Compose(tf.Transform{Rotation: tf.FromYaw(math.Pi)})
	}
	var seen []fields
	for id, landmark := range landmarks[:r.inView] {
		at := camera.Inverse().Apply(landmark)
		if bearing := math.Atan2(at.Y, at.X); r.sightings == tagsType {
			seen = append(seen, fields{"id": id, "range": at.Norm(), "bearing": bearing})
		} else {
			seen = append(seen, fields{"id": id, "range": at.Norm(), "yaw": bearing, "pitch": -math.Asin(at.Z / at.Norm())})
		}
	}
	if r.sightings == tagsType {
		return fields{"header": r.header(frame), "landmarks": seen}
	}
	return fields{"header": r.header(frame), "sensed_data": seen}
}

func (r *robot) header(frame string) fields { return fields{"stamp": r.stamp, "frame_id": frame} }

// lastPose waits for the pose at the robot's present stamp.
func (r *robot) lastPose() pose {
	r.Helper()
	return await(r.peer, "/ekf_pose", func(p pose) bool { return p.Header.Stamp == r.stamp })
}

func (r *robot) expectTruePose() {
	r.Helper()
	r.expectNear("the pose", r.lastPose().transform(), r.mapFromBase(), 0.05)
}

// expectNear holds a distance in metres, and an angle in radians, within one tolerance.
func (d *domain) expectNear(what string, got, want tf.Transform, tolerance float64) {
	d.Helper()
	miss := want.Inverse().Compose(got)
	angle := 2 * math.Asin(min(1, tf.Vector{X: miss.Rotation.X, Y: miss.Rotation.Y, Z: miss.Rotation.Z}.Norm()))
	if !(miss.Translation.Norm() <= tolerance && angle <= tolerance) {
		d.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

func vectorFields(v tf.Vector) fields     { return fields{"x": v.X, "y": v.Y, "z": v.Z} }
func rotationFields(q tf.Rotation) fields { return fields{"x": q.X, "y": q.Y, "z": q.Z, "w": q.W} }
func poseFields(t tf.Transform) fields {
	return fields{"position": vectorFields(t.Translation), "orientation": rotationFields(t.Rotation)}
}

type header struct {
	Stamp int64
	Frame string `json:"frame_id"`
}

// pose is geometry_msgs/PoseWithCovarianceStamped, or the pose of nav_msgs/Odometry.
type pose struct {
	Header header
	Pose   struct {
		Pose struct {
			Position    tf.Vector
			Orientation tf.Rotation
		}
		Covariance [36]float64
	}
}

func (p pose) transform() tf.Transform {
	return tf.Transform{Translation: p.Pose.Pose.Position, Rotation: p.Pose.Pose.Orientation}
}

// transforms is tf2_msgs/TFMessage.
type transforms struct {
	Transforms []struct {
		Header    header
		Child     string `json:"child_frame_id"`
		Transform tf.Transform
	}
}
