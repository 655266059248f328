package check

import (
	"math"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// Watcher gathers evidence from a replay.
type Watcher struct {
	options replay.Options // as they were given, to read the bag again
	sensors []*record
	origin  localization.Time // times are seconds after this, the first stamp
	// leader is the first odometry to speak. Readings are kept only about the times when it moves, since only those tell.
	leader    *record
	now       float64 // by the leader
	restarted bool    // the bag's clock jumped back, so later stamps repeat earlier ones

	view         viewRecord
	viewWithYaws viewRecord // for a map that has them
	strangers    map[string]*stranger
	matches      matchRecord
	suspicions   map[int]suspicion // by landmark
	outcome      replay.Outcome
}

// record is what one sensor has said. Only the parts for its kind are filled.
type record struct {
	unread    map[string]bool // why messages never reached the estimator. The reasons are constants, which bounds the map.
	timing    timingRecord
	odometry  odometryRecord
	gyro      path
	heading   headingRecord
	sightings sightingRecord
}

// Watch adds to the taps of a replay that is about to start.
func Watch(options *replay.Options) *Watcher {
	w := &Watcher{options: *options, strangers: map[string]*stranger{}, suspicions: map[int]suspicion{}}
	options.Delivery = replay.Both(options.Delivery, w.delivery)
	options.Measurement = replay.Both(options.Measurement, w.measurement)
	options.Update = replay.Both(options.Update, w.update)
	w.outcome.Watch(options)
	options.Restart = func() {
		if w.restarted = w.leader != nil; w.options.Restart != nil {
			w.options.Restart()
		}
	}
	return w
}

// Bag replays a bag, and returns the findings about it and the set-up.
func Bag(path string, set *params.Set, options replay.Options) ([]Finding, *replay.Playback, error) {
	options.Lenient, options.Resolve = true, set.Names.Resolve
	w := Watch(&options)
	playback, err := replay.Run(path, set.Setup, options)
	if err != nil {
		return nil, nil, err
	}
	return w.Findings(playback, set), playback, nil
}

func (w *Watcher) record(sensor int) *record {
	for len(w.sensors) <= sensor {
		w.sensors = append(w.sensors, &record{unread: map[string]bool{}})
	}
	return w.sensors[sensor]
}

func (w *Watcher) seconds(stamp localization.Time) float64 {
	if w.origin == 0 {
		w.origin = stamp
	}
	return stamp.Sub(w.origin).Seconds()
}

// keeping reports whether the robot has moved lately, or the run has just begun.
func (w *Watcher) keeping() bool {
	return !w.restarted && (w.leader == nil || w.now-w.leader.odometry.movedAt < maxShift)
}

func (w *Watcher) delivery(d node.Delivery) {
	if w.noteArrival(d); d.Refusal != "" {
		w.record(d.Sensor).unread[d.Refusal] = true
	}
}

func (w *Watcher) measurement(m localization.Measurement) {
	r, t := w.record(m.Sensor), w.seconds(m.Stamp)
	switch reading := m.Reading.(type) {
	case *localization.Odometry:
		if w.leader == nil {
			w.leader, w.now, r.odometry.movedAt = r, t, t
		}
		if r.odometry.add(t, reading, w.keeping()); r == w.leader {
			w.advance(t)
		}
	case *localization.IMU:
		if step := t - r.gyro.now.t; reading.HasYawRate && (step > 0 || step < -maxPathStep) {
			r.gyro.move(t, localization.Pose{Yaw: reading.YawRate * min(math.Abs(step), maxPathStep)}, w.keeping() && step > 0)
		}
		if reading.HasYaw {
			w.noteHeading(m, reading.Yaw)
		}
	case *localization.Heading:
		w.noteHeading(m, reading.Yaw)
	case *localization.Sightings:
		r.sightings.add(t, reading, w.keeping())
		w.view.scan(w.now, reading)
		w.viewWithYaws.scan(w.now, reading)
	}
}

// advance accounts for the time up to the leader's newest stamp.
func (w *Watcher) advance(t float64) {
	if step := t - w.now; step > 0 && step < maxPathStep && t-w.leader.odometry.movedAt < 1 {
		w.view.drive(t, step)
		w.viewWithYaws.drive(t, step)
	}
	w.now = t
}

func (w *Watcher) update(u *localization.Update) {
	if isPlaced(u) && u.Sighting.ID == "" && (u.Verdict == localization.Used || u.Verdict == localization.Unmatched) {
		w.matches.add(u)
	}
	switch {
	case u.Verdict == localization.Restarted:
		w.record(u.Sensor).odometry.restart(w.seconds(u.Stamp))
	case u.Verdict == localization.NotInMap:
		w.noteStranger(u)
	case u.IsSighting && u.Landmark >= 0:
		w.view.see(w.now, u.Landmark, false)
		w.viewWithYaws.see(w.now, u.Landmark, u.Sighting.Attitude != localization.NoAttitude)
		w.noteSuspicion(u)
	}
}
