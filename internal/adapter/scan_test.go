package adapter_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const laserScan = "sensor_msgs/LaserScan"

// roomScan returns a scan of 1,080 beams in a room with 20 posts.
func roomScan(t testing.TB, settings string) msgs.LaserScan {
	t.Helper()
	scenario, err := sim.Parse([]byte(`
landmarks: {scatter: 20, area: {min: {x: -7, y: -5}, max: {x: 7, y: 5}}}
detectors: [{max_range: 20, range_noise: 0.01, laser: {radius: 0.06, walls: {min: {x: -8, y: -6}, max: {x: 8, y: 6}}, ` + settings + `}}]`))
	if err != nil {
		t.Fatal(err)
	}
	simulation, _ := sim.New(scenario)
	var scan sim.Scan
	for range simulation.Events() {
		simulation.Scan(0, &scan)
		break
	}
	return msgs.LaserScan{
		Header: msgs.Header{Stamp: 10 * second, Frame: "base"}, AngleMin: scan.FirstAngle, AngleIncrement: scan.AngleStep, TimeIncrement: scan.TimeStep,
		RangeMin: 0.1, RangeMax: 20, Ranges: scan.Ranges, Intensities: scan.Intensities,
	}
}

func (r *rig) encodeScan(scan msgs.LaserScan) []byte {
	plan, err := msgs.Compile(r.layout, scan.Bind)
	if err != nil {
		r.Fatal(err)
	}
	return plan.Append(nil)
}

func (r *rig) scan(scan msgs.LaserScan) (found []localization.Sighting, err error) {
	r.stamps = nil
	err = r.Read(r.encodeScan(scan), func(stamp localization.Time, reading localization.Reading) {
		r.stamps, found = append(r.stamps, stamp), slices.Clone(reading.(*localization.Sightings).List)
	})
	return found, err
}

// turn gives the environment an odometry that turns on the spot at 1 rad/s, up to the scan's stamp.
func turn(t testing.TB, env *adapter.Environment) {
	odometry := newRig(t, env, adapter.Odometry, "nav_msgs/Odometry")
	for i := -5; i <= 0; i++ {
		_, _ = odometry.send(driving.with(values{"header.stamp": 10*second + i*second/20, "pose.pose": place(0, 0, 0, 0, 0, float64(i)/20)}))
	}
}

func TestASweepIsMovedToItsMiddle(t *testing.T) {
	scan := roomScan(t, "bright: 200, dull: 50")
	still, _ := newRig(t, newEnvironment(), adapter.Landmarks, laserScan).scan(scan)
	r := newRig(t, newEnvironment(), adapter.Landmarks, laserScan)
	turn(t, r.env)
	turning, _ := r.scan(scan)
	if len(still) < 15 || len(turning) != len(still) || math.Abs(r.stamps[0].SecondsSince(10*second)-0.1) > 1e-3 {
		t.Fatalf("%d and %d sightings at %v", len(still), len(turning), r.stamps)
	}
	for i, s := range still { // the sweep takes 0.2 s, and is at its middle straight ahead
		if want := s.Bearing * (1 + 0.2/(2*math.Pi)); math.Abs(math.Remainder(turning[i].Bearing-want, 2*math.Pi)) > 2e-4 {
			t.Errorf("a post at %.4f rad is moved to %.4f, want %.4f", s.Bearing, turning[i].Bearing, want)
		}
	}
}

func TestTheMapChoosesBetweenReflectorsAndPoles(t *testing.T) {
	scan := roomScan(t, "dull: 50")
	nearest := slices.Index(scan.Ranges, slices.Min(scan.Ranges))
	scan.Intensities[nearest] = 200
	for verdict, want := range map[localization.Verdict]bool{localization.Used: false, localization.Unmatched: true} {
		r := newRig(t, newEnvironment(), adapter.Landmarks, laserScan)
		r.env.Landmarks, _ = localization.NewMap([]localization.Landmark{{ID: "1"}})
		var found []localization.Sighting
		for range 5 {
			found, _ = r.scan(scan)
			r.Judged(verdict)
		}
		if poles := len(found) > 1; poles != want || len(found) == 0 {
			t.Errorf("after %q it gives %d sightings", verdict, len(found))
		}
	}
}

func TestNoScanDoesHarm(t *testing.T) {
	clean := roomScan(t, "bright: 200, dull: 50")
	r := newRig(t, newEnvironment(), adapter.Landmarks, laserScan)
	r.fix("laser", tf.Identity)
	turn(t, r.env)
	want, _ := r.scan(clean)
	try := func(change func(*msgs.LaserScan)) error {
		scan := clean
		change(&scan)
		checkRead(t, r, r.encodeScan(scan))
		_, err := r.scan(scan)
		return err
	}
	for _, wild := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, -1, 1e-40, 3e38} {
		for field := range 7 {
			_ = try(func(s *msgs.LaserScan) {
				*[]*float64{&s.AngleMin, &s.AngleMax, &s.AngleIncrement, &s.TimeIncrement, &s.ScanTime, &s.RangeMin, &s.RangeMax}[field] = wild
			})
		}
		_ = try(func(s *msgs.LaserScan) { s.Ranges = slices.Repeat([]float64{wild, 2, wild}, 360) })
		_ = try(func(s *msgs.LaserScan) { s.Intensities = slices.Repeat([]float64{wild, 2, wild}, 360) })
	}
	for want, change := range map[error]func(*msgs.LaserScan){
		nil:                   func(s *msgs.LaserScan) { s.Intensities = s.Intensities[:500] },
		adapter.ErrScanAngles: func(s *msgs.LaserScan) { s.AngleIncrement = 0 },
		adapter.ErrTooLarge:   func(s *msgs.LaserScan) { s.Ranges = make([]float64, 1_000_000) },
	} {
		if err := try(change); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	var got []localization.Sighting
	for range 100 {
		got, _ = r.scan(clean)
	}
	if len(got) != len(want) {
		t.Errorf("afterwards it finds %d of %d reflectors", len(got), len(want))
	}
}

// scanReader returns what reads a scan once, from its bytes to its sightings, on a robot that turns.
func scanReader(t testing.TB, settings string) func() {
	r := newRig(t, newEnvironment(), adapter.Landmarks, laserScan)
	turn(t, r.env)
	data, found := r.encodeScan(roomScan(t, settings)), 0
	emit := func(_ localization.Time, reading localization.Reading) {
		found = len(reading.(*localization.Sightings).List)
	}
	return func() {
		if err := r.Read(data, emit); err != nil || found < 15 {
			t.Fatal(found, err)
		}
	}
}

var lasers = map[string]string{"reflectors": "bright: 200, dull: 50", "poles": "", "poles with intensities": "dull: 50", "32768 beams": "bright: 200, dull: 50, beams: 32768"}

func TestAScanAllocatesNothing(t *testing.T) {
	for name, settings := range lasers {
		if allocations := testing.AllocsPerRun(20, scanReader(t, settings)); allocations != 0 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	for name, settings := range lasers {
		b.Run(name, func(b *testing.B) {
			read := scanReader(b, settings)
			b.ReportAllocs()
			for b.Loop() {
				read()
			}
		})
	}
}
