//go:build ros2

package ros2_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"landmark_ekf/internal/tf"
)

func TestGraphFollowsNamespaceAndRemaps(t *testing.T) {
	d := newDomain(t)
	// The second remap of wheel must not apply to the result of the first.
	d.startNode(d.robotArguments("-r", "__ns:=/robot1", "-r", "__node:=localizer", "-r", "odom:=wheel", "-r", "wheel:=twice",
		"-r", "/tf:=tf", "-r", "/tf_static:=tf_static", "-r", "ekf_pose:=amcl_pose")...)
	p := d.startPeer()
	p.node = "/robot1/localizer"
	p.awaitInGraph(
		"publishes /robot1/amcl_pose "+poseType+" RELIABLE TRANSIENT_LOCAL",
		"publishes /robot1/ekf_odom "+odometryType+" RELIABLE VOLATILE",
		"publishes /robot1/tf "+tfType+" RELIABLE VOLATILE",
		"publishes /diagnostics "+diagnosticsType+" RELIABLE",
		"publishes /robot1/localizer/markers visualization_msgs/msg/MarkerArray RELIABLE",
		"publishes /robot1/localizer/path nav_msgs/msg/Path RELIABLE",
		"publishes /rosout rcl_interfaces/msg/Log RELIABLE TRANSIENT_LOCAL",
		"publishes /parameter_events rcl_interfaces/msg/ParameterEvent RELIABLE",
		"reads /robot1/wheel "+odometryType+" BEST_EFFORT VOLATILE",
		"reads /robot1/imu sensor_msgs/msg/Imu BEST_EFFORT VOLATILE",
		"reads /robot1/landmarks ",
		"reads /robot1/initialpose "+poseType+" RELIABLE VOLATILE",
		"reads /robot1/tf "+tfType,
		"reads /robot1/tf_static "+tfType+" RELIABLE TRANSIENT_LOCAL",
		"reads /clock "+clockType+" BEST_EFFORT",
		"serves /robot1/localizer/reset std_srvs/srv/Trigger",
		"serves /robot1/localizer/relocalize std_srvs/srv/Trigger",
		"serves /robot1/localizer/set_parameters rcl_interfaces/srv/SetParameters",
	)
	if os.Getenv("ROS_DISTRO") != "humble" {
		var answer struct {
			Description struct {
				Type struct {
					Name string `json:"type_name"`
				} `json:"type_description"`
			} `json:"type_description"`
			Reason string `json:"failure_reason"`
		}
		p.call("get_type_description", "type_description_interfaces/srv/GetTypeDescription",
			fields{"type_name": odometryType, "type_hash": typeHash(d, odometryType)}, &answer)
		if answer.Description.Type.Name != odometryType {
			t.Errorf("the description of %s is %+v", odometryType, answer)
		}
	}
}

// typeHash finds the hash under which the sourced ROS 2 knows a type.
func typeHash(d *domain, typeName string) string {
	said, err := d.command("python3", "-c", `
import json, sys
from ament_index_python import get_package_share_path
package, rest = sys.argv[1].split("/", 1)
print(json.loads((get_package_share_path(package) / f"{rest}.json").read_text())["type_hashes"][0]["hash_string"])`, typeName).CombinedOutput()
	if err != nil {
		d.Fatalf("%v\n%s", err, said)
	}
	return strings.TrimSpace(string(said))
}

func TestLogsReachRosoutAtTheChosenLevel(t *testing.T) {
	d := newDomain(t)
	p := d.startPeer()
	p.subscribe("/rosout", "rcl_interfaces/msg/Log", "latched history")
	node := d.startNode(d.robotArguments("-r", "__ns:=/robot1", "--log-level", "robot1.ekf_node:=warn")...)
	type line struct {
		Level     int
		Name, Msg string
	}
	// Nobody publishes /clock.
	heard := hear(p, "/rosout", func(l line) bool { return strings.Contains(l.Msg, "/clock") && l.Level >= 30 })
	for _, l := range heard {
		if l.Level < 30 || l.Name != "robot1.ekf_node" {
			t.Errorf("heard %+v", l)
		}
	}
	node.awaitLog("[robot1.ekf_node]: " + heard[len(heard)-1].Msg)
}

func TestLateSubscriberGetsTheLastPose(t *testing.T) {
	r := newDomain(t).trackingRobot()
	late := r.startPeer()
	late.subscribe("/ekf_pose", poseType, "latched history")
	if first := await(late, "/ekf_pose", func(pose) bool { return true }); first.Header.Stamp != r.stamp {
		t.Errorf("the first pose heard is from %d, not %d", first.Header.Stamp, r.stamp)
	}
}

func TestInitialPoseAndServices(t *testing.T) {
	r := newDomain(t).trackingRobot()
	trigger := func(service string) {
		t.Helper()
		var answer struct {
			Success bool
			Message string
		}
		if r.call(service, "std_srvs/srv/Trigger", nil, &answer); !answer.Success || answer.Message == "" {
			t.Errorf("%s answers %+v", service, answer)
		}
	}
	ahead := func(from tf.Transform, duration time.Duration) tf.Transform {
		return from.Compose(tf.Transform{Translation: tf.Vector{X: speed * duration.Seconds()}, Rotation: tf.NoRotation})
	}

	r.sightings = ""
	clicked := tf.Transform{Translation: tf.Vector{X: -4, Y: 7}, Rotation: tf.FromYaw(-2)}
	r.play(message{Topic: "/initialpose", Fields: fields{"header": r.header("map"), "pose": fields{"pose": poseFields(clicked)}}, Lockstep: true})
	r.drive(time.Second)
	moved := r.lastPose()
	r.expectNear("after initialpose the pose", moved.transform(), ahead(clicked, time.Second), 0.05)
	if moved.Pose.Covariance[0] < 0.01 {
		t.Errorf("a click without covariance gives a variance of %g", moved.Pose.Covariance[0])
	}

	trigger("relocalize")
	r.sightings = sightingsType
	r.drive(5 * time.Second)
	r.expectTruePose()

	trigger("reset")
	r.sightings = ""
	r.drive(time.Second)
	r.expectNear("after reset the pose", r.lastPose().transform(), ahead(mapFromOdom, time.Second), 0.05)
}

func TestRVizOutputsDecode(t *testing.T) {
	r := newDomain(t).trackingRobot()
	r.subscribe("/ekf_node/markers", "visualization_msgs/msg/MarkerArray", "reliable")
	r.subscribe("/ekf_node/path", "nav_msgs/msg/Path", "reliable")
	r.connect()
	r.drive(3 * time.Second)
	type marker struct {
		Text string
		Pose struct{ Position tf.Vector }
	}
	// The text comes after the fields that differ between distributions.
	await(r.peer, "/ekf_node/markers", func(m struct{ Markers []marker }) bool {
		return slices.ContainsFunc(m.Markers, func(m marker) bool { return m.Text == "3" && m.Pose.Position.X == landmarks[3].X })
	})
	await(r.peer, "/ekf_node/path", func(m struct{ Poses []struct{ Header header } }) bool { return len(m.Poses) > 1 })
}

func TestSignalsTakeTheNodeOutOfTheGraph(t *testing.T) {
	d := newDomain(t)
	p := d.startPeer()
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		node := d.startNode()
		p.awaitInGraph("publishes /ekf_pose")
		node.stop(signal)
		d.eventually("the node to leave", func() bool { return p.graph() == nil })
	}
}

func TestBadStartsAreExplained(t *testing.T) {
	d := newDomain(t)
	for _, c := range []struct {
		env, args string
		status    int
		words     string
	}{
		{"", "--no-such-flag", 2, "--no-such-flag"},
		{"", "--log-level loud", 2, "loud"},
		{"", "-r odom:=no//name", 2, "no//name"},
		{"", "-p sensors.odom.topic:=9lives", 1, "9lives"},
		{"", "-r ekf_odom:=odom", 1, "its own output"},
		{"RMW_IMPLEMENTATION=rmw_none", "", 1, "RMW_IMPLEMENTATION is rmw_none"},
	} {
		command := d.command("timeout", append([]string{"60", d.binary(), "--ros-args"}, strings.Fields(c.args)...)...)
		command.Env = append(slices.Clone(command.Env), strings.Fields(c.env)...)
		said, _ := command.CombinedOutput()
		_, last, _ := strings.Cut(string(said), "ekf_node: ")
		if status := command.ProcessState.ExitCode(); status != c.status || !strings.Contains(last, c.words) {
			t.Errorf("%s %s: exit status %d, want %d and %q in:\n%s", c.env, c.args, status, c.status, c.words, said)
		}
	}
}
