//go:build ros2

package ros2_test

import (
	"math"
	"os"
	"testing"
	"time"

	"landmark_ekf/msgs"
)

func TestSurvivesALoopingBag(t *testing.T) {
	r := newDomain(t).trackingRobot()
	for range 2 {
		r.drive(10 * time.Second)
		r.expectTruePose()
		r.stamp, r.driven = firstStamp, 0
	}
	r.drive(3 * time.Second)
	r.expectTruePose()
}

func TestSurvivesKilledAndRestartedPublishers(t *testing.T) {
	r := newDomain(t).trackingRobot()
	if err := r.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	again := r.startRobot()
	again.stamp, again.driven = r.stamp+int64(2*time.Second), r.driven
	again.connectAll()
	again.drive(3 * time.Second)
	again.expectTruePose()
}

func TestFollowsAPublisherToAnotherType(t *testing.T) {
	r := newDomain(t).trackingRobot()
	for _, typeName := range []string{tagsType, sightingsType} {
		r.sightings = ""
		r.drive(20 * time.Second)
		r.awaitDiagnostics("dead reckoning")
		blind := r.lastPose().Pose.Covariance[0]

		r.do("unadvertise", fields{"topic": "/landmarks"}, nil)
		r.advertise("/landmarks", typeName, "best effort")
		r.sightings = typeName
		r.connectAll()
		r.drive(3 * time.Second)
		seeing := r.lastPose()
		r.expectNear("the pose", seeing.transform(), r.mapFromBase(), 0.05)
		if seeing.Pose.Covariance[0] >= blind {
			t.Errorf("sightings as %s left the variance at %g, from %g", typeName, seeing.Pose.Covariance[0], blind)
		}
	}
}

func TestReportsATypeThatDoesNotFit(t *testing.T) {
	d := newDomain(t)
	d.startNode(d.robotArguments()...)
	p := d.startPeer()
	p.subscribe("/diagnostics", diagnosticsType, "reliable")
	p.advertise("/landmarks", "std_msgs/msg/String", "reliable")
	p.awaitDiagnostics("std_msgs", "String")
}

func TestReportsATypeThatIsNotInstalled(t *testing.T) {
	d := newDomain(t)
	p := d.startPeer()
	p.subscribe("/diagnostics", diagnosticsType, "reliable")
	p.advertise("/landmarks", tagsType, "reliable")
	// The linker takes the first file of the name, and this one is no library.
	shadow := t.TempDir()
	if err := os.WriteFile(shadow+"/liblandmark_msgs__rosidl_typesupport_c.so", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	d.env = append(d.env, "LD_LIBRARY_PATH="+shadow+":"+os.Getenv("LD_LIBRARY_PATH"))
	d.startNode(d.robotArguments()...)
	p.awaitDiagnostics("install the ROS 2 package landmark_msgs")
}

func TestSurvivesSilentSensors(t *testing.T) {
	r := newDomain(t).trackingRobot()
	r.awaitDiagnostics("tracking")
	r.sightings = ""
	r.drive(20 * time.Second)
	r.expectTruePose()
	r.awaitDiagnostics("dead reckoning")

	r.sightings, r.blocked = sightingsType, true
	r.drive(5 * time.Second)
	r.awaitDiagnostics("nothing has come on the topic /odom")
	r.blocked = false
	r.drive(5 * time.Second)
	r.expectTruePose()
	r.awaitDiagnostics("tracking")
}

func TestStartsBeforeEverythingElse(t *testing.T) {
	d := newDomain(t)
	d.startNode(d.robotArguments()...).awaitLog("/clock")
	r := d.startRobot()
	r.awaitDiagnostics("waiting", "/clock")
	r.connectAll()
	r.drive(3 * time.Second)
	r.expectTruePose()
}

func TestStartsAfterEverythingElse(t *testing.T) {
	d := newDomain(t)
	r := d.startRobot()
	// The camera's mount was sent before the node existed.
	r.advertise("/tf_static", tfType, "latched")
	mount := fields{"header": r.header("base_link"), "child_frame_id": "rear_camera",
		"transform": fields{"rotation": fields{"z": 1, "w": 0}}}
	r.play(message{Topic: "/tf_static", Fields: fields{"transforms": []fields{mount}}})
	r.rearCamera = true
	r.driven = 4 // far from initial_pose

	d.startNode(d.robotArguments()...)
	r.connectAll()
	r.drive(12 * time.Second)
	r.expectTruePose()
}

func TestSurvivesBadMessages(t *testing.T) {
	r := newDomain(t).trackingRobot()
	odometry := msgs.Odometry{Header: msgs.Header{Stamp: r.stamp + 1, Frame: "odom"}, Child: "base_link"}
	odometry.Pose.Position.X, odometry.Twist.Linear.X = math.NaN(), math.Inf(1)
	plan, err := msgs.Compile(msgs.MustBuiltin(odometryType, msgs.CDR), odometry.Bind)
	if err != nil {
		t.Fatal(err)
	}
	notFinite := plan.Append(nil)
	for _, topic := range []string{"/odom", "/landmarks", "/tf", "/initialpose"} {
		r.play(message{Topic: topic, Data: notFinite[:12], Lockstep: true})
	}
	r.play(message{Topic: "/odom", Data: notFinite, Lockstep: true})
	r.drive(2 * time.Second)
	r.expectTruePose()
}
