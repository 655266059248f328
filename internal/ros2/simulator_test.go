//go:build ros2

package ros2_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"
)

const (
	twistType       = "geometry_msgs/msg/Twist"
	poseStampedType = "geometry_msgs/msg/PoseStamped"
)

// A leg is what came of driving to a goal, by the truth.
type leg struct {
	Miss           float64 // m from the goal at the end
	Driven         float64 // m
	Misled         float64 // m driven by a transform that was over 0.5 m off
	Extrapolations int     // steps for which there was no transform
}

func (p *peer) driveTo(x, y float64) (l leg) {
	p.Helper()
	p.do("drive", fields{"x": x, "y": y, "seconds": 60}, &l)
	p.Logf("to %g, %g: %+v", x, y, l)
	if l.Miss > 0.05 {
		p.Errorf("the robot stopped %.3f m from %g, %g", l.Miss, x, y)
	}
	return l
}

func placeAt(x, y, yaw float64) fields {
	return fields{"pose": fields{"position": fields{"x": x, "y": y}, "orientation": fields{"z": math.Sin(yaw / 2), "w": math.Cos(yaw / 2)}}}
}

func TestAControllerDrivesTheSimulatedRobotByTheTransformAlone(t *testing.T) {
	d := newDomain(t)
	run := filepath.Join(t.TempDir(), "run")
	d.start(d.binary(), "simulate", "warehouse", "--live", "--use-sim-time", "-o", run).awaitLog("The robot obeys")
	d.startNode("--params-file", filepath.Join(run, "params.yaml"), "-p", "use_sim_time:=true", "-p", "initial_pose:=[]")
	p := d.startPeer()
	p.advertise("/simulator/kidnap", poseStampedType, "reliable")
	p.connect("/simulator/kidnap")

	for _, goal := range [][2]float64{{4, 0}, {4, 3}, {8, 3}, {8, 0}} {
		if l := p.driveTo(goal[0], goal[1]); l.Extrapolations > 0 || l.Misled > 0 {
			t.Errorf("on the way to %v: %+v", goal, l)
		}
	}
	// Each goal is 1 m from where the robot believes itself to be, and over 4 m from where it is.
	kidnappings := []struct {
		inView string
		to     fields
		y      float64
	}{{"four tags", placeAt(4, 1, math.Pi/2), -1}, {"two tags", placeAt(12, 3, 0), 0}}
	for _, k := range kidnappings {
		p.play(message{Topic: "/simulator/kidnap", Fields: k.to})
		p.do("flush", fields{"topic": "/simulator/kidnap"}, nil)
		if l := p.driveTo(8, k.y); l.Driven < 4 || l.Misled > 0.5 {
			t.Errorf("carried to %s, it drove %.2f m, %.2f m of them by a wrong pose; want over 4 and at most 0.5", k.inView, l.Driven, l.Misled)
		}
	}
}

func TestTheSimulatorTakesEitherTwistAndOutlivesBadMessages(t *testing.T) {
	d := newDomain(t)
	simulator := d.start(d.binary(), "simulate", "room", "--live", "--ros-args", "-r", "__ns:=/r1")
	p := d.startPeer()
	p.subscribe("/r1/ground_truth", poseStampedType, "reliable")
	// repeat sends a message until the robot is where it should take it.
	repeat := func(topic, typeName string, m fields, there func(x, y float64) bool) {
		t.Helper()
		p.advertise(topic, typeName, "reliable")
		d.eventually("the effect of "+topic, func() bool {
			p.play(message{Topic: topic, Fields: m})
			var truth []struct {
				Pose struct{ Position struct{ X, Y float64 } }
			}
			p.do("heard", fields{"topic": "/r1/ground_truth"}, &truth)
			return len(truth) > 0 && there(truth[0].Pose.Position.X, truth[0].Pose.Position.Y)
		})
		p.do("unadvertise", fields{"topic": topic}, nil)
	}
	repeat("/r1/cmd_vel", twistType+"Stamped", fields{"twist": fields{"linear": fields{"x": 1}}}, func(x, _ float64) bool { return x > 0.1 })
	repeat("/r1/simulator/push", twistType, fields{"linear": fields{"y": 1}}, func(_, y float64) bool { return y > 0.1 })
	elsewhere := placeAt(-50, 0, 0)
	elsewhere["header"] = fields{"frame_id": "odom"}
	repeat("/r1/simulator/kidnap", poseStampedType, elsewhere, func(float64, float64) bool {
		return strings.Contains(simulator.said(), `its frame is "odom", and must be map`)
	})
	repeat("/r1/simulator/kidnap", poseStampedType, placeAt(50, 0, 0), func(x, _ float64) bool { return x > 49 })
}
