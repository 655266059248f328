package adapter_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

var located = header("map").with(values{
	"pose.pose": place(3, 4, 0, 0, 0, 0), "pose.covariance[0]": 0.04, "pose.covariance[7]": 0.09, "pose.covariance[14]": 1e12, "pose.covariance[35]": 0.01,
})

// turnedFix shows that a source fills in its orientation.
var turnedFix = located.with(values{"pose.pose": place(3, 4, 0, 0, 0, 1)})

func TestPoseTypes(t *testing.T) {
	at := localization.Pose{X: 3, Y: 4}
	for _, name := range []string{"geometry_msgs/PoseWithCovarianceStamped", "nav_msgs/Odometry"} {
		r := newRig(t, newEnvironment(), adapter.Pose, name)
		_, _ = r.send(turnedFix)
		r.expect(located.with(values{"pose.covariance[1]": 0.02, "pose.covariance[11]": -0.01}),
			&localization.PoseFix{Pose: at, Covariance: localization.Covariance{{0.04, 0.02}, {0.02, 0.09, -0.01}, {0, -0.01, 0.01}}})
		r.expect(located.with(values{"pose.covariance[1]": 7}), &localization.PoseFix{Pose: at, Covariance: localization.Covariance{{0.04}, {0, 0.09}, {0, 0, 0.01}}})
		for _, noYaw := range []values{{"pose.covariance[35]": 99999}, {"pose.pose": tf.Transform{Translation: tf.Vector{X: 3, Y: 4}}}} {
			r.expect(located.with(noYaw), &localization.PoseFix{Pose: at, NoYaw: true, Covariance: localization.Covariance{{0.04}, {0, 0.09}}})
		}
		r.refuse(located.with(values{"pose.covariance[0]": -1}), adapter.ErrAbsent)
		r.refuse(located.with(values{"pose.pose": tf.Transform{}}), adapter.ErrQuaternion)
	}
	r := newRig(t, newEnvironment(), adapter.Pose, "geometry_msgs/PoseStamped")
	r.expect(header("/map").with(values{"pose": place(3, 4, 1, 0, 0, -2)}), &localization.PoseFix{Pose: localization.Pose{X: 3, Y: 4, Yaw: -2}})
}

func TestAnOrientationThatNobodyFilledInIsNoHeading(t *testing.T) {
	type fix struct {
		x        float64
		rotation tf.Rotation
		variance float64 // of yaw
		heading  bool
	}
	nan, identity, turned := math.NaN(), tf.NoRotation, tf.FromYaw(1)
	for name, fixes := range map[string][]fix{
		"always the identity":      {{1, identity, 0, false}, {1, identity, 0, false}, {2, tf.Rotation{W: -1}, 0, false}},
		"with a variance":          {{1, identity, 0.1, false}, {2, identity, 0.1, false}},
		"not a number":             {{1, tf.Rotation{X: nan, Y: nan, Z: nan, W: nan}, 0.1, false}, {2, identity, 0.1, false}},
		"a variance of NaN":        {{1, identity, nan, false}, {1, identity, nan, false}, {2, turned, nan, false}, {3, identity, 0, false}},
		"it has turned before":     {{1, turned, 0, true}, {2, identity, 0, true}, {3, tf.Rotation{W: nan}, 0, false}},
		"at rest at the origin":    {{0, identity, 0, true}, {1, identity, 0, false}},
		"at rest, with a variance": {{1, identity, 0.1, false}, {1, identity, 0.1, true}, {2, identity, 0.1, false}},
	} {
		r := newRig(t, newEnvironment(), adapter.Pose, "geometry_msgs/PoseWithCovarianceStamped")
		for i, f := range fixes {
			got, err := r.send(located.with(values{
				"header.stamp": (10 + i) * second, "pose.pose": tf.Transform{Translation: tf.Vector{X: f.x}, Rotation: f.rotation},
				"pose.covariance[5]": nan, "pose.covariance[21]": nan, "pose.covariance[35]": f.variance,
			}))
			if err != nil {
				t.Fatalf("%s, fix %d: %v", name, i, err)
			}
			if fix := got[0].(*localization.PoseFix); fix.NoYaw == f.heading || fix.Pose.X != f.x || fix.Covariance[1][1] != 0.09 {
				t.Errorf("%s, fix %d: got %+v", name, i, fix)
			}
		}
		r.refuse(located.with(values{"pose.covariance[0]": nan}), adapter.ErrNotFinite)
		r.refuse(located.with(values{"pose.pose": tf.Transform{Rotation: tf.Rotation{W: nan}}}), adapter.ErrQuaternion)
	}
}

func TestPoseOfAMarkerInAnotherFrame(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Pose, "nav_msgs/Odometry")
	_, _ = r.send(turnedFix)
	r.fix("marker", place(1, 0, 0.5, 0, 0, 0))
	message := located.with(values{"header.frame_id": "mocap", "child_frame_id": "marker"})
	r.refuse(message, adapter.ErrNoMount)
	if err := r.env.Tree.SetStatic("map", "mocap", place(10, 0, 0, 0, 0, math.Pi/2)); err != nil {
		t.Fatal(err)
	}
	// The base is 1 m behind the marker, so doubt in the heading swings it along x.
	r.expect(message, &localization.PoseFix{
		Pose: localization.Pose{X: 6, Y: 2, Yaw: math.Pi / 2}, Covariance: localization.Covariance{{0.10, 0, 0.01}, {0, 0.04}, {0.01, 0, 0.01}},
	})
}

func TestPoseInAForeignOrDriftingFrame(t *testing.T) {
	env := newEnvironment()
	_, _ = newRig(t, env, adapter.Odometry, "nav_msgs/Odometry").send(driving)
	r := newRig(t, env, adapter.Pose, "geometry_msgs/PoseStamped")
	r.AssumeOnBase()
	r.expect(header("world").with(values{"pose": place(1, 0, 0, 0, 0, 2)}), &localization.PoseFix{Pose: localization.Pose{X: 1, Yaw: 2}})
	r.heard("taken to be the same frame")
	r.refuse(header("odom").with(values{"pose": place(1, 0, 0, 0, 0, 0)}), adapter.ErrNotAbsolute)
	r.heard("kind odometry")
}

func fixAt(latitude, longitude float64) values {
	return header("base").with(values{"latitude": latitude, "longitude": longitude})
}

func (r *rig) locate(v values) *localization.PositionFix {
	r.Helper()
	got, err := r.send(v)
	if err != nil {
		r.Fatal(err)
	}
	return got[0].(*localization.PositionFix)
}

func TestGeodesy(t *testing.T) {
	// On WGS 84 a degree of latitude is 110,574.3 m at the equator and 111,412.3 m at 60°; one of longitude is 111,319.5 m and 55,800.0 m.
	for _, c := range []struct{ latitude, longitude, toLatitude, toLongitude, east, north float64 }{
		{0, 10, 0.01, 10, 0, 1105.743},
		{0, 179.995, 0, -179.995, 1113.195, 0},
		{-60, -70, -60.001, -70, 0, -111.412},
		{60, 350, 60, -9.999, 55.800, 0},
	} {
		r := newRig(t, newEnvironment(), adapter.GNSS, "sensor_msgs/NavSatFix", func(config *adapter.Config) { config.Datum = []float64{c.latitude, c.longitude} })
		if got := r.locate(fixAt(c.toLatitude, c.toLongitude)); math.Hypot(got.X-c.east, got.Y-c.north) > 0.002 {
			t.Errorf("%+v: got %.4f, %.4f", c, got.X, got.Y)
		}
	}
}

func TestFixWithATurnedMapAndAnAntenna(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.GNSS, "sensor_msgs/NavSatFix", func(c *adapter.Config) { c.Datum, c.DatumYaw = []float64{0, 10}, math.Pi/2 })
	r.fix("gps", place(-0.3, 0.1, 1, 0, 0, 2))
	r.expect(fixAt(1e-4, 10).with(values{
		"header.frame_id": "/gps", "altitude": math.NaN(), "position_covariance[0]": 1, "position_covariance[1]": 0.5, "position_covariance[4]": 4,
	}), &localization.PositionFix{
		X: 11.0574276, Covariance: [2][2]float64{{4, -0.5}, {-0.5, 1}}, Antenna: localization.Mount{Pose: localization.Pose{X: -0.3, Y: 0.1}, Z: 1},
	})
	r.heard("")
	r.refuse(fixAt(10, 0), adapter.ErrFarFromDatum)
	r.heard("[latitude, longitude]")
}

func TestTheFirstFixIsTheDatumOfEveryReceiver(t *testing.T) {
	env := newEnvironment()
	r, other := newRig(t, env, adapter.GNSS, "sensor_msgs/NavSatFix"), newRig(t, env, adapter.GNSS, "sensor_msgs/NavSatFix")
	r.refuse(fixAt(0, 0), adapter.ErrNoFix)
	r.refuse(fixAt(45, 7).with(values{"status.status": -1}), adapter.ErrNoFix)
	r.refuse(fixAt(45, 7).with(values{"status.status": -2}), adapter.ErrNoStatus)
	r.refuse(fixAt(45, 7).with(values{"position_covariance[0]": 1e6}), adapter.ErrAbsent)
	r.refuse(fixAt(4530.1, 7), adapter.ErrCoordinates)
	r.refuse(fixAt(math.NaN(), 7), adapter.ErrNotFinite)
	r.expect(fixAt(45, 7).with(values{"altitude": 2000}), &localization.PositionFix{})
	r.heard("datum to [45.000000000, 7.000000000]")
	if got := other.locate(fixAt(45.001, 7)); math.Abs(got.Y-111.13) > 0.01 {
		t.Errorf("the other receiver is at %v", got.Y)
	}
}

func TestAWildFirstFixIsOutvoted(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.GNSS, "sensor_msgs/NavSatFix")
	r.locate(fixAt(-30, 100))
	r.refuse(fixAt(45, 7), adapter.ErrFarFromDatum)
	for range 3 {
		r.expect(fixAt(45, 7), &localization.PositionFix{})
	}
	r.refuse(fixAt(-30, 100), adapter.ErrFarFromDatum)
	r.expect(fixAt(45, 7), &localization.PositionFix{})
}

func TestAMapInLatitudeAndLongitudeAgreesWithTheFixes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "poles.csv")
	if err := os.WriteFile(path, []byte("id,latitude,longitude,altitude\n1,45.01,7.02,903\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := params.Load(params.Arguments{Sources: []params.Source{{Assignment: "landmark_map:=" + path}, {Assignment: "sensors.gnss:={datum: [45, 7, 900], datum_yaw: 1}"}}})
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, newEnvironment(), adapter.GNSS, "sensor_msgs/NavSatFix", func(c *adapter.Config) { c.Datum, c.DatumYaw = []float64{45, 7, 900}, 1 })
	fix := r.locate(fixAt(45.01, 7.02).with(values{"altitude": 903}))
	if got := set.Setup.Estimator.Map.Landmarks()[0]; got != (localization.Landmark{ID: "1", X: fix.X, Y: fix.Y, Z: 3}) || fix.X < 1000 {
		t.Errorf("the map has %+v, and a fix there is %+v", got, fix)
	}
}
