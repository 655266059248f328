package adapter_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// site is a camera's body on the base, and tags that it sees from the origin.
type site struct {
	camera tf.Transform
	tags   []tf.Vector
}

var sites = map[string]site{
	"ahead":         {place(0.1, 0, 0.2, 0, 0, 0), []tf.Vector{{X: 3, Y: 0.5, Z: 0.2}, {X: 4.5, Y: -0.6, Z: 0.4}}},
	"ahead, raised": {place(0.1, 0, 0.2, 0, 0, 0), []tf.Vector{{X: 3, Y: 0.3, Z: 1.6}, {X: 3.5, Y: -0.6, Z: 1.8}}},
	"to the right":  {place(0, -0.2, 0.5, 0, 0, -math.Pi/2), []tf.Vector{{X: 0.6, Y: -2, Z: 0.5}, {X: 1, Y: -3, Z: 1}}},
	"upside down":   {place(0.1, 0, 0.2, math.Pi, 0, 0), []tf.Vector{{X: 3, Y: 0.5, Z: 0.2}, {X: 4.5, Y: -0.6, Z: 0.4}}},
	"tilted up":     {place(0.1, 0, 0.2, 0, -0.8, 0), []tf.Vector{{X: 3, Y: 0.5, Z: 3}, {X: 4, Y: -0.6, Z: 3}}},
	"up":            {place(0, 0, 0.5, 0, -math.Pi/2, 0), []tf.Vector{{X: 1, Y: 0.5, Z: 3}, {X: -0.4, Y: -0.6, Z: 3}}},
	"up, turned":    {place(0, 0, 0.5, 0, -math.Pi/2, math.Pi/2), []tf.Vector{{X: 1, Y: 0.5, Z: 3}, {X: -0.4, Y: -0.6, Z: 3}}},
	"down":          {place(0, 0, 1.2, 0, math.Pi/2, 0), []tf.Vector{{X: 0.6, Y: 0.2}, {X: 0.2, Y: -0.3}}},
}

func tagMap(t *testing.T, tags []tf.Vector, withHeights bool) *localization.Map {
	var list []localization.Landmark
	for i, tag := range tags {
		if list = append(list, localization.Landmark{ID: strconv.Itoa(i), X: tag.X, Y: tag.Y}); withHeights {
			list[i].Z = tag.Z
		}
	}
	m, err := localization.NewMap(list)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func tagsFrom(mapFromData tf.Transform, tags []tf.Vector, noise func() float64) values {
	message := values{}
	for i, tag := range tags {
		message = message.with(transform(i, "camera", fmt.Sprint("tag_", i), mapFromData.Inverse().Apply(tag).Scale(1+noise())))
	}
	return message
}

// roller is a camera on a robot that may have odometry.
type roller struct {
	*rig
	wheels *rig
	robot  tf.Transform
}

func newRoller(t *testing.T, configure ...func(*adapter.Config)) *roller {
	env := newEnvironment()
	return &roller{newRig(t, env, adapter.Landmarks, "tf2_msgs/TFMessage", configure...), newRig(t, env, adapter.Odometry, "nav_msgs/Odometry"), tf.Identity}
}

// drive takes the robot along an arc, fails on a misplaced sighting, and returns how many of its 60 messages were withheld.
func (r *roller) drive(baseFromData tf.Transform, tags []tf.Vector, speed float64) (withheld int) {
	r.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 60 {
		robot := r.robot.Compose(place(0.02*speed, 0, 0, 0, 0, 0.005*speed))
		if r.robot = robot; r.wheels != nil {
			_, _ = r.wheels.send(driving.with(values{"pose.pose": robot}))
		}
		got, err := r.send(tagsFrom(robot.Compose(baseFromData), tags, func() float64 { return 0.01 * random.NormFloat64() }))
		if errors.Is(err, adapter.ErrAxesUndecided) {
			withheld++
			continue
		} else if err != nil {
			r.Fatal(err)
		}
		sightings := got[0].(*localization.Sightings)
		for i, s := range sightings.List {
			at := robot.Planar().Compose(sightings.Mount.Pose).Compose(localization.Pose{Yaw: s.Bearing}).Compose(localization.Pose{X: s.Range})
			if math.Hypot(at.X-tags[i].X, at.Y-tags[i].Y) > 0.05*s.Range {
				r.Fatalf("message %d puts the tag at %v at %v", step, tags[i], at)
			}
		}
	}
	return withheld
}

func TestAxesAreDecidedFromTheSightings(t *testing.T) {
	for name, s := range sites {
		body, optical := s.camera, s.camera.Compose(bodyFromOptical)
		for setUp, c := range map[string]struct {
			frame, data tf.Transform
			axes, said  string
		}{
			"optical in a body frame":     {body, optical, "auto", "so they are turned"},
			"optical in an optical frame": {optical, optical, "auto", ""},
			"body in a body frame":        {body, body, "auto", ""},
			"stated, in a body frame":     {body, optical, "optical", ""},
		} {
			// One tag that the map lacks is the least to go by.
			for _, tags := range [][]tf.Vector{s.tags[:1], s.tags} {
				for mapName, known := range map[string]*localization.Map{"no map": nil, "no heights": tagMap(t, tags, false), "heights": tagMap(t, tags, true)} {
					t.Run(fmt.Sprint(name, "/", setUp, "/", mapName, "/", len(tags)), func(t *testing.T) {
						r := newRoller(t, func(config *adapter.Config) { config.Axes = c.axes })
						r.env.Landmarks = known
						r.fix("camera", c.frame)
						r.drive(c.data, tags, 0)
						r.drive(c.data, tags, 1)
						if withheld := r.drive(c.data, tags, 0); withheld > 0 {
							t.Errorf("%d messages are withheld after a drive", withheld)
						}
						r.heard(c.said)
					})
				}
			}
		}
	}
}

func TestAnOpticalFrameIsNotTurnedTwice(t *testing.T) {
	for name, s := range sites {
		if name == "up, turned" { // its optical frame is that of a camera which looks ahead, which is what the setting is for
			continue
		}
		t.Run(name, func(t *testing.T) {
			r := newRoller(t, func(c *adapter.Config) { c.Axes = "optical" })
			optical := s.camera.Compose(bodyFromOptical)
			r.fix("camera", optical)
			r.drive(optical, s.tags, 1)
			if withheld := r.drive(optical, s.tags, 0); withheld > 0 {
				t.Errorf("%d messages are withheld after a drive", withheld)
			}
		})
	}
}

func TestTheMapDecidesTheAxesOfAParkedRobot(t *testing.T) {
	for _, c := range []struct {
		site           string
		tags, withheld int
		withHeights    bool
	}{
		{"ahead", 2, 0, false}, {"ahead", 1, 0, true}, {"ahead", 1, 60, false}, {"down", 1, 0, false}, {"up", 1, 0, true},
	} {
		s := sites[c.site]
		r := newRoller(t)
		r.env.Landmarks = tagMap(t, s.tags, c.withHeights)
		r.fix("camera", s.camera)
		if withheld := r.drive(s.camera.Compose(bodyFromOptical), s.tags[:c.tags], 0); withheld != c.withheld {
			t.Errorf("%+v: %d messages are withheld", c, withheld)
		}
	}
}

func TestDrivingDecidesTheAxesWithoutOdometry(t *testing.T) {
	s, r := sites["ahead"], newRoller(t)
	r.wheels = nil
	r.fix("camera", s.camera)
	r.drive(s.camera.Compose(bodyFromOptical), s.tags[:1], 1)
	r.heard("so they are turned")
}

func TestAWildSightingDoesNotDecideTheAxes(t *testing.T) {
	s := sites["ahead"]
	r := newRoller(t)
	r.fix("camera", s.camera)
	_, _ = r.send(transform(0, "camera", "tag_9", tf.Vector{X: 0.2, Z: -3})) // solved behind the camera
	r.drive(s.camera.Compose(bodyFromOptical), s.tags, 1)
	r.heard("so they are turned")
}

func TestAMountParameterServesBothAxes(t *testing.T) {
	s := sites["ahead"]
	for said, data := range map[string]tf.Transform{"": s.camera.Compose(bodyFromOptical), "set axes to body": s.camera} {
		r := newRoller(t, func(c *adapter.Config) { c.Mount = []float64{0.1, 0, 0.2} })
		if withheld := r.drive(data, s.tags, 0); withheld > 0 {
			t.Errorf("%d messages are withheld", withheld)
		}
		r.heard(said)
	}
}

func TestPositionsWithoutIDsHaveTheAxesOfTheirFrame(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Landmarks, "geometry_msgs/PoseArray")
	r.fix("lidar", tf.Identity)
	r.expect(header("lidar").with(values{"poses[0].position": tf.Vector{X: 1, Z: 4}}), planar(localization.Mount{}, raised(seen("", 1, 0), 4)))
	r.heard("")
}
