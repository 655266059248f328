//go:build ros2

package ros2_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/tf"
)

type geoPoint struct{ Latitude, Longitude float64 }

func (p *peer) fromLL(point geoPoint) tf.Vector {
	p.Helper()
	var answer struct {
		Point tf.Vector `json:"map_point"`
	}
	p.call("/fromLL", "robot_localization/srv/FromLL", fields{"ll_point": fields{"latitude": point.Latitude, "longitude": point.Longitude}}, &answer)
	return answer.Point
}

func TestPointsAndPosesAreGivenOnEarth(t *testing.T) {
	d := newDomain(t)
	d.startNode(d.robotArguments("-p", "sensors.gnss:={datum: [45, 7, 250], datum_yaw: 0.4}")...)
	r := d.startRobot()
	r.subscribe("/ekf_node/fix", "sensor_msgs/msg/NavSatFix", "reliable")
	r.subscribe("/ekf_odom_local", odometryType, "reliable")
	r.connectAll()

	var answer struct {
		Point geoPoint `json:"ll_point"`
	}
	given := tf.Vector{X: 1234.5, Y: -678.9}
	r.call("/toLL", "robot_localization/srv/ToLL", fields{"map_point": vectorFields(given)}, &answer)
	back := r.fromLL(answer.Point)
	miss := math.Hypot(back.X-given.X, back.Y-given.Y)
	if t.Logf("the round trip missed by %.2g m", miss); !(miss < 1e-3) {
		t.Errorf("%v came back as %v", given, back)
	}

	r.drive(40 * step)
	type fix struct {
		Header header
		geoPoint
	}
	at := r.fromLL(await(r.peer, "/ekf_node/fix", func(f fix) bool { return f.Header.Stamp == r.stamp }).geoPoint)
	if truth := r.mapFromBase().Translation; math.Hypot(at.X-truth.X, at.Y-truth.Y) > 0.05 {
		t.Errorf("the fix is at %v, and the robot at %v", at, truth)
	}
	local := await(r.peer, "/ekf_odom_local", func(p pose) bool { return p.Header == header{r.stamp, "odom"} })
	r.expectNear("the local estimate", local.transform(), r.odomFromBase(), 0.05)
}
