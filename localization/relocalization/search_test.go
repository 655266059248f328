package relocalization

import (
	"math"
	"strconv"
	"testing"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// collector is a monitor that fuses nothing, and keeps what is seen.
type collector struct {
	filter.Monitor
	Window
}

func (*collector) Located() bool                           { return false }
func (*collector) Begin(*filter.Filter, bool) filter.Trust { return filter.Trust{} }

func (c *collector) Note(f *filter.Filter, o *sensor.Observation, t *motion.Timing, _ reading.Verdict) {
	c.Add(f, o, t)
}

type place = geometry.Pose

// search drives an arc of 4 m among things, with a map of the landmarks. It returns the result and the true pose.
func search(t *testing.T, landmarks, things []place, alter func(*sensor.Sighting)) (Result, geometry.Pose) {
	t.Helper()
	config := filter.DefaultConfig()
	config.Sensors = []filter.Sensor{{Model: motion.DefaultOdometry()}, {Model: sensor.DefaultLandmarks()}}
	var list []landmark.Landmark
	for i, l := range landmarks {
		list = append(list, landmark.Landmark{ID: strconv.Itoa(i), X: l.X, Y: l.Y})
	}
	config.Map, _ = landmark.NewMap(list)
	sensors := filter.NewSensors(&config)
	f, seen := filter.New(&config, &sensors, filter.Options{}), &collector{Window: NewWindow()}
	f.Motion.Start(&f.Belief, 1e9)
	var pose geometry.Pose
	for step := range 41 {
		stamp := geometry.Time(1e9 + step*1e8)
		sensors.Motion[0].Stage(&motion.Odometry{HasTwist: true, Twist: geometry.Twist{Forward: 1, Turn: 0.3}})
		sensors.Motion[0].Commit(stamp)
		f.Predict(stamp)
		pose = geometry.Pose{X: 1, Y: -1, Yaw: 2.5}.Compose(geometry.Exp(0.1*float64(step), 0, 0.03*float64(step)))
		e := filter.Correction{Sensor: 1, Stamp: stamp}
		for i, thing := range things {
			at := pose.Between(thing)
			s := sensor.Sighting{ID: strconv.Itoa(i), HasRange: true, HasBearing: true, Range: math.Hypot(at.X, at.Y), Bearing: math.Atan2(at.Y, at.X)}
			alter(&s)
			e.Sightings.List = append(e.Sightings.List, s)
		}
		f.Correct(&e, seen, nil)
	}
	found := Result{Finding: Unfinished}
	for found.Finding == Unfinished { // with so little work at a time, every search is taken up again, and by another Search
		found = new(Search).Run(f, &seen.Window, 100)
	}
	return found, pose
}

func TestSearch(t *testing.T) {
	rectangle := []place{{X: 8, Y: 5}, {X: -8, Y: 5}, {X: -8, Y: -5}, {X: 8, Y: -5}}
	scattered := append([]place{{X: 2, Y: 9}}, rectangle...)
	var crowd []place
	for i := range 2 * maxObservations {
		crowd = append(crowd, place{X: 12 * math.Sin(float64(i*i)), Y: 12 * math.Cos(float64(7*i*i*i))})
	}
	whole, noIDs := func(*sensor.Sighting) {}, func(s *sensor.Sighting) { s.ID = "" }
	for name, c := range map[string]struct {
		landmarks, things []place
		alter             func(*sensor.Sighting)
		want              Finding
	}{
		"nothing":             {scattered, nil, whole, NothingSeen},
		"one landmark":        {scattered, scattered[:1], whole, TooFew},
		"two landmarks":       {scattered, scattered[:2], whole, Unique},
		"one has moved":       {scattered, append([]place{{X: -3, Y: 1}}, rectangle...), whole, Unique},
		"ranges":              {scattered, scattered, func(s *sensor.Sighting) { s.HasBearing = false }, Unique},
		"bearings":            {scattered, scattered, func(s *sensor.Sighting) { s.HasRange = false }, Unique},
		"no ids":              {scattered, scattered, noIDs, Unique},
		"no ids, a crowd":     {crowd, crowd, noIDs, Unique},
		"no ids, three":       {scattered, scattered[:3], noIDs, TooFew},
		"no ids, symmetrical": {rectangle, rectangle, noIDs, Several},
		"another room":        {scattered, []place{{X: 3}, {Y: 30}, {X: -40}, {X: 20, Y: 20}, {X: 4, Y: 1}}, whole, Contradictory},
	} {
		found, truth := search(t, c.landmarks, c.things, c.alter)
		if miss := truth.Between(found.Pose); found.Finding != c.want || c.want == Unique && math.Hypot(miss.X, miss.Y)+math.Abs(miss.Yaw) > 0.05 {
			t.Errorf("%s: finding %d, %.3f from the truth; want finding %d", name, found.Finding, miss, c.want)
		}
	}
}
