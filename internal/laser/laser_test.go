package laser_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"landmark_ekf/internal/laser"
	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// onWalls are landmarks round a room of 12 by 8 m, facing into it.
const onWalls = `{on: wall, list: [{id: 1, x: -6, y: -1.7}, {id: 2, x: -6, y: 2.2}, {id: 3, x: 6, y: -2.5, yaw: 3.14159}, {id: 4, x: 6, y: 0.9, yaw: 3.14159},
  {id: 5, x: -3.1, y: -4, yaw: 1.5708}, {id: 6, x: 1.9, y: -4, yaw: 1.5708}, {id: 7, x: -1.2, y: 4, yaw: -1.5708}, {id: 8, x: 3.6, y: 4, yaw: -1.5708}]}`

// drive yields the scans of a robot in that room, whose walls are a gap behind the landmarks, and the landmarks as seen from the laser.
func drive(t testing.TB, gap, noise float64, settings string, each func(scan *laser.Scan, firstAngle float64, landmarks []localization.Pose)) {
	t.Helper()
	scenario, err := sim.Parse(fmt.Appendf(nil, `
duration: 20
drive: {speed: 1.5, route: [{x: 4.5, y: -2.8}, {x: 4.5, y: 2.8}, {x: -4.5, y: 2.8}, {x: -4.5, y: -2.8}]}
landmarks: %s
detectors: [{max_range: 20, range_noise: %g, laser: {instant: true, walls: {min: {x: -%g, y: -%g}, max: {x: %[3]g, y: %g}}, %s}}]`, onWalls, noise, 6+gap, 4+gap, settings))
	if err != nil {
		t.Fatal(err)
	}
	simulation, _ := sim.New(scenario)
	var raw sim.Scan
	for event := range simulation.Events() {
		simulation.Scan(0, &raw)
		var landmarks []localization.Pose
		for _, l := range simulation.Map.Landmarks() {
			landmarks = append(landmarks, simulation.Truth(event.Stamp).Between(localization.Pose{X: l.X, Y: l.Y}))
		}
		each(&laser.Scan{Step: raw.AngleStep, MinRange: 0.1, MaxRange: 20, Ranges: raw.Ranges, Intensities: raw.Intensities}, raw.FirstAngle, landmarks)
	}
}

// dimWithRange makes intensity fall so that a far reflector is darker than a near wall.
func dimWithRange(scan *laser.Scan) {
	for i, rng := range scan.Ranges {
		scan.Intensities[i] /= rng
	}
}

func loseEchoes(scan *laser.Scan) {
	for i := 0; i < len(scan.Ranges); i += 17 {
		scan.Ranges[i] = []float64{0, math.NaN(), math.Inf(1), scan.MaxRange}[i%4]
	}
}

func TestCentresAreFoundWithNoSetting(t *testing.T) {
	reflectors, poles := (*laser.Finder).Reflectors, (*laser.Finder).Poles
	for name, c := range map[string]struct {
		find       func(*laser.Finder) []laser.Target
		gap, noise float64
		laser      string
		change     func(*laser.Scan)
		leastFound float64 // share of the landmarks
	}{
		"posts by a wall":        {reflectors, 0.1, 0.01, "radius: 0.05, bright: 255, dull: 150", nil, 0.9},
		"a coarse, noisy laser":  {reflectors, 0.1, 0.03, "radius: 0.05, bright: 1, dull: 0.3, beams: 360", nil, 0.65},
		"a flag for reflectors":  {reflectors, 2, 0.01, "radius: 0.04, bright: 8192, clockwise: true", loseEchoes, 0.85},
		"intensity that falls":   {reflectors, 0.2, 0.01, "radius: 0.05, bright: 9000, dull: 2000", dimWithRange, 0.9},
		"tape on a wall":         {reflectors, 0, 0.02, "radius: 0.1, tape: true, bright: 65535, dull: 30000", nil, 0.9},
		"free-standing plates":   {reflectors, 1, 0.01, "radius: 0.1, tape: true, bright: 100, dull: 20", nil, 0.9},
		"thin poles":             {poles, 1, 0.01, "radius: 0.05", loseEchoes, 0.85},
		"pillars":                {poles, 2, 0.02, "radius: 0.35, beams: 720", nil, 0.85},
		"poles in an open field": {poles, 100, 0.02, "radius: 0.1, beams: 360", nil, 0.85},
	} {
		var finder laser.Finder
		var inView, found, wrong, bias, squares float64
		drive(t, c.gap, c.noise, c.laser, func(scan *laser.Scan, firstAngle float64, landmarks []localization.Pose) {
			if c.change != nil {
				c.change(scan)
			}
			finder.Take(scan)
			inView += float64(len(landmarks))
			for _, target := range c.find(&finder) {
				sin, cos := math.Sincos(firstAngle + target.Beam*scan.Step)
				miss := func(l localization.Pose) float64 { return math.Hypot(l.X-target.Range*cos, l.Y-target.Range*sin) }
				if i := slices.IndexFunc(landmarks, func(l localization.Pose) bool { return miss(l) < 0.25 }); i < 0 {
					wrong++
				} else {
					found, bias, squares = found+1, bias+target.Range-math.Hypot(landmarks[i].X, landmarks[i].Y), squares+math.Pow(miss(landmarks[i]), 2)
				}
			}
		})
		rms := math.Sqrt(squares / found)
		t.Logf("%-24s found %.2f, false %.3f, range bias %+.4f m, error %.4f m", name, found/inView, wrong/found, bias/found, rms)
		if found < c.leastFound*inView || wrong > 0.01*found || math.Abs(bias/found) > 0.01 || rms > 0.015+1.5*c.noise {
			t.Errorf("%s are not found well", name)
		}
	}
}

func TestIntensitiesThatSayNothingGiveNoReflectors(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, intensity := range map[string]func(rng float64) float64{
		"zero":     func(float64) float64 { return 0 },
		"constant": func(float64) float64 { return 47 },
		"speckled": func(float64) float64 { return math.Round(100 + 15*random.NormFloat64()) },
		"falling":  func(rng float64) float64 { return 3000 / rng * (1 + 0.1*random.NormFloat64()) },
	} {
		var finder laser.Finder
		scans, found := 0, 0
		drive(t, 1, 0.01, "dull: 1", func(scan *laser.Scan, _ float64, _ []localization.Pose) {
			for i, rng := range scan.Ranges {
				scan.Intensities[i] = intensity(rng)
			}
			finder.Take(scan)
			scans, found = scans+1, found+len(finder.Reflectors())
		})
		if found > scans/20 {
			t.Errorf("%s: %d reflectors in %d scans", name, found, scans)
		}
	}
}

func TestWhatTheRobotCarriesIsNoLandmark(t *testing.T) {
	var body laser.Body
	strut := laser.Target{Beam: 100, Range: 0.2}
	for i := range 70 {
		driven := 0.06 * float64(max(i-50, 0)) // until then its wheels spin in vain
		pole, wall := laser.Target{Range: 1.4 - driven}, laser.Scan{Step: 0.01, MaxRange: 20, Ranges: slices.Repeat([]float64{5 - driven}, 200)}
		got := body.Remove([]laser.Target{strut, pole}, &wall, 0.06)
		if !slices.Contains(got, pole) || i <= 50 && len(got) != 2 || i >= 60 && len(got) != 1 {
			t.Fatalf("scan %d gives %v", i, got)
		}
	}
}

// FuzzFinder gives a finder that has learnt a room any scan, as float32s. Its targets must lie in the scan, and it must then find the room's again.
func FuzzFinder(f *testing.F) {
	var room laser.Scan
	var learnt laser.Finder
	drive(f, 0.5, 0.01, "bright: 200, dull: 50, beams: 360", func(scan *laser.Scan, _ float64, _ []localization.Pose) { room = *scan })
	learnt.Take(&room)
	want := len(learnt.Reflectors())
	floats := func(values ...float64) (data []byte) {
		for _, v := range values {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
		}
		return data
	}
	odd := floats(math.NaN(), math.Inf(1), 1, math.Inf(-1), -1, 0, 3e38, 0.011, 1e-40, 999, 2, 2, 2)
	f.Add(room.Step, 0.1, 20.0, floats(room.Ranges...), floats(room.Intensities...))
	f.Add(-0.2, math.NaN(), math.Inf(1), odd, odd)
	f.Add(math.NaN(), 5.0, 1.0, odd, odd[4:])
	f.Fuzz(func(t *testing.T, step, minRange, maxRange float64, ranges, intensities []byte) {
		numbers := func(data []byte) (values []float64) {
			for ; len(data) >= 4; data = data[4:] {
				values = append(values, float64(math.Float32frombits(binary.LittleEndian.Uint32(data))))
			}
			return values
		}
		finder, scan := learnt, laser.Scan{Step: step, MinRange: minRange, MaxRange: maxRange, Ranges: numbers(ranges), Intensities: numbers(intensities)}
		finder.Take(&scan)
		for _, find := range []func() []laser.Target{finder.Reflectors, finder.Poles} {
			targets := find()
			for _, target := range targets {
				if !(target.Range > 0 && target.Range < 1e4 && target.Beam >= 0 && target.Beam < float64(len(scan.Ranges))) || len(targets) > laser.MaxTargets {
					t.Fatalf("found %+v among %d", target, len(targets))
				}
			}
		}
		for range 20 {
			finder.Take(&room)
		}
		if got := len(finder.Reflectors()); got < want || want == 0 {
			t.Errorf("afterwards it finds %d of %d reflectors", got, want)
		}
	})
}
