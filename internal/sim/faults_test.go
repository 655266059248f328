package sim_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

const (
	exact    = "distance_noise: 0, turn_noise: 0, heading_noise: 0"
	cruising = "duration: 10\ndrive: {acceleration: 100, moves: [{for: 10, forward: 1}]}\n"
)

// recording is a whole run in memory.
type recording struct {
	*sim.Simulation
	events map[string][]sim.Event // by sensor
}

func record(t *testing.T, text string) recording {
	t.Helper()
	r := recording{start(t, parse(t, text)), map[string][]sim.Event{}}
	sensors := r.Config().Sensors
	for event := range r.Events() {
		name := sensors[event.Sensor].Name
		event.Reading = event.Reading.Clone()
		r.events[name] = append(r.events[name], event)
	}
	return r
}

// readingAt returns a sensor's first reading from a time on.
func readingAt[R localization.Reading](r recording, sensor string, seconds float64) R {
	events := r.events[sensor]
	return events[slices.IndexFunc(events, func(e sim.Event) bool { return e.Stamp >= sim.Stamp(seconds) })].Reading.(R)
}

func (r recording) odometry(sensor string, seconds float64) *localization.Odometry {
	return readingAt[*localization.Odometry](r, sensor, seconds)
}

func (r recording) sightings(seconds float64) []localization.Sighting {
	return readingAt[*localization.Sightings](r, "landmarks", seconds).List
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func TestOnlyTheWheelsOfAStuckRobotGoOn(t *testing.T) {
	r := record(t, cruising+"stuck: [{from: 2, to: 5}]\nodometry: {"+exact+"}\nvisual_odometry: {"+exact+"}")
	near(t, "the true distance", r.Truth(sim.Stamp(10)).X, 7, 0.03)
	near(t, "the wheels' distance", r.odometry("odom", 10).Pose.X, 10, 0.03)
	near(t, "the camera's distance", r.odometry("vo", 10).Pose.X, 7, 0.03)
}

func TestAPushIsFeltByAllButTheWheels(t *testing.T) {
	r := record(t, `
duration: 10
pushes: [{from: 1, to: 3, forward: 0.25, sideways: 0.5}, {from: 5, to: 7, turn: 0.4}]
odometry: {}
imu: {gyro_noise: 0}
visual_odometry: {`+exact+`}`)
	want := localization.Pose{X: 0.5, Y: 1, Yaw: 0.8}
	near(t, "the truth's miss", apart(r.Truth(sim.Stamp(10)), want), 0, 0.02)
	near(t, "the camera's miss", apart(r.odometry("vo", 10).Pose, want), 0, 0.02)
	near(t, "the wheels' motion", apart(r.odometry("odom", 10).Pose, localization.Pose{}), 0, 0)
	near(t, "the gyro's rate", readingAt[*localization.IMU](r, "imu", 6).YawRate, 0.4, 1e-9)
}

func TestAParkedRobotStandsAndDrivesOn(t *testing.T) {
	r := record(t, "duration: 7210\nstep: 0.1\ndrive: {route: [{x: 100}], parked: [{from: 5, to: 7200}]}\nodometry: {rate: 1, "+exact+"}")
	near(t, "the motion while parked", r.odometry("odom", 7200).Pose.X, r.odometry("odom", 7).Pose.X, 0)
	near(t, "the speed afterwards", r.odometry("odom", 7205).Twist.Forward, 0.6, 1e-6)
}

func TestFrozenOdometryHoldsItsPose(t *testing.T) {
	for setting, stated := range map[string]float64{"frozen_variance: 0": 0.01, "frozen_variance: 4": 4} {
		r := record(t, cruising+"visual_odometry: {freezes: [{from: 2, to: 5}], variance: 0.01, "+setting+", "+exact+"}")
		frozen, thawed := r.odometry("vo", 4.9), r.odometry("vo", 10)
		if frozen.Pose != r.odometry("vo", 2).Pose || frozen.Twist != (localization.Twist{}) {
			t.Errorf("while frozen it reports %+v", frozen)
		}
		near(t, "the variance while frozen", frozen.TwistVariance.Forward, stated, 0)
		near(t, "the variance afterwards", thawed.TwistVariance.Turn, 0.01, 0)
		near(t, "the distance in the end", thawed.Pose.X, 7, 0.03)
	}
}

func TestWheelsShrinkAndTick(t *testing.T) {
	r := record(t, cruising+"odometry: {slips: [{from: 5, to: 11, share: 0.1}], "+exact+"}")
	near(t, "the distance with a load", r.odometry("odom", 10).Pose.X, 10.5, 0.03)

	r = record(t, cruising+"odometry: {tick: 0.03, "+exact+"}")
	near(t, "the distance in ticks", r.odometry("odom", 10).Pose.X, r.Truth(sim.Stamp(10)).X, 0.031)
	for _, event := range r.events["odom"] {
		near(t, "what is left of whole ticks", math.Remainder(event.Reading.(*localization.Odometry).Pose.X, 0.03), 0, 1e-9)
	}
}

func TestAGyroWarmsFlipsAndDies(t *testing.T) {
	r := record(t, `
duration: 10
drive: {moves: [{for: 10, turn: 0.5}]}
imu: {gyro_noise: 0, gyro_scale: -1, gyro_bias_ramp: 0.01, dead_gyro: [{from: 6, to: 8}]}`)
	for seconds, want := range map[float64]float64{2: -0.48, 7: 0, 9: -0.41} {
		near(t, "the rate", readingAt[*localization.IMU](r, "imu", seconds).YawRate, want, 1e-3)
	}
}

func TestHeadingsErrAsStated(t *testing.T) {
	const compass = "duration: 10\nstart: {yaw: 1}\nheading: {noise: 0.001, states_variance: true, offset: 0.2, jumps: [{from: 4, to: 6, by: {yaw: 0.5}}]"
	plain, asIMU := record(t, compass+"}"), record(t, compass+", as_imu: true}")
	for seconds, want := range map[float64]float64{2: 1.2, 5: 1.7, 8: 1.2} {
		heading := readingAt[*localization.Heading](plain, "heading", seconds)
		near(t, "the heading", heading.Yaw, want, 0.005)
		same := localization.IMU{HasYawRate: true, HasYaw: true, Yaw: heading.Yaw, YawVariance: 1e-6}
		if got := readingAt[*localization.IMU](asIMU, "heading", seconds); *got != same {
			t.Errorf("as an IMU it reads %+v, want %+v", got, same)
		}
	}
}

func TestFixesJumpAndLackAnOrientation(t *testing.T) {
	const source = "duration: 10\nstart: {yaw: 1}\npose: {noise: 0, yaw_noise: 0, jumps: [{from: 4, to: 6, by: {x: 2, y: -1, yaw: 0.5}}]"
	r := record(t, source+"}")
	for seconds, want := range map[float64]localization.Pose{2: {Yaw: 1}, 5: {X: 2, Y: -1, Yaw: 1.5}, 8: {Yaw: 1}} {
		near(t, "the fix's miss", apart(readingAt[*localization.PoseFix](r, "pose", seconds).Pose, want), 0, 1e-9)
	}
	if got := readingAt[*localization.PoseFix](record(t, source+", no_yaw: true}"), "pose", 2); *got != (localization.PoseFix{NoYaw: true}) {
		t.Errorf("without an orientation it reads %+v", got)
	}
}

func TestFixesChangeTheirQualityAndMisstateIt(t *testing.T) {
	r := record(t, "duration: 2000\nstep: 1\ngnss: {noise: 0.1, drift: 0, stated_scale: 0.5, spells: [{from: 1000, to: 2001, scale: 20}]}")
	fixes := r.events["gnss"]
	for sigma, half := range map[float64][]sim.Event{0.1: fixes[:len(fixes)/2], 2: fixes[len(fixes)/2:]} {
		var errors []float64
		for _, event := range half {
			fix := event.Reading.(*localization.PositionFix)
			errors = append(errors, fix.X)
			near(t, "the stated error", math.Sqrt(fix.Covariance[0][0]), sigma/2, 1e-9)
		}
		near(t, "the true error", stat.StdDev(errors, nil), sigma, sigma/10)
	}
}

func TestAnchorsAreBiasedHiddenAndHigherThanMapped(t *testing.T) {
	const anchors = `
duration: 10
landmarks: {flat_map: true, list: [{id: 1, x: 4, z: 3}, {id: 2, y: 4, z: 3}]}
detectors: [{measures: range, range_is: slant, range_noise: 0, `
	r := record(t, anchors+"detours: [{id: 2, from: 4, to: 6, excess: 0.7}]}]")
	near(t, "the mapped height", r.Map.Landmarks()[0].Z, 0, 0)
	near(t, "the range in plain view", r.sightings(5)[0].Range, 5, 1e-9)
	near(t, "the hidden range", r.sightings(5)[1].Range, 5.7, 1e-9)
	near(t, "that range afterwards", r.sightings(7)[1].Range, 5, 1e-9)

	r = record(t, anchors+"range_drift: 0.1, drift_time: 1e9, drift_distance: 1e9}]")
	early, late := r.sightings(0), r.sightings(9)
	near(t, "a steady bias later", late[0].Range, early[0].Range, 1e-4)
	if math.Abs(early[0].Range-early[1].Range) < 0.01 {
		t.Errorf("two anchors share their bias: %+v", early)
	}
}

func TestScreensAndCoversHideLandmarks(t *testing.T) {
	r := record(t, `
duration: 10
landmarks: {list: [{id: 1, x: 4}, {id: 2, x: 1}, {id: 3, x: 4, y: 3}]}
detectors: [{covered: [{from: 4, to: 6}], screens: [{from: {x: 2, y: -1}, to: {x: 2, y: 1}}]}]`)
	if seen := r.sightings(1); len(seen) != 2 || seen[0].ID != "2" || seen[1].ID != "3" {
		t.Errorf("past the screen it sees %+v", seen)
	}
	if seen := r.sightings(5); len(seen) != 0 {
		t.Errorf("under a cover it sees %+v", seen)
	}
}

func TestLandmarksAreMovedMisprintedAndSeenAskew(t *testing.T) {
	r := record(t, `
duration: 10
landmarks:
  list: [{id: 1, x: 2}, {id: 2, x: 4}]
  moved: [{id: 1, at: 5, by: &shelf {x: 0.4}}, {id: 2, at: 5, by: *shelf}]
  misprints: [{id: 2, shows: 1}]
detectors: [{range_noise: 0, bearing_noise: 0, mount_error: {yaw: 0.05}}]`)
	for i, before := range r.sightings(1) {
		near(t, "the move", r.sightings(6)[i].Range-before.Range, 0.4, 1e-9)
		near(t, "the bearing", before.Bearing, -0.05, 1e-9)
		if before.ID != "1" {
			t.Errorf("landmark %d shows id %s", i+1, before.ID)
		}
	}
	if _, found := r.Map.Find("2"); !found {
		t.Error("the map knows of the misprint")
	}
}

func TestACodeRightUnderTheSensorHasAnyBearing(t *testing.T) {
	r := record(t, "duration: 200\nlandmarks: {list: [{id: 1}]}\ndetectors: [{min_range: 0, range_noise: 0, bearing_noise: 0, position_noise: 0.002}]")
	var bearings, ahead []float64
	for _, event := range r.events["landmarks"] {
		s := event.Reading.(*localization.Sightings).List[0]
		bearings, ahead = append(bearings, s.Bearing), append(ahead, s.Range*math.Cos(s.Bearing))
	}
	near(t, "the spread of bearings", stat.StdDev(bearings, nil), math.Pi/math.Sqrt(3), 0.1)
	near(t, "the spread of positions", stat.StdDev(ahead, nil), 0.002, 0.0002)
}

func TestDriversStampLateAndInBatches(t *testing.T) {
	r := record(t, cruising+"odometry: {batch: 0.2}\nvisual_odometry: {stamp_jitter: 0.04}")
	for i, event := range r.events["odom"] {
		if want := sim.Stamp(0.2 * float64((i+3)/4)); event.Stamp != want || event.Arrival != want {
			t.Fatalf("message %d is stamped %g s and arrives at %g s", i, sim.Seconds(event.Stamp), sim.Seconds(event.Arrival))
		}
	}
	var delays []float64
	for i, event := range r.events["vo"] {
		delays = append(delays, sim.Seconds(event.Stamp)-float64(i)/20)
	}
	near(t, "the least delay", slices.Min(delays), 0.001, 0.001)
	near(t, "the most delay", slices.Max(delays), 0.039, 0.001)
}

func TestARunGivesThePoseOfABatchWhenAllOfItIsIn(t *testing.T) {
	heard, steps := 0, 0
	_, err := sim.Run(parse(t, cruising+"odometry: {batch: 0.2}"), sim.Trial{
		Heard: func(sim.Event) { heard++ },
		Each: func(step sim.Step) {
			steps++
			near(t, "the count of messages", float64(heard), 1+20*step.Seconds, 1e-6)
		},
	})
	if err != nil || steps < 50 {
		t.Errorf("%d poses, and %v", steps, err)
	}
}
