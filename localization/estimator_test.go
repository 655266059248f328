package localization_test

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

type drive struct {
	config       localization.Config
	measurements []localization.Measurement
	truth        truth.Track
}

func record(t testing.TB, name string, seconds float64) drive {
	t.Helper()
	scenario := sim.Named(name)
	scenario.Duration = seconds
	return simulate(t, scenario)
}

func simulate(t testing.TB, scenario sim.Scenario) drive {
	t.Helper()
	s, err := sim.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	measurements, track := s.Record()
	return drive{s.Config(), measurements, track}
}

func start(t testing.TB, config localization.Config) *localization.Estimator {
	t.Helper()
	e, err := localization.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// delayed returns the drive with each measurement arriving the given time after its stamp.
func (d drive) delayed(delay func(i int, m localization.Measurement) time.Duration) drive {
	order := make([]int, len(d.measurements))
	for i := range order {
		order[i] = i
	}
	arrival := func(i int) localization.Time { return d.measurements[i].Stamp.Add(delay(i, d.measurements[i])) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(arrival(a), arrival(b)) })
	sorted := make([]localization.Measurement, len(order))
	for i, from := range order {
		sorted[i] = d.measurements[from]
	}
	d.measurements = sorted
	return d
}

func (d drive) end(t *testing.T) (localization.Estimate, [localization.VerdictCount]int) {
	t.Helper()
	var verdicts [localization.VerdictCount]int
	d.config.Observe = func(u *localization.Update) { verdicts[u.Verdict]++ }
	e := start(t, d.config)
	for _, m := range d.measurements {
		e.Add(m)
	}
	return e.Estimate(), verdicts
}

func distance(a, b localization.Pose) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func isScan(m localization.Measurement) bool {
	_, ok := m.Reading.(*localization.Sightings)
	return ok
}

func TestLateAndShuffledMessagesAreFusedAtTheirStamps(t *testing.T) {
	d := record(t, "room", 30)
	want, counts := d.delayed(func(int, localization.Measurement) time.Duration { return 0 }).end(t)
	for name, delay := range map[string]func(int, localization.Measurement) time.Duration{
		"sightings 4 s late": func(_ int, m localization.Measurement) time.Duration {
			if isScan(m) {
				return 4 * time.Second
			}
			return 0
		},
		"everything shuffled": func(i int, _ localization.Measurement) time.Duration {
			return time.Duration(min(i/100, 1)*(i*7919%13)) * 20 * time.Millisecond
		},
	} {
		got, verdicts := d.delayed(delay).end(t)
		if miss := distance(got.Pose, want.Pose); miss > 0.003 || got.Stamp != want.Stamp {
			t.Errorf("%s: the last pose is %.4f m from that of punctual messages", name, miss)
		}
		if used := verdicts[localization.Used]; used < counts[localization.Used]*99/100 || used > counts[localization.Used]*101/100 {
			t.Errorf("%s: verdicts %v, and with punctual messages %v", name, verdicts, counts)
		}
	}
}

func TestMessagesOlderThanTheHistoryAreRefused(t *testing.T) {
	d := record(t, "room", 30)
	_, verdicts := d.delayed(func(_ int, m localization.Measurement) time.Duration {
		if isScan(m) && m.Stamp < sim.Stamp(10) {
			return 8 * time.Second
		}
		return 0
	}).end(t)
	if verdicts[localization.TooLate] < 100 {
		t.Errorf("verdicts %v, want the first ten seconds of sightings too late", verdicts)
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, name := range []string{"room", "reflectors", "beacons", "tunnel"} {
		for _, filter := range []string{"ekf", "ukf"} {
			d := record(t, name, 100)
			d.config.Filter, d.config.Observe = filter, func(*localization.Update) {}
			e, next := start(t, d.config), 0
			run := func(steps int) {
				for end := next + steps; next < end; next++ {
					e.Add(d.measurements[next])
					e.Estimate()
				}
			}
			run(len(d.measurements) * 6 / 10)
			if count := testing.AllocsPerRun(1, func() { run(len(d.measurements) / 6) }); count > 0 {
				t.Errorf("%s, %s: %v allocations", name, filter, count)
			}
		}
	}
}

func TestNoCorrectionMovesTheContinuousPose(t *testing.T) {
	d := record(t, "kidnap", 90)
	e := start(t, d.config)
	var last localization.Estimate
	jumped := 0.0
	for _, m := range d.measurements {
		e.Add(m)
		now := e.Estimate()
		if last.Stamp != 0 {
			if step := distance(now.Continuous, last.Continuous); step > 0.01+1.5*now.Stamp.Sub(last.Stamp).Seconds() {
				t.Fatalf("at %.2f s the continuous pose moved %.3f m", sim.Seconds(now.Stamp), step)
			}
			jumped = max(jumped, distance(now.Pose, last.Pose))
		}
		last = now
	}
	if jumped < 1 {
		t.Errorf("the map pose never jumped, so the drive proves nothing")
	}
}

func TestWithheldSightingsAreReportedAndChangeNothing(t *testing.T) {
	d := record(t, "room", 20)
	want, _ := d.end(t)
	var doubled []localization.Measurement
	for _, m := range d.measurements {
		if doubled = append(doubled, m); isScan(m) {
			scan := m.Reading.Clone().(*localization.Sightings)
			for i := range scan.List {
				scan.List[i].Range += 0.05
			}
			doubled = append(doubled, localization.Measurement{Sensor: m.Sensor, Stamp: m.Stamp, Reading: scan, Withheld: true})
		}
	}
	d.measurements = doubled
	if got, verdicts := d.end(t); distance(got.Pose, want.Pose) > 1e-3 || verdicts[localization.Withheld] < 100 {
		t.Errorf("the pose moved by %g m, with verdicts %v", distance(got.Pose, want.Pose), verdicts)
	}
}

func TestSmoothingBeatsFilteringAndFindsItsOwnStart(t *testing.T) {
	d := record(t, "warehouse", 120)
	causal, e := truth.NewScorer(d.truth), start(t, d.config)
	var stamps []localization.Time
	for _, m := range d.measurements {
		if e.Add(m); m.Sensor == 0 && e.Estimate().State.HasPose() {
			stamps = append(stamps, m.Stamp)
			causal.Add(e.Estimate())
		}
	}
	d.config.InitialPose = nil
	estimates, err := localization.Smooth(d.config, d.measurements, stamps)
	if err != nil {
		t.Fatal(err)
	}
	smoothed := truth.NewScorer(d.truth)
	for _, estimate := range estimates {
		if !estimate.State.HasPose() {
			t.Fatalf("no pose at %.2f s", sim.Seconds(estimate.Stamp))
		}
		smoothed.Add(estimate)
	}
	if got, filtered := smoothed.Score(), causal.Score(); got.Position > 0.7*filtered.Position || got.In95 < 0.85 {
		t.Errorf("smoothed %+v, filtered %+v", got, filtered)
	}
}

func TestNewRefusesABrokenConfig(t *testing.T) {
	for name, change := range map[string]func(*localization.Config){
		"filter":       func(c *localization.Config) { c.Filter = "particle" },
		"history":      func(c *localization.Config) { c.History = 0 },
		"initial pose": func(c *localization.Config) { c.InitialPose = &localization.Pose{X: math.NaN()} },
		"sensor":       func(c *localization.Config) { c.Sensors = []localization.Sensor{{Name: "odom"}} },
	} {
		config := localization.DefaultConfig()
		change(&config)
		if _, err := localization.New(config); err == nil {
			t.Errorf("a bad %s was accepted", name)
		}
	}
}

func TestAPoseThatStaysAtTheOriginIsFused(t *testing.T) {
	config := localization.DefaultConfig()
	config.Sensors = []localization.Sensor{{Model: localization.DefaultOdometry()}, {Model: localization.DefaultPose()}}
	config.InitialPose = &localization.Pose{X: 0.1}
	e := start(t, config)
	for step := range 100 {
		e.Add(localization.Measurement{Sensor: 1, Stamp: sim.Stamp(float64(step) / 10), Reading: &localization.PoseFix{}})
		e.Add(localization.Measurement{Sensor: 0, Stamp: sim.Stamp(float64(step) / 10), Reading: &localization.Odometry{HasPose: true}})
	}
	if got := e.Estimate(); got.State != localization.Tracking || distance(got.Pose, localization.Pose{}) > 0.01 {
		t.Errorf("%v at %+v", got.State, got.Pose)
	}
}

// Whatever escaped a rewind would make the late run differ. The drive has a landmark that moves, an all-round sensor that
// narrows its priors, and noise to learn.
func TestARewindTakesBackAllThatAReadingChanged(t *testing.T) {
	scenario := sim.Named("room")
	scenario.Duration = 40
	scenario.Landmarks.List = []sim.Landmark{{ID: 3, X: 1, Y: 1}}
	scenario.Landmarks.Moved = []sim.Moved{{ID: 3, At: 10, By: sim.Point{X: 0.4, Y: -0.3}}}
	d := simulate(t, scenario)
	finish := func(scanDelay func(i int) time.Duration) *localization.Estimator {
		e := start(t, d.config)
		for _, m := range d.delayed(func(i int, m localization.Measurement) time.Duration {
			if isScan(m) {
				return scanDelay(i)
			}
			return 0
		}).measurements {
			e.Add(m)
		}
		return e
	}
	// Both runs have all the motion around a scan when they first fuse it.
	want := finish(func(int) time.Duration { return time.Second })
	got := finish(func(i int) time.Duration { return time.Second + time.Duration(i*7919%13)*200*time.Millisecond })
	if len(want.Suspects()) != 1 || len(got.Suspects()) != 1 || want.Suspects()[0].Sightings != got.Suspects()[0].Sightings {
		t.Errorf("suspects %v, and in order %v", got.Suspects(), want.Suspects())
	}
	for i, l := range want.Calibration() {
		if late := got.Calibration()[i]; late.Given != l.Given || math.Abs(late.Value-l.Value) > 0.1*l.Sigma+0.02*math.Abs(l.Value) {
			t.Errorf("%+v, and in order %+v", late, l)
		}
	}
}
