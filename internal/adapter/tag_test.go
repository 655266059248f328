package adapter_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// tagPoses give, for each type, the fields of the whole pose of tag 7.
var tagPoses = map[string]func(tf.Transform) values{
	"aruco_opencv_msgs/ArucoDetection": func(pose tf.Transform) values {
		return header("lens").with(values{"markers[0].marker_id": 7, "markers[0].pose": pose})
	},
	"ros2_aruco_interfaces/ArucoMarkers": func(pose tf.Transform) values {
		return header("lens").with(values{"marker_ids[0]": 7, "poses[0]": pose})
	},
	"fiducial_msgs/FiducialTransformArray": func(pose tf.Transform) values {
		return header("lens").with(values{"transforms[0].fiducial_id": 7, "transforms[0].transform.translation": pose.Translation, "transforms[0].transform.rotation": pose.Rotation})
	},
	"tf2_msgs/TFMessage": func(pose tf.Transform) values {
		return transform(0, "lens", "tag_7", pose.Translation).with(values{"transforms[0].transform.rotation": pose.Rotation})
	},
}

func (r *rig) sighting(v values) (localization.Mount, localization.Sighting) {
	r.Helper()
	got, err := r.send(v)
	if err != nil || len(got) != 1 {
		r.Fatalf("got %d readings and %v", len(got), err)
	}
	s := got[0].(*localization.Sightings)
	return s.Mount, s.List[0]
}

// mirrored turns a pose in the camera's frame so that its normal is mirrored about the line of sight.
func mirrored(pose tf.Transform) tf.Transform {
	normal, sight := pose.Rotation.Apply(tf.Vector{Z: 1}), pose.Translation.Scale(1/pose.Translation.Norm())
	axis := normal.Cross(sight)
	pose.Rotation = tf.Rotation{X: axis.X, Y: axis.Y, Z: axis.Z, W: normal.Dot(sight)}.Compose(pose.Rotation)
	return pose
}

func TestATagsYawOnWallsFloorsAndCeilings(t *testing.T) {
	const yaw = 2.8
	for name, c := range map[string]struct {
		pitch    float64
		tag      tf.Transform // with z out of the printed face
		attitude localization.Attitude
	}{
		"wall":              {-0.1, place(3, 1, 1.5, math.Pi/2, 0, yaw+math.Pi/2), localization.Upright},
		"wall, on its side": {-0.1, place(3, 1, 1.5, math.Pi/2, 0, yaw+math.Pi/2).Compose(place(0, 0, 0, 0, 0, 1.6)), localization.Upright},
		"wall, leaning out": {-0.1, place(3, 1, 1.5, math.Pi/2+0.5, 0, yaw+math.Pi/2), localization.Upright},
		"floor":             {math.Pi / 2, place(0.3, 0.2, 0, 0, 0, yaw), localization.Flat},
		"under the lens":    {math.Pi / 2, place(0.2, 0, 0, 0, 0, yaw), localization.Flat},
		"ceiling":           {-math.Pi / 2, place(1.5, -1, 3.5, math.Pi, 0, yaw), localization.Flat},
	} {
		baseFromLens := place(0.2, 0, 0.4, 0, c.pitch, 0.3).Compose(bodyFromOptical)
		out := baseFromLens.Inverse().Compose(c.tag)
		poses := []tf.Transform{out, out.Compose(place(0, 0, 0, math.Pi, 0, 0))}
		if c.attitude == localization.Flat {
			poses = append(poses, mirrored(poses[0]), mirrored(poses[1]))
		}
		for typeName, message := range tagPoses {
			r := newRig(t, newEnvironment(), adapter.Landmarks, typeName, func(c *adapter.Config) { c.Axes = "body" })
			r.fix("lens", baseFromLens)
			for i, pose := range poses {
				mount, s := r.sighting(message(pose))
				if s.ID != "7" || s.Attitude != c.attitude || math.Abs(math.Remainder(mount.Yaw+s.Yaw-yaw, 2*math.Pi)) > 1e-9 || math.Abs(mount.Z+s.Height-c.tag.Translation.Z) > 1e-9 {
					t.Errorf("%s, %s, pose %d: got %+v from %+v", name, typeName, i, s, mount)
				}
			}
		}
	}
}

func TestAnOrientationThatNobodyFilledIn(t *testing.T) {
	for typeName, message := range tagPoses {
		r := newRig(t, newEnvironment(), adapter.Landmarks, typeName)
		r.fix("lens", bodyFromOptical)
		for _, q := range []tf.Rotation{{}, tf.NoRotation, {X: math.NaN(), W: 1}, {X: math.Inf(1)}} {
			r.expect(message(tf.Transform{Translation: tf.Vector{Z: 2}, Rotation: q}), planar(localization.Mount{}, seen("7", 2, 0)))
		}
	}
}

func TestOnlyAnAssumedMountIsUnstated(t *testing.T) {
	for frame, want := range map[string]bool{"camera_link": true, "": false, "laser": false, "base": false, "robot1/base_link": false} {
		r := newRig(t, newEnvironment(), adapter.Landmarks, rangeBearing)
		r.fix("laser", tf.Identity)
		r.AssumeOnBase()
		if mount, _ := r.sighting(sighted.with(header(frame))); mount.Unstated != want {
			t.Errorf("in frame %q the mount is %+v", frame, mount)
		}
	}
}
