package survey

import (
	"math"
	"slices"
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

const (
	// A reading gets a pose of its own once the motion since the last has this much noise, in m or rad.
	poseSpacing = 0.002
	// A step is linear in the calibration, so it ends after this distance or turn, in m and rad, even with no reading.
	maxStepDistance, maxStepTurn = 2, 0.3
	// minStepNoise keeps the equations of a robot that stands well conditioned, in m and rad.
	minStepNoise = 1e-4
	// readingReach is how far from its stamp a reading may look at the motion.
	readingReach = (motion.MaxDelay + 1) * time.Second
)

// reckoner runs the filter's motion model over a drive, and cuts the motion into steps between poses.
type reckoner struct {
	*scene
	*drive
	sensors  filter.Sensors
	inputs   motion.Inputs
	model    motion.Model
	unread   [][]reading.Measurement // of each motion sensor
	lastSeen map[string]*sensor.Sighting

	// Since the last pose:
	moved geometry.Pose
	step  step
	J     ekf.Jacobian
}

// addDrive appends a drive's poses, by dead reckoning from the origin, and the readings among its first so many measurements.
func (s *scene) addDrive(log *driveLog, count int) *drive {
	measurements := log.measurements[:count]
	d := &drive{first: len(s.poses), frame: len(s.drives)}
	if log.rehearsed != nil {
		d.levels = slices.Clone(log.rehearsed.levels)
	}
	d.belief = belief.New(belief.Options{
		SelfCalibration: s.config.SelfCalibration, AdaptiveNoise: s.config.AdaptiveNoise, NoiseFloors: noise.DefaultFloors(),
		Start: slices.Concat(log.delays, log.learnt), Resume: s.config.Learnt,
	})
	r := reckoner{scene: s, drive: d, sensors: filter.NewSensors(s.config), unread: make([][]reading.Measurement, len(s.config.Sensors))}
	r.inputs, r.lastSeen = r.sensors.Inputs(), map[string]*sensor.Sighting{}
	r.model = motion.New(&d.belief, r.inputs, false, nil)
	d.slip = r.model.Slip()
	for i := range s.config.Sensors {
		d.landmarkSensors = append(d.landmarkSensors, sensor.NewLandmarkSensor(i, r.sensors.Landmarks[i]))
		d.fixSensors = append(d.fixSensors, sensor.NewFixSensor(i, r.sensors.Fixes[i]))
	}
	first, last := geometry.Time(math.MaxInt64), geometry.Time(0)
	for _, m := range measurements {
		if r.sensors.Motion[m.Sensor] != nil {
			r.unread[m.Sensor], first, last = append(r.unread[m.Sensor], m), min(first, m.Stamp), m.Stamp
		}
	}
	s.drives = append(s.drives, d)
	r.model.Start(&d.belief, first)
	r.predict(first)
	r.addPose()
	for i := range measurements {
		m := &measurements[i]
		if m.Stamp < first.Add(-motion.MinTimeout) || m.Stamp > last.Add(motion.MinTimeout) {
			continue
		}
		if sightings, ok := m.Reading.(*sensor.Sightings); ok && r.sensors.Landmarks[m.Sensor] != nil && sightings.Valid() {
			r.addScan(m, sightings)
		} else if log.usedFixes[fixKey{m.Sensor, m.Stamp}] {
			r.addFix(m)
		}
	}
	d.end, d.declared = len(s.poses), d.belief.Size()
	d.speedScale, d.commanded = r.model.SpeedScale()
	d.notePriors()
	if log.rehearsed != nil {
		d.resume(log.rehearsed)
	}
	return d
}

// read preintegrates each motion sensor up to an instant, or to its first reading after that.
func (r *reckoner) read(to geometry.Time) {
	for i, in := range r.sensors.Motion {
		for ; len(r.unread[i]) > 0 && (r.unread[i][0].Stamp <= to || !in.Empty() && in.Newest() < to); r.unread[i] = r.unread[i][1:] {
			if m := &r.unread[i][0]; in.Stage(m.Reading) {
				in.Commit(m.Stamp)
			}
		}
	}
}

func (r *reckoner) predict(to geometry.Time) {
	for now := r.model.Time(); now < to; now = r.model.Time() {
		next := now.Add(max(r.model.StepLength(), to.Sub(now)/2-motion.MaxGap)) // a leap of the clock takes a few strides
		if to.Sub(next) < motion.ShortStep/4 {
			next = to
		}
		r.read(next.Add(time.Second + motion.BoundedDelay(r.longestDelay())))
		r.inputs.Forget(now.Add(-readingReach))
		r.belief.ResetPose(geometry.Pose{}, &mat3.Matrix{})
		r.model.Predict(&r.belief, next)
		r.accumulate()
		if _, due := r.model.Due(); due {
			r.model.CrossCheck(&r.belief)
		}
		if len(r.poses) > r.first && (num.Hypot(r.moved.X, r.moved.Y) > maxStepDistance || math.Abs(r.moved.Yaw) > maxStepTurn) {
			r.addPose()
		}
	}
}

// longestDelay is how far ahead of its stamp, in s, a reading may have been taken.
func (r *reckoner) longestDelay() (ahead float64) {
	for i := range r.landmarkSensors {
		for _, state := range [...]int{r.landmarkSensors[i].TimeOffset(), r.fixSensors[i].TimeOffset()} {
			if state != 0 {
				ahead = max(ahead, -r.belief.Value(state)-r.belief.Value(r.model.Lead()))
			}
		}
	}
	return ahead
}

// accumulate adds the model's last step to the one since the last pose. States that are no calibration count as noise.
func (r *reckoner) accumulate() {
	b, sum := &r.belief, &r.step
	moved, noises := r.model.LastStep(&r.J)
	r.moved = r.moved.Compose(motion.Arc(&moved))
	for c, state := range r.J.State[:r.J.Columns] {
		slope := r.J.Column[c]
		if !slices.Contains(b.CalibrationStates(), state) {
			for axis := range noises {
				noises[axis].Variance += num.Square(slope[axis]) * b.Variance(state)
			}
			continue
		}
		index := slices.Index(sum.states, state)
		if index < 0 {
			index, sum.states, sum.slopes = len(sum.states), append(sum.states, state), append(sum.slopes, mat3.Vector{})
		}
		sum.slopes[index], sum.moved = sum.slopes[index].Plus(slope), sum.moved.Minus(slope.Times(b.Value(state)))
	}
	for axis, n := range noises {
		total := &sum.noise[axis]
		if total.Variance += n.Variance; total.Parts == [2]float64{} {
			total.IDs = n.IDs
		}
		if total.IDs == n.IDs {
			total.Parts[0], total.Parts[1] = total.Parts[0]+n.Parts[0], total.Parts[1]+n.Parts[1]
		}
	}
}

func (r *reckoner) addPose() {
	p := pose{drive: len(r.drives) - 1, stamp: r.model.Time(), step: r.step}
	forward, sideways, turn := geometry.Log(r.moved)
	p.step.moved = p.step.moved.Plus(motion.Axes{forward, sideways, turn})
	for axis := range p.step.noise {
		p.step.noise[axis].Variance += minStepNoise * minStepNoise
	}
	if len(r.poses) > r.first {
		p.Pose = r.poses[len(r.poses)-1].Compose(r.moved)
	}
	r.poses, r.moved, r.step = append(r.poses, p), geometry.Pose{}, step{}
}

// reach moves on to a reading's stamp. Offset is the state of its sensor's time offset.
func (r *reckoner) reach(m *reading.Measurement, offset int) instant {
	r.predict(m.Stamp)
	if n := &r.step.noise; max(r.levels.variance(&n[0]), r.levels.variance(&n[1]), r.levels.variance(&n[2])) > poseSpacing*poseSpacing {
		r.addPose()
	}
	// The filter averages the velocity over all that the lead might be. Here it must be the derivative at the lead as it stands.
	lead := r.model.Lead()
	variance := r.belief.Variance(lead)
	r.belief.AddCovariance(lead, lead, -variance)
	timing := r.model.Timing(&r.belief, offset)
	r.belief.AddCovariance(lead, lead, variance)
	timing.Shift = r.moved.Compose(timing.Shift)
	return instant{len(r.poses) - 1, m.Sensor, timing}
}

func (r *reckoner) addScan(m *reading.Measurement, sightings *sensor.Sightings) {
	model, first := &r.landmarkSensors[m.Sensor], len(r.sightings)
	for i := range sightings.List {
		if g := &sightings.List[i]; g.Valid() && (g.ID != "" || g.IsPoint()) && !r.repeats(g) {
			model.Declare(&r.belief, g, &sightings.Mount)
			r.sightings = append(r.sightings, sighting{Sighting: g, scan: int32(len(r.scans)), place: none, view: none})
		}
	}
	if len(r.sightings) > first {
		at := r.reach(m, model.TimeOffset())
		r.scans = append(r.scans, scan{at, sightings, m.Stamp, sensor.ViewpointOf(&r.model), *r.model.Reckoning(), first})
	}
}

// repeats reports whether a sighting is the last of its id again, bit for bit. That is no news.
func (r *reckoner) repeats(g *sensor.Sighting) bool {
	last := r.lastSeen[g.ID]
	r.lastSeen[g.ID] = g
	return last != nil && last.Range == g.Range && last.Bearing == g.Bearing
}

func (r *reckoner) addFix(m *reading.Measurement) {
	f, _ := r.sensors.Fixes[m.Sensor].Fix(m.Reading)
	model := &r.fixSensors[m.Sensor]
	model.Declare(&r.belief, &f)
	interval := m.Stamp.SecondsSince(model.LastAt())
	model.Advance(&r.belief, m.Stamp, &f)
	repeats := max(viewLength*model.Config().CorrelationTime/max(interval, 1e-3), 1)
	r.fixes = append(r.fixes, fix{r.reach(m, model.TimeOffset()), f, repeats, 1})
	r.hasFixes, r.hasYawFix = r.hasFixes || f.HasPosition, r.hasYawFix || f.HasYaw
}
