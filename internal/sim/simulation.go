package sim

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"landmark_ekf/localization"
)

// Epoch is the stamp at which every run starts.
const Epoch localization.Time = 1_700_000_000e9

// Stamp returns the stamp that lies the given seconds into a run, to the microsecond.
func Stamp(seconds float64) localization.Time {
	return Epoch + localization.Time(math.Round(seconds*1e6))*1e3
}

// Seconds returns how far into a run a stamp lies.
func Seconds(stamp localization.Time) float64 { return stamp.Sub(Epoch).Seconds() }

// Event is a measurement with the time at which it reaches the robot's computer.
type Event struct {
	localization.Measurement
	Arrival localization.Time
}

// instrument turns the true state into a reading. It is called at every tick of its rate, and reuses the reading.
type instrument interface {
	measure(r random, t float64, robot moment) localization.Reading
}

// source delivers one instrument's readings in the order measured.
type source struct {
	Timing
	name         string
	model        func() localization.SensorConfig
	instrument   instrument
	noise, clock random
	phase        float64 // of its ticks, as a share of the period
	ticks        int
	next         Event // without a reading where the message is lost
	measured     bool  // next is still to be delivered
	done         bool
}

// Simulation is one run of a scenario.
type Simulation struct {
	Scenario Scenario
	// Map is what the robot is told of the landmarks. It is nil where there are none.
	Map     *localization.Map
	heights map[string]float64
	world   *world
	sources []*source
}

// truthMemory is how far behind the newest event Truth still answers.
const truthMemory = 30 // s

// New checks a scenario and prepares its run. Sensors are numbered in the order odometry, IMU, detectors, pose, GNSS, heading, visual odometry.
func New(scenario Scenario) (*Simulation, error) {
	if err := scenario.validate(); err != nil {
		return nil, err
	}
	s := &Simulation{Scenario: scenario}
	posts, landmarkMap, err := plant(&scenario)
	if err != nil {
		return nil, err
	}
	s.Map, s.heights = landmarkMap, mappedHeights(posts, landmarkMap)
	s.addSensors(posts)
	memory := 0.0
	for i, src := range s.sources {
		if slices.ContainsFunc(s.sources[:i], func(other *source) bool { return other.name == src.name }) {
			return nil, fmt.Errorf("detectors: two sensors are named %q", src.name)
		}
		lag := 1/src.Rate + src.Latency + src.Jitter + src.StampJitter + src.Batch
		for _, stall := range src.Stalls {
			lag += stall.To - stall.From
		}
		memory = max(memory, 2*lag)
	}
	s.world = newWorld(&scenario, min(truthMemory+memory, scenario.Duration+truthMemory))
	return s, nil
}

func (s *Simulation) addSensors(posts []post) {
	scenario := &s.Scenario
	add := func(name string, timing Timing, in instrument, model func() localization.SensorConfig) {
		src := &source{Timing: timing, name: name, model: model, instrument: in}
		src.noise, src.clock = newRandom(scenario.Seed, name), newRandom(scenario.Seed, name+" clock")
		if _, counts := in.(*odometer); !counts { // sensors do not tick together
			src.phase = src.clock.Float64()
		}
		s.sources = append(s.sources, src)
	}
	if o := scenario.Odometry; o != nil {
		add("odom", o.Timing, &odometer{Odometry: o, ground: scenario.Ground, holonomic: scenario.holonomic()}, func() localization.SensorConfig { return localization.DefaultOdometry() })
	}
	if u := scenario.IMU; u != nil {
		add("imu", u.Timing, &inertialUnit{IMU: u, ground: scenario.Ground, other: newRandom(scenario.Seed, "imu tilt")}, func() localization.SensorConfig {
			model := localization.DefaultIMU()
			model.AbsoluteYaw = u.AbsoluteYaw
			return model
		})
	}
	for i, d := range scenario.Detectors {
		var in instrument = newScanner(d, posts)
		if d.Latency += d.sweepTime(); d.Camera != nil {
			in = &camera{scanner: newScanner(d, posts), ground: scenario.Ground}
		}
		add(scenario.DetectorName(i), d.Timing, in, func() localization.SensorConfig { return localization.DefaultLandmarks() })
	}
	if p := scenario.Pose; p != nil {
		add("pose", p.Timing, &poseSource{PoseFixes: p, origin: scenario.Origin.complex()}, func() localization.SensorConfig { return localization.DefaultPose() })
	}
	if g := scenario.GNSS; g != nil {
		add("gnss", g.Timing, &receiver{GNSS: g, ground: scenario.Ground, origin: scenario.Origin.complex()}, func() localization.SensorConfig { return localization.DefaultGNSS() })
	}
	if h := scenario.Heading; h != nil {
		add("heading", h.Timing, &compass{Headings: h}, h.model)
	}
	if o := scenario.VisualOdometry; o != nil {
		add("vo", o.Timing, &odometer{Odometry: o, ground: scenario.Ground, holonomic: true, visual: true}, func() localization.SensorConfig { return localization.DefaultOdometry() })
	}
}

// DetectorName returns a detector's own name, or else landmarks, landmarks2 and so on.
func (s *Scenario) DetectorName(index int) string {
	if index == 0 {
		return cmp.Or(s.Detectors[0].Name, "landmarks")
	}
	return cmp.Or(s.Detectors[index].Name, fmt.Sprint("landmarks", index+1))
}

// holonomic reports whether the robot ever drives sideways.
func (s *Scenario) holonomic() bool {
	return s.Drive.Holonomic || slices.ContainsFunc(s.Drive.Route, func(w Waypoint) bool { return w.Slide }) ||
		slices.ContainsFunc(s.Drive.Moves, func(m Move) bool { return m.Sideways != 0 })
}

// Config returns what a user would set up: the map, the true start and each sensor at its defaults.
func (s *Simulation) Config() localization.Config {
	config := localization.DefaultConfig()
	start := s.inMap(s.Scenario.Start.place())
	config.Map, config.InitialPose = s.Map, &start
	for _, src := range s.sources {
		config.Sensors = append(config.Sensors, localization.Sensor{Name: src.name, Model: src.model()})
	}
	return config
}

// Truth returns the true mapFromBase. The stamp must lie within 15 s of the arrival of the latest event.
func (s *Simulation) Truth(stamp localization.Time) localization.Pose {
	return s.inMap(s.world.at(Seconds(stamp)).place)
}

func (s *Simulation) inMap(p place) localization.Pose {
	return place{p.at + s.Scenario.Origin.complex(), p.yaw}.pose()
}

// Events plays the run, once, in order of arrival. An event's reading is valid until the next event; Clone it to keep it.
func (s *Simulation) Events() iter.Seq[Event] { return s.EventsUntil(math.MaxInt64) }

// EventsUntil plays on to the last event that has arrived by now. It measures nothing later, so the robot can still be steered.
func (s *Simulation) EventsUntil(now localization.Time) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for {
			var first *source
			for i, src := range s.sources {
				if !src.measured && Stamp(src.due()) <= now {
					s.tick(i)
				}
				if src.measured && !src.done && (first == nil || src.next.Arrival < first.next.Arrival) {
					first = src
				}
			}
			if first == nil || first.next.Arrival > now {
				return
			}
			if first.measured = false; first.next.Reading != nil && !yield(first.next) {
				return
			}
		}
	}
}

// due returns the time of the next measurement.
func (src *source) due() float64 { return (float64(src.ticks) + src.phase) / src.Rate }

// tick takes a sensor's next measurement. A lost one is taken too, since the wheels go on counting.
func (s *Simulation) tick(sensor int) {
	src := s.sources[sensor]
	t := src.due()
	src.ticks, src.measured = src.ticks+1, true
	if src.done = t > s.Scenario.Duration; src.done {
		return
	}
	reading := src.instrument.measure(src.noise, t, s.world.at(t))
	if src.clock.chance(src.Loss) || during(src.Dropouts, t) {
		reading = nil
	}
	t = src.received(t)
	arrival := t + src.Latency + src.clock.between(0, src.Jitter)
	for _, stall := range src.Stalls {
		if stall.holds(arrival) {
			arrival = stall.To
		}
	}
	src.next = Event{localization.Measurement{Sensor: sensor, Stamp: Stamp(t + src.TimeOffset), Reading: reading}, max(Stamp(arrival), src.next.Arrival)}
}

// received returns when the driver gets what was measured at t, which is the instant that it stamps.
func (src *source) received(t float64) float64 {
	if src.StampJitter > 0 {
		t += src.clock.between(0, src.StampJitter)
	}
	if src.Batch > 0 {
		const rounding = 1e-9 // keeps a tick that falls on a batch's end in that batch
		t = src.Batch * math.Ceil(t/src.Batch-rounding)
	}
	return t
}
