package node_test

import (
	"math"
	"strconv"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/msgs"
)

func watched(r *rig) { r.wanted[node.OutputMarkers], r.wanted[node.OutputPath] = true, true }

type marker struct {
	header          msgs.Header
	namespace, text string
	id, action      int64
	pose            msgs.Pose
	scale           msgs.Vector3
	points          []msgs.Vector3
}

// scene is what RViz shows: markers by namespace and id.
type scene map[string]map[int64]marker

// watch runs the rig and applies the marker messages as RViz does.
func (r *rig) watch(d time.Duration) scene {
	shown := scene{}
	var markers []marker
	plan := must(msgs.Compile(r.builtin("visualization_msgs/MarkerArray"), func(b *msgs.Binder) {
		msgs.List(b, "markers", &markers, func(b *msgs.Binder, m *marker) {
			m.header.Bind(b.At("header"))
			b.String("ns", &m.namespace)
			b.String("text", &m.text)
			b.Int("id", &m.id)
			b.Int("action", &m.action)
			m.pose.Bind(b.At("pose"))
			m.scale.Bind(b.At("scale"))
			msgs.List(b, "points", &m.points, func(b *msgs.Binder, p *msgs.Vector3) { p.Bind(b) })
		})
	}))
	r.readers[node.OutputMarkers] = func(data []byte) {
		if markers = nil; plan.Read(data) != nil {
			r.Fatal("the markers cannot be read")
		}
		for _, m := range markers {
			if shown[m.namespace] == nil {
				shown[m.namespace] = map[int64]marker{}
			}
			if shown[m.namespace][m.id] = m; m.action == 2 {
				delete(shown[m.namespace], m.id)
			}
			r.checkNumbers(m.pose, nil)
		}
	}
	watched(r)
	r.run(d)
	return shown
}

func TestNothingIsDrawnUntilSomeoneListens(t *testing.T) {
	r := newRig(t)
	r.run(10 * time.Second)
	if r.counts[node.OutputMarkers]+r.counts[node.OutputPath] > 0 {
		t.Fatalf("%v messages", r.counts)
	}
	if shown := r.watch(100 * time.Millisecond); len(shown["landmarks"]) != 7 || len(shown["robot"]) != 1 {
		t.Errorf("a new listener sees %v", shown)
	}
	if poses := r.path(); len(poses) < 50 || planar(poses[0].Pose).Between(r.truthAfter(0)).X > 0.1 {
		t.Errorf("a new listener gets a path of %d poses", len(poses))
	}
}

func TestMarkersShowLandmarksRobotEllipseAndRaysByVerdict(t *testing.T) {
	for _, encoding := range []msgs.Encoding{msgs.CDR, msgs.ROS1} {
		r := newRig(t, func(r *rig) { r.options.Encoding = encoding })
		r.run(3 * time.Second)
		r.landmarks[0].X += 2
		r.landmarks = append(r.landmarks, localization.Landmark{X: 0, Y: 0})
		shown := r.watch(500 * time.Millisecond)

		for i, l := range surveyed() {
			if post, label := shown["landmarks"][int64(i)], shown["ids"][int64(i)]; post.pose.Position.X != l.X || post.pose.Position.Y != l.Y || label.text != l.ID || post.header.Frame != "map" {
				t.Errorf("landmark %s is drawn as %+v and %+v", l.ID, post, label)
			}
		}
		if off := planar(shown["robot"][0].pose).Between(r.truth()); math.Hypot(off.X, off.Y)+math.Abs(off.Yaw) > 0.1 {
			t.Errorf("the robot is drawn %+v off", off)
		}
		c := r.lastPose().Covariance
		if want, got := 2*kalman.ConfidenceEllipse(c[0], c[1], c[7], 0.95).Major, shown["ellipse"][0].scale.X; math.Abs(got-want) > 0.2*want {
			t.Errorf("the ellipse is %g long, want %g", got, want)
		}
		for namespace, seen := range map[string][]localization.Landmark{
			"sightings refused": r.landmarks[:1], "sightings used": r.landmarks[1:7], "sightings unmatched": r.landmarks[7:],
		} {
			points := shown[namespace][0].points
			if len(points) != 2*len(seen) {
				t.Fatalf("%s has %d points", namespace, len(points))
			}
			for i, l := range seen {
				if end := points[2*i+1]; math.Hypot(end.X-l.X, end.Y-l.Y) > 0.2 {
					t.Errorf("%s has a ray to %+v for %+v", namespace, end, l)
				}
			}
		}

		r.silent["landmarks"] = true
		if shown := r.watch(2 * time.Second); len(shown["sightings used"]) > 0 {
			t.Error("old rays stay")
		}
	}
}

func TestTheMapIsDrawnBeforeThereIsAPose(t *testing.T) {
	r := newRig(t, without("odom", "imu", "landmarks"))
	if shown := r.watch(2 * time.Second); len(shown["ids"]) != 7 || len(shown["robot"])+len(shown["ellipse"]) > 0 {
		t.Errorf("RViz shows %v", shown)
	}
}

func TestOfAHugeMapTheNearestLandmarksAreDrawn(t *testing.T) {
	r := newRig(t, without("landmarks"), func(r *rig) {
		var grid []localization.Landmark
		for i := range 10_000 {
			grid = append(grid, localization.Landmark{ID: strconv.Itoa(i), X: float64(i%100 - 50), Y: float64(i/100 - 50)})
		}
		r.setup.Estimator.Map = must(localization.NewMap(grid))
	})
	r.run(time.Second)
	posts := r.watch(time.Second)["landmarks"]
	if len(posts) != 300 {
		t.Fatalf("%d landmarks are drawn", len(posts))
	}
	for _, post := range posts {
		if p := post.pose.Position; math.Hypot(p.X-radius, p.Y) > 11 {
			t.Fatalf("a landmark at %+v is drawn", p)
		}
	}
}

func (r *rig) path() (poses []msgs.PoseStamped) {
	r.decode(node.OutputPath, func(b *msgs.Binder) {
		msgs.List(b, "poses", &poses, func(b *msgs.Binder, p *msgs.PoseStamped) { p.Bind(b) })
	})
	return poses
}

func TestThePathIsBounded(t *testing.T) {
	r := newRig(t)
	r.deaf = true
	r.run(5 * time.Minute)
	r.deaf = false
	r.watch(100 * time.Millisecond)
	poses := r.path()
	if len(poses) < 1800 || len(poses) > 2000 || r.robot.Sub(node.Time(poses[len(poses)-1].Header.Stamp)) > time.Second {
		t.Errorf("the path has %d poses", len(poses))
	}
}

func TestWhatALaserFindsIsDrawnBeforeThereIsAPose(t *testing.T) {
	r := newRig(t, withoutStart, without("landmarks"), watched)
	subscription := node.Subscription{Topic: "landmarks", Sensor: 2}
	layout := r.builtin("sensor_msgs/LaserScan")
	input := must(r.Connect(subscription, layout))
	r.run(time.Second)
	scan := msgs.LaserScan{Header: msgs.Header{Stamp: int64(r.robot), Frame: "base_link"}, AngleMin: -0.03, AngleIncrement: 0.01, Ranges: []float64{9, 9, 3, 3, 3, 9, 9}}
	input.Receive(must(msgs.Compile(layout, scan.Bind)).Append(nil), r.now)
	found := r.watch(200 * time.Millisecond)["found in scan"][2]
	if len(found.points) != 1 || found.header.Frame != "base_link" || math.Hypot(found.points[0].X-3.035, found.points[0].Y) > 0.005 {
		t.Errorf("a pole is drawn as %+v", found)
	}
	if shown := r.watch(2 * time.Second); len(shown["found in scan"]) > 0 {
		t.Errorf("it stays: %+v", shown["found in scan"])
	}
}
