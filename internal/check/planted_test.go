package check_test

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"landmark_ekf/internal/check"
	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/safefile"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/localization"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(file string, assignments ...string) *params.Set {
	args := params.Arguments{Offline: true}
	if file != "" {
		args.Sources = append(args.Sources, params.Source{File: file})
	}
	for _, assignment := range assignments {
		args.Sources = append(args.Sources, params.Source{Assignment: assignment})
	}
	return must(params.Load(args))
}

func examine(t *testing.T, bag string, set *params.Set) []check.Finding {
	t.Helper()
	findings, _, err := check.Bag(bag, set, replay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// recording is a folder that simulate wrote.
type recording string

func simulate(t *testing.T, scenario sim.Scenario) recording {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	if err := simbag.Write(dir, scenario); err != nil {
		t.Fatal(err)
	}
	return recording(dir)
}

func (r recording) file(name string) string { return filepath.Join(string(r), name) }

func (r recording) check(t *testing.T, assignments ...string) []check.Finding {
	t.Helper()
	return examine(t, r.file(simbag.BagFolder), load(r.file(simbag.ParamsFile), assignments...))
}

func (r recording) editMap(t *testing.T, edit func(*localization.Landmark)) {
	t.Helper()
	landmarks := slices.Clone(must(mapfile.Read(r.file(simbag.MapFile))).Landmarks())
	for i := range landmarks {
		edit(&landmarks[i])
	}
	if err := safefile.Write(r.file(simbag.MapFile), func(w io.Writer) error { return mapfile.WriteCSV(w, landmarks) }); err != nil {
		t.Fatal(err)
	}
}

func text(findings []check.Finding) string {
	var b strings.Builder
	_ = check.Write(&b, findings) // a Builder does not fail
	return b.String()
}

// expect requires exactly these faults, each given as "severity fault", and text that matches the pattern.
func expect(t *testing.T, findings []check.Finding, pattern string, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		if f.Severity > check.Note {
			got = append(got, f.Severity.String()+" "+string(f.Fault))
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) || !regexp.MustCompile("(?s)"+pattern).MatchString(text(findings)) {
		t.Errorf("want %q matching %q, got\n%s", want, pattern, text(findings))
	} else if len(want) > 0 {
		t.Logf("\n%s", text(findings))
	}
}

const degrees = 180 / math.Pi

func camera(s *sim.Scenario) *sim.Detector {
	d := &s.Detectors[0]
	d.FieldOfView, d.MaxRange = 1.4, 8
	return d
}

func standing(s *sim.Scenario) *sim.Detector {
	s.Drive.Wander, s.Duration = nil, 10
	return &s.Detectors[0]
}

func baseClock(ahead float64) func(*sim.Scenario) {
	return func(s *sim.Scenario) { s.Odometry.TimeOffset, s.IMU.TimeOffset = ahead, ahead }
}

func withHeading(offset float64) func(*sim.Scenario) {
	return func(s *sim.Scenario) {
		s.Heading = &sim.Headings{Timing: sim.Timing{Rate: 5}, Noise: 0.01, Offset: offset}
	}
}

func withLaser(s *sim.Scenario) *sim.Laser {
	d := &s.Detectors[0]
	d.Laser, d.RangeNoise, d.Mount = &sim.Laser{Beams: 360, Radius: 0.12}, 0.01, sim.Pose{}
	return d.Laser
}

func oneTag(s *sim.Scenario) {
	s.Landmarks = sim.Landmarks{On: sim.Ceiling, List: []sim.Landmark{{ID: 1, X: 1, Y: 2, Z: 4, Yaw: 1}, {ID: 2, X: 30, Z: 4}, {ID: 3, Y: 30, Z: 4}}}
	d := &s.Detectors[0]
	d.Camera, d.FieldOfView = &sim.Camera{Pitch: -math.Pi / 2, TiltNoise: 0.005, SpinNoise: 0.004}, 2
}

func inMillimetres(l *localization.Landmark) { l.X, l.Y = 1000*l.X, 1000*l.Y }

func TestEachPlantedFaultIsNamedAlone(t *testing.T) {
	type scenario = sim.Scenario
	one := func(fault string) []string { return []string{fault} }
	for _, c := range []struct {
		name    string
		plant   func(*scenario)
		editMap func(*localization.Landmark)
		set     []string
		want    []string
		pattern string
		cured   bool // check must give lines that cure it
	}{
		{name: "missing topic", set: one("sensors.imu.topic:=imu/data"), want: one("error topic"), pattern: `/imu/data.*imu.topic:=/imu\n`, cured: true},
		{name: "missing mount", plant: func(s *scenario) { s.Detectors[0].NoTransform = true }, want: one("warning transform"), pattern: `landmarks_link.*landmarks.mount: \[0.1[3-6]`, cured: true},
		{name: "missing mount, standing", plant: func(s *scenario) { standing(s).NoTransform = true }, want: one("error transform"), pattern: `These zeros`, cured: true},
		{name: "missing odometry transform", plant: func(s *scenario) { s.Odometry.NoTransform = true }, pattern: `^note.*publish_odom_tf: true`},
		{name: "odometry transform under another name", set: one("odom_frame:=wheels"), want: one("warning transform"), pattern: `wheels to base_link.*odom_frame:=odom`, cured: true},

		{name: "bearings in degrees", plant: func(s *scenario) { camera(s).BearingScale = degrees }, want: one("error degrees"), pattern: `landmarks.angle_unit: deg`, cured: true},
		{name: "bearings in degrees, standing", plant: func(s *scenario) { standing(s).BearingScale = degrees }, want: one("error degrees"), cured: true},
		{name: "bearings not in degrees", set: one("sensors.landmarks.angle_unit:=deg"), want: one("error degrees"), pattern: `-p .*angle_unit:=rad`, cured: true},
		{name: "gyro in degrees", plant: func(s *scenario) { s.IMU.GyroScale = degrees }, want: one("error degrees"), pattern: `imu.angle_unit: deg`, cured: true},
		{name: "gyro flipped", plant: func(s *scenario) { s.IMU.GyroScale = -1 }, want: one("error flipped"), pattern: `imu.clockwise: true`, cured: true},
		{name: "gyro dead", plant: func(s *scenario) { s.IMU.GyroScale, s.IMU.GyroBias = 0, 0 }, want: one("error sensor"), cured: true},
		{name: "bearings flipped", plant: func(s *scenario) { s.Detectors[0].BearingScale = -1 }, want: one("error flipped"), pattern: `landmarks.clockwise: true`, cured: true},
		{name: "bearings flipped, camera", plant: func(s *scenario) { camera(s).BearingScale = -1 }, want: one("error flipped"), cured: true},
		{name: "bearings flipped, standing", plant: func(s *scenario) { standing(s).BearingScale = -1 }, want: one("error flipped"), cured: true},
		{name: "bearings flipped, no ids", plant: func(s *scenario) { d := &s.Detectors[0]; d.BearingScale, d.NoIDs, d.Clutter = -1, true, 1 }, want: one("error flipped"), cured: true},
		{name: "bearings flipped, no ranges", plant: func(s *scenario) { d := &s.Detectors[0]; d.BearingScale, d.Measures = -1, sim.BearingOnly }, want: one("error flipped"), cured: true},
		{name: "positions flipped", plant: func(s *scenario) { d := &s.Detectors[0]; d.BearingScale, d.Message = -1, sim.LandmarkList }, want: one("error flipped"), cured: true},
		{name: "millimetres", plant: func(s *scenario) { camera(s).RangeScale = 1000 }, want: one("error length-unit"), pattern: `length_unit: mm`, cured: true},
		{name: "millimetres, standing", plant: func(s *scenario) { standing(s).RangeScale = 1000 }, want: one("error length-unit"), pattern: `length_unit: mm`, cured: true},
		{name: "millimetres, no bearings", plant: func(s *scenario) { d := &s.Detectors[0]; d.RangeScale, d.Measures = 1000, sim.RangeOnly }, want: one("error length-unit"), pattern: `length_unit: mm`, cured: true},
		{name: "centimetres", plant: func(s *scenario) { s.Detectors[0].RangeScale = 100 }, want: one("error length-unit"), pattern: `length_unit: cm`, cured: true},
		{name: "odometry in millimetres", plant: func(s *scenario) { s.Odometry.SpeedScale = 0.001 }, want: one("error length-unit"), pattern: `odom is not in metres`},
		{name: "everything at once", plant: func(s *scenario) {
			d := &s.Detectors[0]
			d.RangeScale, d.BearingScale, d.TimeOffset, s.IMU.GyroScale = 1000, -degrees, -0.7, -degrees
		}, want: []string{"error length-unit", "error degrees", "error flipped", "error clock-offset", "error degrees", "error flipped"}, cured: true},

		{name: "optical axes", plant: func(s *scenario) { d := camera(s); d.Message, d.OpticalAxes = sim.LandmarkList, true }, want: one("error optical-axes"), pattern: `axes: optical`, cured: true},
		{name: "optical axes, raised tags", plant: func(s *scenario) {
			d := camera(s)
			d.Message, d.OpticalAxes, s.Landmarks.Height = sim.LandmarkList, true, 1.5
		}, want: one("error optical-axes"), cured: true},
		{name: "optical axes that the node finds out", plant: func(s *scenario) { d := camera(s); d.Message, d.OpticalAxes = "aruco", true },
			want: one("warning optical-axes"), pattern: `other axes than its set-up says.*axes: optical`, cured: true},
		{name: "sensor faces backwards", plant: func(s *scenario) { camera(s).MountError.Yaw = math.Pi }, want: one("error turned-mount"), pattern: `half a turn.*mount: \[0.15, .*3.1416\]`, cured: true},

		{name: "clock behind", plant: func(s *scenario) { s.Detectors[0].TimeOffset = -0.5 }, want: one("error clock-offset"), pattern: `behind.*time_offset: -0.(4[7-9]|5)`, cured: true},
		{name: "clock ahead", plant: func(s *scenario) { camera(s).TimeOffset = 0.8 }, want: one("error clock-offset"), pattern: `ahead.*time_offset: 0.(7[7-9]|8)`, cured: true},
		{name: "clock a little behind", plant: func(s *scenario) { s.Detectors[0].TimeOffset = -0.2 }, want: one("warning clock-offset"), cured: true},
		{name: "clock 3 s behind", plant: func(s *scenario) { s.Detectors[0].TimeOffset = -3 }, want: one("error clock-offset"), pattern: `(3.0|2.9)\d s behind.*chrony`},
		{name: "clock an hour ahead", plant: func(s *scenario) { s.Detectors[0].TimeOffset = 3600 }, want: one("error clock-offset"), pattern: `3599.9 s ahead`},
		{name: "base's clock 2 s behind", plant: baseClock(-2), want: one("error clock-offset"), pattern: `odom is 1.9\d s behind that of landmarks`},
		{name: "base's clock 5 s ahead", plant: baseClock(5), want: one("error clock-offset"), pattern: `odom is 5.0\d s ahead of that of landmarks`},
		{name: "base's clock an hour behind", plant: baseClock(-3600), want: one("error clock-offset"), pattern: `odom is 3599.9 s behind`},
		{name: "odometry in batches", plant: func(s *scenario) { s.Odometry.Batch, s.IMU.Batch = 0.25, 0.25 }, pattern: `^$`},
		{name: "a slow detector", plant: func(s *scenario) { s.Detectors[0].Latency = 1.5 }, pattern: `^$`},
		{name: "a detector slower than the history", plant: func(s *scenario) { s.Detectors[0].Latency = 3 }, set: one("history:=2"), want: one("error late"), cured: true},
		{name: "gyro's clock", plant: func(s *scenario) { s.IMU.TimeOffset = -0.6 }, want: one("error clock-offset"), pattern: `imu is 0.(59|6[01]) s behind`},

		{name: "heading flipped", plant: withHeading(0), set: one("sensors.heading.clockwise:=true"), want: one("error flipped"), cured: true},
		{name: "heading from north", plant: withHeading(-math.Pi / 2), want: one("error heading-offset"), pattern: `yaw_offset: 1.5[6-8]`, cured: true},
		{name: "IMU on its side", set: one("sensors.imu.mount:=[0, 0, 0, 1.57, 0, 0]"), want: one("error transform"), pattern: `gravity.*-p 'sensors.imu.mount:=\[`, cured: true},
		{name: "two sensors on one topic", set: one("sensors:={one: {kind: imu, topic: imu}, two: {kind: imu, topic: imu}}"), want: one("error parameters"), cured: true},

		{name: "dead twist", plant: func(s *scenario) { s.Odometry.DeadTwist = true }, want: one("warning dead-twist"), pattern: `adds up to 0.0 m`},
		{name: "spikes", plant: func(s *scenario) { s.Odometry.Spikes = 0.005 }, want: one("warning spikes"), pattern: `120 rad/s`},
		{name: "reset", plant: func(s *scenario) { s.Odometry.Resets = []float64{30} }, want: one("warning odometry-reset"), pattern: `at 30.\d s`},
		{name: "gap", plant: func(s *scenario) { s.Odometry.Dropouts = []sim.Window{{From: 20, To: 24}} }, want: one("warning gaps"), pattern: `longest is 4.\d s`},
		{name: "stall", plant: func(s *scenario) { s.Detectors[0].Stalls = []sim.Window{{From: 20, To: 24}} }, want: one("warning late")},
		{name: "skid steering", plant: func(s *scenario) { s.Odometry.TurnScale = 0.5 }, want: one("warning wheel-slip"), pattern: `turn_scale: 0.(49|5)`, cured: true},

		{name: "kidnap", plant: func(s *scenario) { s.Kidnaps = []sim.Kidnap{{At: 20, To: sim.Pose{X: 4, Y: -3, Yaw: 2}}} },
			want: one("warning found-elsewhere"), pattern: `jumped.*wrong by \d.\d\d m.*t = (19|20).\d s`},
		{name: "stuck", plant: func(s *scenario) { s.Stuck = []sim.Window{{From: 8, To: 12}} }, want: one("warning slipped"), pattern: `corrected by [12].\d\d m`},
		{name: "small slip", plant: func(s *scenario) { s.Stuck = []sim.Window{{From: 8, To: 8.6}} }, pattern: `^note \[slipped\]`},
		{name: "frozen visual odometry", plant: func(s *scenario) {
			visual := *s.Odometry
			visual.Freezes, s.VisualOdometry = []sim.Window{{From: 8, To: 14}}, &visual
		}, want: one("warning set-aside"), pattern: `Sensor vo was set aside.*agreed again`},
		{name: "compass from another zero", plant: func(s *scenario) { s.IMU.AbsoluteYaw, s.IMU.YawNoise, s.IMU.YawOffset = true, 0.01, 2 },
			want: one("error heading-offset"), cured: true},
		{name: "heights left out", plant: func(s *scenario) {
			s.Detectors[0].Measures, s.Detectors[0].RangeIs, s.Landmarks.Height, s.Landmarks.FlatMap = sim.RangeOnly, "slant", 3, true
		}, want: one("warning heights"), pattern: `[23].\d m above`, cured: true},
		{name: "id printed twice", plant: func(s *scenario) {
			s.Landmarks.List, s.Landmarks.Misprints = []sim.Landmark{{ID: 1, X: -6}, {ID: 2, X: 6, Unmapped: true}}, []sim.Misprint{{ID: 2, Shows: 1}}
			s.Duration = 120
		}, want: one("error moved-landmark"), pattern: `Landmark 1 is seen in two places.*printed twice[^\n]*\n\n$`},

		{name: "no id is in the map", editMap: func(l *localization.Landmark) { l.ID += "00" }, want: one("error unknown-ids"), pattern: `100 % of the sightings.*The map has 100, 200`},
		{name: "one id is not in the map", plant: func(s *scenario) { s.Landmarks.List = []sim.Landmark{{ID: 7, X: 1, Y: 2, Unmapped: true}} },
			want: one("warning unknown-ids"), pattern: `Below .*landmarks.csv:17, add\n7,(0.9|1.0)\d,(1.9|2.0)\d`, cured: true},
		{name: "moved landmark", plant: func(s *scenario) {
			s.Landmarks.List, s.Landmarks.Moved = []sim.Landmark{{ID: 7, X: 1, Y: 2}}, []sim.Moved{{ID: 7, By: sim.Point{X: 0.5, Y: -0.5}}}
		}, want: one("error moved-landmark"), pattern: `Landmark 7 .*landmarks.csv:2 with\n7,1.[45]\d,1.[45]\d`, cured: true},
		{name: "moved landmark, no ids", plant: func(s *scenario) {
			s.Landmarks.List, s.Landmarks.Moved = []sim.Landmark{{ID: 7, X: 1, Y: 2}}, []sim.Moved{{ID: 7, By: sim.Point{X: 0.5, Y: -0.5}}}
			s.Detectors[0].NoIDs, s.Detectors[0].Clutter = true, 1
		}, want: one("error moved-landmark"), pattern: `Landmark 7 .*\n7,1.[45]\d,1.[45]\d`, cured: true},
		{name: "a reflector beside a landmark", plant: func(s *scenario) {
			s.Landmarks.List, s.Detectors[0].NoIDs = []sim.Landmark{{ID: 7, X: 1, Y: 2}, {ID: 8, X: 1.5, Y: 1.5, Unmapped: true}}, true
		}, pattern: `^$`},
		{name: "too few landmarks", plant: func(s *scenario) {
			s.Landmarks = sim.Landmarks{List: []sim.Landmark{{ID: 1, X: 1, Y: 2}, {ID: 2, X: 30}, {ID: 3, Y: 30}}}
		}, want: one("error few-landmarks")},
		{name: "one tag, and no yaw", plant: oneTag, editMap: func(l *localization.Landmark) { l.HasYaw = false },
			want: one("error few-landmarks"), pattern: `column yaw`},
		{name: "one tag with its yaw", plant: oneTag, pattern: `^$`},
		{name: "poles in a scan", plant: func(s *scenario) { withLaser(s) }, pattern: `^$`},
		{name: "a laser taken for upright", plant: func(s *scenario) { withLaser(s).UpsideDown = true }, set: one("sensors.landmarks.mount:=[0,0,0]"),
			want: one("error flipped"), cured: true},
		{name: "tape, and no intensities", plant: func(s *scenario) {
			withLaser(s).Walls, s.Landmarks = &sim.Area{Min: sim.Point{X: -5, Y: -5}, Max: sim.Point{X: 5, Y: 5}}, sim.Landmarks{List: []sim.Landmark{{ID: 1, X: 5.1}, {ID: 2, Y: 5.1}}}
		}, want: one("error few-landmarks"), pattern: `no intensities`},
		{name: "a slope", plant: func(s *scenario) { s.Ground.Slope, s.IMU.Orientation = 0.14, true }, pattern: `^$`},
		{name: "an IMU askew", plant: func(s *scenario) { s.IMU.PitchError = 0.1 }, want: one("warning turned-mount"), pattern: `tilt of 5\.\d°`},
		{name: "odometry read from /tf", set: one("sensors.odom.topic:=/tf"), pattern: `^$`},
		{name: "odometry only on /tf", set: one("sensors.odom.topic:=wheels"), plant: func(s *scenario) { s.Odometry.OnlyTransform = true },
			want: one("error topic"), pattern: `odom.topic:=/tf`, cured: true},
		{name: "parts of the odometry", set: []string{"sensors.odom.use:=[forward]", "sensors.imu.use:=[turn]"}, pattern: `^$`},
		{name: "no landmark at all", plant: func(s *scenario) { s.Detectors[0].Misses = 1 }, want: one("error few-landmarks")},
		{name: "no map", set: one("landmark_map:=''"), want: one("error map"), pattern: `no landmark map`},
		{name: "mirrored map", editMap: func(l *localization.Landmark) { l.Y = -l.Y }, want: one("error map"), pattern: `mirrored`},
		{name: "map in feet", editMap: func(l *localization.Landmark) { l.X, l.Y = l.X/0.3048, l.Y/0.3048 }, want: one("error length-unit"), pattern: `in feet.*3.2\d+ times`, cured: true},
		{name: "map in millimetres", editMap: inMillimetres, want: one("error length-unit"), pattern: `^error .*The map is in millimetres`, cured: true},
		{name: "map in millimetres, no bearings", plant: func(s *scenario) { s.Detectors[0].Measures = sim.RangeOnly }, editMap: inMillimetres,
			want: one("error length-unit"), pattern: `^error .*in millimetres`, cured: true},
		{name: "map of another place", editMap: func(l *localization.Landmark) { l.X, l.Y = 7*math.Sin(99*l.X), 7*math.Sin(99*l.Y) }, want: one("error map"), pattern: `does not match`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := sim.Named("room")
			if s.Duration = 45; c.plant != nil {
				c.plant(&s)
			}
			run := simulate(t, s)
			if c.editMap != nil {
				run.editMap(t, c.editMap)
			}
			findings := run.check(t, c.set...)
			// Whatever line is suggested must cure the fault.
			if expect(t, findings, c.pattern, c.want...); c.cured || slices.ContainsFunc(findings, func(f check.Finding) bool { return f.Changes != nil }) {
				expect(t, run.check(t, append(c.set, paste(t, findings)...)...), "")
			}
		})
	}
}

func TestHealthySimulationsAreQuiet(t *testing.T) {
	scenarios := map[string]sim.Scenario{}
	for _, name := range []string{"warehouse", "room", "camera", "reflectors", "beacons", "tunnel"} {
		scenario := sim.Named(name)
		scenario.Odometry.Spikes, scenario.Odometry.Slips = 0, nil
		scenarios[name] = scenario
	}
	for seed := range uint64(8) {
		scenarios[fmt.Sprint("robot ", seed)] = sim.RandomRobot(seed)
	}
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, simulate(t, scenario).check(t), "^$")
		})
	}
}

func TestSetupsThatAreValidButUnlikely(t *testing.T) {
	const square = "1,0,0\n2,4,0\n3,4,4\n4,0,4\n"
	for _, c := range []struct {
		landmarks, assignment, want, pattern string
	}{
		{square + "5,4,4", "", "warning map", `3 and 5 are in the same place.*map.csv:6`},
		{square + "5,415,2", "", "warning map", `5 is far from the others.*map.csv:6`},
		{"1,0,0\n2,4000,0\n3,4000,4000", "", "warning length-unit", "millimetres"},
		{"1,10.0001,45.0001\n2,10.0002,45.0003\n3,10.0004,45.0001", "", "warning length-unit", "latitude"},
		{"1,0,0", "", "warning few-landmarks", "only one"},
		{square, "initial_pose:=[1500, 2000, 0]", "warning parameters", "far off the map"},
		{square, "sensors.landmarks.enabled:=false", "warning parameters", "map is not used"},
		{square, "sensors:={left: {kind: odometry, topic: odom}, right: {kind: odometry, topic: /odom}}", "error parameters", "both read /odom"},
	} {
		path := filepath.Join(t.TempDir(), "map.csv")
		if err := os.WriteFile(path, []byte("id,x,y\n"+c.landmarks), 0o600); err != nil {
			t.Fatal(err)
		}
		expect(t, check.Setup(load("", "landmark_map:="+path, cmp.Or(c.assignment, "history:=6"))), c.pattern, c.want)
	}
}
