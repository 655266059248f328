// Package report writes the HTML report of a replay: one file that needs no network.
//
// Invariants:
//   - The figures count every message. The plots show an even sample, so neither the file nor the memory
//     that it takes grows with the length of the run.
//   - Names from the recording and the map stay text: html/template escapes them, and the scripts never write markup.
//   - Times are seconds into the recording, as a bag player counts them.
package report

import (
	"landmark_ekf/internal/check"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/stats"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// The most that is plotted of each thing. Together they come to less than 3 MB.
const (
	maxPoses     = 9000
	maxTruth     = 4000
	maxRays      = 12000
	maxRefused   = 2500
	maxFixes     = 3000
	maxSpells    = 4000
	maxEvents    = 200
	maxSnapshots = 400
	maxLandmarks = 4000
)

// Recorder gathers what the report shows. Call Watch before the replay is played.
type Recorder struct {
	truths   truthLog
	playback *replay.Playback
	watcher  *check.Watcher

	poses                       stats.Sample[pose]
	published                   beat
	posed                       coverage
	last, worst                 pose
	worstError                  float64           // m
	variances                   float64           // of position, summed over the poses
	reckonedFrom                localization.Pose // mapFromOdom at the first pose of a run
	tracked                     *truth.Scorer     // of the poses that were being corrected
	anchored                    bool
	reckoning, longestReckoning spell // of poses by dead reckoning: the latest stretch, and the longest

	spells      []spell
	events      []event
	marks       marks
	sensors     []sensorLog
	landmarks   map[int]*landmarkLog // by index in the map
	calibration stats.Sample[snapshot]
	snapshots   int
	snapshotDue float64
}

// coverage adds up the time between instants that follow each other closely.
type coverage struct {
	seconds, last float64
	started       bool
}

func (c *coverage) add(at float64) {
	if step := at - c.last; c.started && step <= replay.LongestStep.Seconds() {
		c.seconds += step
	}
	c.last, c.started = at, true
}

type pose struct {
	at float64
	localization.Estimate
	reckoned localization.Pose
}

// spell is a stretch in one state.
type spell struct {
	From  float64            `json:"from"`
	To    float64            `json:"to"`
	State localization.State `json:"state"`
}

func (s spell) length() float64 { return s.To - s.From }

// event is a conclusion of the estimator, with when it was drawn and where the robot was.
type event struct {
	localization.Event
	at     float64
	place  localization.Pose
	placed bool
}

type snapshot struct {
	at     float64
	values []localization.Learnt
}

// Record sets the taps of a replay that is about to be opened, and returns the recorder that they feed.
func Record(options *replay.Options) *Recorder {
	r := &Recorder{landmarks: map[int]*landmarkLog{}, spells: []spell{{State: localization.Waiting}}}
	options.Taps = node.Taps{
		Delivery: r.addDelivery, Measurement: r.addMeasurement, Update: r.addUpdate, Estimate: r.addPose, State: r.changeState,
		Event: r.addEvent, Restart: func() { r.anchored, r.truths.newest = false, 0 },
	}
	r.watcher = check.Watch(options)
	return r
}

// Watch names the playback that has the recorder's taps, and its truth, which may be nil.
func (r *Recorder) Watch(playback *replay.Playback, track truth.Track) {
	r.playback, r.truths.track, r.sensors = playback, track, make([]sensorLog, len(playback.Setup.Sensors))
	r.tracked = truth.NewScorer(track)
}

func (r *Recorder) now() float64 { return r.playback.Elapsed().Seconds() }

func (r *Recorder) addDelivery(delivery node.Delivery) {
	at := r.now()
	// A message may have waited in the node for its mount. Under simulated time, its arrival is on another clock.
	if waited := r.playback.Now().Sub(delivery.Arrival).Seconds(); waited > 0 && waited <= min(at, r.playback.Setup.Node.MountTimeout+1) {
		at -= waited
	}
	r.sensors[delivery.Sensor].addDelivery(at, delivery)
}

func (r *Recorder) addMeasurement(m localization.Measurement) {
	if sightings, are := m.Reading.(*localization.Sightings); are && len(sightings.List) > 0 {
		r.sensors[m.Sensor].sightings.add(r.now())
	}
	r.marks.addFix(m)
	now := r.now()
	r.truths.advance(now, m.Stamp)
	if now >= r.snapshotDue {
		if key := uint64(r.snapshots); r.calibration.Wants(key) {
			r.calibration.AddKeyed(key, r.snapshot(), maxSnapshots)
		}
		r.snapshots, r.snapshotDue = r.snapshots+1, now+0.25
	}
}

func (r *Recorder) addPose(estimate *localization.Estimate) {
	if !r.anchored {
		r.anchored, r.reckonedFrom = true, estimate.Pose.Compose(estimate.Continuous.Inverse())
	}
	r.timeReckoning(estimate.State)
	r.last = pose{r.now(), *estimate, r.reckonedFrom.Compose(estimate.Continuous)}
	r.poses.Add(r.last, maxPoses)
	r.published.add(r.last.at)
	r.posed.add(r.last.at)
	r.variances += estimate.Covariance[0][0] + estimate.Covariance[1][1]
	for i := len(r.events) - 1; i >= 0 && !r.events[i].placed; i-- {
		r.events[i].place, r.events[i].placed = estimate.Pose, true
	}
	actual, known := r.truths.track.At(estimate.Stamp)
	if !known {
		return
	}
	if miss := truth.Compare(*estimate, actual).Position; miss >= r.worstError {
		r.worst, r.worstError = r.last, miss
	}
	if estimate.State == localization.Tracking {
		r.tracked.Add(*estimate)
	}
}

// timeReckoning takes the state of the pose that follows the last.
func (r *Recorder) timeReckoning(state localization.State) {
	if now := r.now(); state != r.reckoning.State || now-r.last.at > replay.LongestStep.Seconds() {
		r.reckoning = spell{now, now, state}
	}
	r.reckoning.To = r.now()
	if state == localization.DeadReckoning && r.reckoning.length() > r.longestReckoning.length() {
		r.longestReckoning = r.reckoning
	}
}

// addEvent places a loss at the last pose before it. Any other event gets the pose that follows.
func (r *Recorder) addEvent(e localization.Event) {
	if len(r.events) < maxEvents {
		r.events = append(r.events, event{e, r.now(), nowhere, false})
		if last := &r.events[len(r.events)-1]; e.Kind == localization.PoseLost && r.published.count > 0 {
			last.place, last.placed = r.last.Pose, true
		}
	}
}

func (r *Recorder) snapshot() snapshot {
	return snapshot{r.now(), r.playback.Node.Estimator().Calibration()}
}

func (r *Recorder) changeState(_ node.Time, state localization.State) {
	r.posed.started = r.posed.started && state.HasPose()
	r.spells[len(r.spells)-1].To = r.now()
	if len(r.spells) == maxSpells {
		r.spells = withoutBriefest(r.spells)
	}
	r.spells = append(r.spells, spell{From: r.now(), State: state})
}

// withoutBriefest merges each pair of spells into the longer, or into the one that is lost.
func withoutBriefest(spells []spell) []spell {
	merged := spells[:0]
	for i := 0; i+1 < len(spells); i += 2 {
		a, b := spells[i], spells[i+1]
		if b.State == localization.Lost || a.State != localization.Lost && b.length() > a.length() {
			a.State = b.State
		}
		merged = append(merged, spell{a.From, b.To, a.State})
	}
	return merged
}

func (r *Recorder) addUpdate(update *localization.Update) {
	if update.IsSighting && update.Landmark >= 0 {
		if r.landmarks[update.Landmark] == nil {
			r.landmarks[update.Landmark] = new(landmarkLog)
		}
		r.landmarks[update.Landmark].add(update)
	}
	if update.Verdict == localization.Repeated || update.Verdict == localization.Searching {
		return
	}
	r.sensors[update.Sensor].addInnovations(r.now(), r.playback.Setup.Sensors[update.Sensor].Kind.Role(), update)
	r.marks.addUpdate(r.now(), update, r.playback.Setup.Estimator.Map)
}
