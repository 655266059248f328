package offline

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"landmark_ekf/localization/engine"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// MaxSurveyed is the most landmarks that one survey places. Each sighting costs time in the square of their number.
const MaxSurveyed = 1000

// Surveyed is a landmark as a drive placed it.
type Surveyed struct {
	landmark.Landmark
	Sightings        int
	Added, Corrected bool // against the map given; with neither, the given place stands
}

// Survey places every landmark that was sighted, by EKF-SLAM: the landmarks join the filter's state. The drive is mapped
// freely first, so that no mistake in the given map can bend it, and then once more with the given landmarks that agree.
func Survey(config filter.Config, measurements []reading.Measurement) ([]Surveyed, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	given := config.Map
	if given == nil {
		given, _ = landmark.NewMap(nil)
	}
	config.Observe, config.Announce = nil, nil
	job := surveyJob{config: config, recording: newRecording(measurements), start: config.InitialPose}
	if err := job.scan(); err != nil {
		return nil, err
	}

	anchors := given.Landmarks()
	var result *slamMap
	if len(job.ids) > 0 || len(anchors) == 0 {
		result = job.mapFreely()
		var err error
		if anchors, err = job.align(result, given); err != nil {
			return nil, err
		}
	}
	if result == nil || len(anchors) > 0 {
		result = job.run(anchors, result, pass{inherit: true})
	}
	if !result.state.Located() {
		return nil, errors.New("the robot could not be placed in the survey's frame: " + result.state.Awaiting())
	}
	return result.merge(given), nil
}

// surveyJob is what the passes of a survey share.
type surveyJob struct {
	config    filter.Config
	recording *recording
	ids       []string // in order of first sighting
	hasFixes  bool
	start     *geometry.Pose
}

func (j *surveyJob) scan() error {
	seen, sighted := map[string]bool{"": true}, false
	for _, m := range j.recording.measurements {
		switch r := m.Reading.(type) {
		case *sensor.PoseFix, *sensor.PositionFix:
			j.hasFixes = true
		case *motion.Odometry:
			if j.start == nil && r.Valid() {
				j.start = &geometry.Pose{}
				if r.HasPose {
					*j.start = r.Pose
				}
			}
		case *sensor.Sightings:
			for _, sighting := range r.List {
				if sighted = true; !seen[sighting.ID] {
					seen[sighting.ID], j.ids = true, append(j.ids, sighting.ID)
				}
			}
		}
	}
	switch {
	case !sighted:
		return errors.New("the drive has no landmark sightings")
	case j.start == nil:
		return errors.New("the drive has no odometry")
	}
	return nil
}

// pass says how one run over the drive uses the last.
type pass struct {
	priorSigma float64 // m: each landmark starts where it was last put, with this sigma; 0 starts afresh
	inherit    bool    // calibration and noise start from what was learnt
	// retry admits the landmarks that were left out. Things that move spoil such a pass, so only its verdicts on those
	// landmarks are used, as the next pass's retried.
	retry   bool
	retried *slamMap
}

// mapFreely maps the drive with no regard to the given map. The first pass finds what moves about, and the second starts
// afresh without that. The later ones tie each landmark to its last place, which damps them as in Levenberg and Marquardt's method.
func (j *surveyJob) mapFreely() *slamMap {
	result := j.run(nil, nil, pass{})
	if result.leftAnyOut() {
		result = j.run(nil, result, pass{})
	}
	result = j.run(nil, result, pass{priorSigma: 1})
	damped := pass{priorSigma: 0.3, inherit: true}
	result = j.run(nil, result, damped)
	if result.leftAnyOut() {
		damped.retried = j.run(nil, result, pass{priorSigma: damped.priorSigma, inherit: true, retry: true})
	}
	return j.run(nil, result, damped)
}

// run maps the drive once. The anchors start at their given places; an earlier pass says what to leave out, and the noise.
func (j *surveyJob) run(anchors []landmark.Landmark, earlier *slamMap, how pass) *slamMap {
	m := newSLAMMap(anchors, j.ids, earlier, how)
	config := j.config.Copy()
	config.Map, config.InitialPose = m.Landmarks(), nil
	// With nothing of known size in view, the ranges set the scale: they are better made than wheels.
	for _, s := range config.Sensors {
		if c, ok := s.Model.(*sensor.LandmarkConfig); ok && !j.hasFixes && len(anchors) < 3 {
			c.RangeScale.Sigma, c.RangeOffset.Sigma, c.RangeGrowth.Sigma = 0, 0, 0
		}
	}
	// A map that is still bending hides errors, so the noise must not be learnt too low.
	floors := noise.DefaultFloors()
	floors[noise.Process], floors[noise.Bias] = 1, hindsightBiasFloor
	options := engine.Options{InOrder: true, Filter: filter.Options{Map: m, NoiseFloors: &floors}, Integrity: integrity.Options{IncompleteMap: true}}
	if earlier != nil && how.inherit {
		options.Filter.Start = earlier.state.Filter().Learnt()
	}
	e := engine.New(config, options)
	switch {
	case j.hasFixes:
	case len(anchors) == 0:
		e.SetPose(*j.start, geometry.Covariance(*mat3.Diagonal(engine.Exact, engine.Exact, engine.Exact)))
	case earlier != nil || j.config.InitialPose != nil:
		e.SetPose(*j.start, geometry.Covariance{})
	}
	j.recording.play(e)
	m, _ = e.State().Filter().Map().(*slamMap) // the fork of the hypothesis that won
	m.state = e.State()
	return m
}

// merge puts a finished survey into the given map.
func (m *slamMap) merge(given *landmark.Map) []Surveyed {
	var list []Surveyed
	for _, l := range given.Landmarks() {
		list = append(list, Surveyed{Landmark: l})
	}
	b := &m.state.Filter().Belief
	for i, l := range m.draft.Landmarks() {
		track := &m.tracks[i]
		g, isGiven := given.Find(l.ID)
		if track.anchored {
			list[g].Sightings = track.used
			continue
		}
		if !m.kept(i) {
			continue
		}
		inFrame := math.Sqrt((b.Variance(track.state) + b.Variance(track.state+1)) / 2)
		l.Sigma = max(min(m.relativeSigma(i), inFrame), 1e-3)
		if !isGiven || track.anonymous {
			list = append(list, Surveyed{l, track.used, true, false})
			continue
		}
		old := &list[g]
		if old.Sightings = track.used; num.Hypot(l.X-old.X, l.Y-old.Y) > 0.05+3*num.Hypot(inFrame, old.Sigma) {
			old.X, old.Y, old.Sigma, old.Corrected = l.X, l.Y, l.Sigma, true
		}
	}
	giveIDs(list)
	return slices.Clip(list)
}

// giveIDs gives each landmark without an id the lowest free whole number.
func giveIDs(list []Surveyed) {
	taken := map[string]bool{}
	for _, l := range list {
		taken[l.ID] = true
	}
	next := 0
	for i := range list {
		for list[i].ID == "" {
			if next++; !taken[strconv.Itoa(next)] {
				list[i].ID = strconv.Itoa(next)
			}
		}
	}
}
