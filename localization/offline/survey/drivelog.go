package survey

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/engine"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/offline/recording"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// driveLog is a drive's measurements, and what runs over them have shown so far.
type driveLog struct {
	measurements []reading.Measurement // by stamp
	start        geometry.Pose         // of the base, if no fix says otherwise

	// The live filter says which fixes are sound, where they put the robot, and how noisy they are.
	usedFixes map[fixKey]bool
	path      []waypoint
	learnt    []belief.Learnt

	// A rehearsal solves the first measurements alone, for the noise that tracking needs and the sensors' delays.
	rehearsalEnd int
	rehearsed    *drive
	delays       []belief.Learnt
}

type fixKey struct {
	sensor int
	stamp  geometry.Time
}

type waypoint struct {
	geometry.Pose
	stamp geometry.Time
}

// rehearsalSize is how many sightings are rehearsed.
const rehearsalSize = 8000

// newDriveLog checks a drive. Only the first starts at the initial pose.
func newDriveLog(config *filter.Config, measurements []reading.Measurement, first bool) (*driveLog, error) {
	log := &driveLog{measurements: slices.DeleteFunc(slices.Clone(measurements), func(m reading.Measurement) bool {
		return m.Sensor < 0 || m.Sensor >= len(config.Sensors) || m.Withheld
	})}
	slices.SortStableFunc(log.measurements, func(a, b reading.Measurement) int { return cmp.Compare(a.Stamp, b.Stamp) })
	sightings, odometry := 0, false
	for i, m := range log.measurements {
		switch r := m.Reading.(type) {
		case *motion.Odometry:
			if _, ok := config.Sensors[m.Sensor].Model.(*motion.OdometryConfig); ok && !odometry && r.Valid() {
				if odometry, log.rehearsalEnd = true, i+1; r.HasPose {
					log.start = r.Pose
				}
			}
		case *sensor.Sightings:
			if sightings < rehearsalSize {
				log.rehearsalEnd = i + 1
			}
			sightings += len(r.List)
		}
	}
	live := *config
	switch {
	case sightings == 0:
		return nil, errors.New("the drive has no landmark sightings")
	case !odometry:
		return nil, errors.New("the drive has no odometry")
	case gyroIsFlipped(log.measurements):
		return nil, errors.New("the gyro turns against the wheels, which would mirror the map: mend the IMU's mount, or turn it off")
	case !first:
		live.InitialPose = nil
	case config.InitialPose != nil:
		log.start = *config.InitialPose
	}
	return log, log.followFixes(live)
}

// gyroIsFlipped reports whether the odometry's turns mostly go against the gyro's rate. Ranges could not show it.
func gyroIsFlipped(measurements []reading.Measurement) bool {
	const turning, evidence = 0.1, 1 // rad/s, rad
	var rate, with, against float64
	last := map[int]*reading.Measurement{}
	for i := range measurements {
		switch m := &measurements[i]; r := m.Reading.(type) {
		case *motion.IMU:
			if r.HasYawRate {
				rate = r.YawRate
			}
		case *motion.Odometry:
			if before := last[m.Sensor]; before != nil && math.Abs(rate) > turning {
				turn := r.Twist.Turn * m.Stamp.SecondsSince(before.Stamp)
				if then, _ := before.Reading.(*motion.Odometry); r.HasPose {
					turn = then.Pose.Between(r.Pose).Yaw
				}
				turn *= math.Copysign(1, rate)
				with, against = with+max(turn, 0), against+max(-turn, 0)
			}
			last[m.Sensor] = m
		}
	}
	return against > 4*with+evidence
}

// followFixes runs the live filter with no landmarks, if the drive has fixes or headings.
func (log *driveLog) followFixes(config filter.Config) error {
	sensors, positions := filter.NewSensors(&config), false
	log.usedFixes = map[fixKey]bool{}
	for _, m := range log.measurements {
		if model := sensors.Fixes[m.Sensor]; model != nil {
			if f, ok := model.Fix(m.Reading); ok && f.Valid() {
				log.usedFixes[fixKey{m.Sensor, m.Stamp}], positions = true, positions || f.HasPosition
			}
		}
	}
	if len(log.usedFixes) == 0 {
		return nil
	}
	config.Map, config.Observe = nil, func(u *filter.Update) {
		if u.Verdict != reading.Used && u.Verdict != reading.Searching {
			delete(log.usedFixes, fixKey{u.Sensor, u.Stamp})
		}
	}
	e := engine.New(config, engine.Options{InOrder: true})
	recording.New(log.measurements).Play(e, func() {
		if f, n := e.State().Filter(), len(log.path); e.State().Located() && (n == 0 || f.Time() > log.path[n-1].stamp) {
			log.path = append(log.path, waypoint{f.Belief.Pose(), f.Time()})
		}
	})
	if positions && len(log.path) == 0 {
		return errors.New("the robot could not be placed in the survey's frame: " + e.State().Awaiting())
	}
	// Fixes show the noise of the motion less well than landmarks will.
	log.learnt = slices.DeleteFunc(e.State().Filter().Learnt(), func(l belief.Learnt) bool { return l.IsNoise && sensors.Motion[l.Sensor] != nil })
	return nil
}

// rehearse is repeated while a delay still changes, since the motion over it is only linear for so long.
func (log *driveLog) rehearse(config *filter.Config, excluded map[string]bool) {
	const linearDelay, mostRepeats = 0.02, 4 // s
	log.rehearsed = nil
	for range mostRepeats {
		s := &scene{config: config, excluded: excluded}
		s.follow(log, log.rehearsalEnd)
		s.dropShortTracks()
		newGraph(s).solve(rehearsalEffort)
		log.rehearsed = s.drives[0]
		log.delays = slices.DeleteFunc(log.rehearsed.belief.Learnt(), func(l belief.Learnt) bool { return l.Unit != "s" })
		if !slices.ContainsFunc(log.delays, func(l belief.Learnt) bool { return math.Abs(l.Value-l.Given.Value) > linearDelay }) {
			return
		}
	}
}

// follow adds a drive's first so many measurements to the scene, as tracks.
func (s *scene) follow(log *driveLog, count int) {
	d, placed := s.addDrive(log, count), len(log.path) > 0
	if placed {
		s.followPath(d, log.path)
	} else {
		s.poses[d.first].Pose = log.start.Compose(geometry.Pose{Yaw: d.belief.Value(d.slip)})
	}
	if d.hasFixes {
		d.frame, s.scaled = inMap, s.scaled || s.fixesShowScale(d)
	}
	s.track(d, placed)
}

// followPath moves a drive's poses onto the live filter's path. Where that has a gap, they keep their shape.
func (s *scene) followPath(d *drive, path []waypoint) {
	poses := s.poses[d.first:d.end]
	var correction geometry.Pose
	moved := len(poses) // the poses from here on
	for i, p := range slices.Backward(poses) {
		next, _ := slices.BinarySearchFunc(path, p.stamp, func(w waypoint, stamp geometry.Time) int { return cmp.Compare(w.stamp, stamp) })
		if w := path[min(next, len(path)-1)]; w.stamp.Sub(p.stamp).Abs() <= 2*motion.ShortStep {
			correction = w.Compose(p.Inverse())
		} else if moved == len(poses) {
			continue
		}
		for ; moved > i; moved-- {
			poses[moved-1].Pose = correction.Compose(poses[moved-1].Pose)
		}
	}
}
