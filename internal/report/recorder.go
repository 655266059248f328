// Package report writes the HTML report of a replay: one file that needs no network.
//
// Invariants:
//   - The figures count every message. The plots show an even sample, so neither the file nor the memory
//     that it takes grows with the length of the run.
//   - Names from the recording and the map stay text: html/template escapes them, and the scripts never write markup.
//   - Times are seconds into the recording, as a bag player counts them.
package report

import (
	"math"

	"landmark_ekf/internal/check"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/stats"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// The most that is plotted of each thing. Together they come to less than 2 MB.
const (
	maxPoses     = 9000
	maxRays      = 12000
	maxRefused   = 2500
	maxFixes     = 3000
	maxSpells    = 4000
	maxSnapshots = 400
	maxLandmarks = 4000
)

// Recorder gathers what the report shows. Call Watch before the replay is played.
type Recorder struct {
	truth    truth.Track
	playback *replay.Playback
	watcher  *check.Watcher

	poses         stats.Sample[pose]
	poseCount     int
	last          pose
	variances     float64           // of position, summed over the poses
	reckonedFrom  localization.Pose // mapFromOdom at the first pose of a run
	tracked       *truth.Scorer     // of the poses that were being corrected
	anchored      bool
	spells        []spell
	timesLost     int
	jumps         int
	longestJump   point
	used, refused stats.Sample[ray]
	scans         int // of sightings that share a stamp
	scanStamp     localization.Time
	fixes         stats.Sample[localization.Pose]
	fixCount      int
	sensors       []sensorLog
	landmarks     map[int]*landmarkLog // by index in the map
	calibration   stats.Sample[snapshot]
	snapshots     int
	nextSnapshot  float64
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

// ray runs from a sensor to where a sighting puts its landmark, in the map.
type ray struct {
	at       float64
	from, to localization.Pose
	verdict  localization.Verdict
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
		Restart: func() { r.anchored = false },
	}
	r.watcher = check.Watch(options)
	return r
}

// Watch names the playback that has the recorder's taps, and its truth, which may be nil.
func (r *Recorder) Watch(playback *replay.Playback, track truth.Track) {
	r.playback, r.truth, r.sensors = playback, track, make([]sensorLog, len(playback.Setup.Sensors))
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
	switch reading := m.Reading.(type) {
	case *localization.Sightings:
		if len(reading.List) > 0 {
			r.sensors[m.Sensor].sightings.add(r.now())
		}
	case *localization.PoseFix:
		r.addFix(reading.Pose)
	case *localization.PositionFix:
		r.addFix(localization.Pose{X: reading.X, Y: reading.Y})
	}
}

func (r *Recorder) addFix(place localization.Pose) {
	r.fixCount++
	r.fixes.AddKeyed(stats.Scatter(r.fixCount), place, maxFixes)
}

func (r *Recorder) addPose(estimate *localization.Estimate) {
	if !r.anchored {
		r.anchored, r.reckonedFrom = true, estimate.Pose.Compose(estimate.Continuous.Inverse())
	} else {
		r.noteJump(estimate)
	}
	r.last = pose{r.now(), *estimate, r.reckonedFrom.Compose(estimate.Continuous)}
	r.poses.AddKeyed(uint64(r.poseCount), r.last, maxPoses)
	r.poseCount++
	if r.truth != nil && estimate.State == localization.Tracking {
		r.tracked.Add(*estimate)
	}
	r.variances += estimate.Covariance[0][0] + estimate.Covariance[1][1]
	if r.last.at >= r.nextSnapshot {
		if key := uint64(r.snapshots); r.calibration.Wants(key) {
			r.calibration.AddKeyed(key, r.snapshot(), maxSnapshots)
		}
		r.snapshots, r.nextSnapshot = r.snapshots+1, r.last.at+0.25
	}
}

// noteJump looks for a relocalization, which can be over before the state has shown it.
func (r *Recorder) noteJump(estimate *localization.Estimate) {
	const shortest, sigmas = 0.5, 6 // m, and of the pose before
	expected := r.last.Pose.Compose(r.last.Continuous.Between(estimate.Continuous))
	length := math.Hypot(estimate.Pose.X-expected.X, estimate.Pose.Y-expected.Y)
	if length < max(shortest, sigmas*math.Sqrt(r.last.Covariance[0][0]+r.last.Covariance[1][1])) {
		return
	}
	if r.jumps++; length > r.longestJump.value {
		r.longestJump = point{r.now(), length}
	}
}

func (r *Recorder) snapshot() snapshot {
	return snapshot{r.now(), r.playback.Node.Estimator().Calibration()}
}

func (r *Recorder) changeState(_ node.Time, state localization.State) {
	if state == localization.Lost {
		r.timesLost++
	}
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
		if b.State == localization.Lost || a.State != localization.Lost && b.To-b.From > a.To-a.From {
			a.State = b.State
		}
		merged = append(merged, spell{a.From, b.To, a.State})
	}
	return merged
}

func (r *Recorder) addUpdate(update *localization.Update) {
	if update.Verdict == localization.Repeated || update.Verdict == localization.Searching {
		return
	}
	r.sensors[update.Sensor].addInnovations(r.now(), r.playback.Setup.Sensors[update.Sensor].Kind.Role(), update)
	if !update.IsSighting {
		return
	}
	if update.Landmark >= 0 {
		if r.landmarks[update.Landmark] == nil {
			r.landmarks[update.Landmark] = new(landmarkLog)
		}
		r.landmarks[update.Landmark].add(update)
	}
	if update.Stamp != r.scanStamp {
		r.scans, r.scanStamp = r.scans+1, update.Stamp
	}
	switch seen, placed := r.place(update); {
	case !placed:
	case update.Verdict == localization.Used:
		r.used.AddKeyed(uint64(r.scans), ray{r.now(), update.From, seen, update.Verdict}, maxRays)
	default:
		r.refused.AddKeyed(stats.Scatter(r.scans), ray{r.now(), update.From, seen, update.Verdict}, maxRefused)
	}
}

// place returns where a sighting puts its landmark. The map supplies a range or a bearing that the sensor lacks.
func (r *Recorder) place(update *localization.Update) (localization.Pose, bool) {
	s := update.Sighting
	if !s.HasRange || !s.HasBearing {
		if update.Landmark < 0 {
			return localization.Pose{}, false
		}
		landmark := r.playback.Setup.Estimator.Map.Landmarks()[update.Landmark]
		mapped := update.From.Between(localization.Pose{X: landmark.X, Y: landmark.Y})
		if s.HasRange {
			s.Bearing = math.Atan2(mapped.Y, mapped.X)
		} else {
			s.Range = math.Hypot(mapped.X, mapped.Y)
		}
	}
	sin, cos := math.Sincos(s.Bearing)
	return update.From.Compose(localization.Pose{X: s.Range * cos, Y: s.Range * sin}), update.Located
}
