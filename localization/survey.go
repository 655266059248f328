package localization

import (
	"errors"
	"math"
	"slices"
)

// MaxSurveyed is the most landmarks that one survey places. Each sighting costs time in the square of their number.
const MaxSurveyed = 1000

// Surveyed is a landmark as a drive placed it.
type Surveyed struct {
	Landmark
	Sightings        int
	Added, Corrected bool // against the map given; with neither, the given place stands
}

// Survey places every landmark that was sighted. The frame is that of a source of fixes, else of config.Map,
// else of config.InitialPose, else of the odometry. Landmarks of config.Map that were not seen are returned unchanged.
// Things that moved about are left out. A new Sigma is the doubt in a landmark's place among the others: an error of frame or
// scale that they all share does no harm to a robot that localizes against them.
//
// The landmarks join the filter's state (EKF-SLAM). The drive is mapped freely first, so that no mistake in the given map
// can bend it, and then once more with the given landmarks that agree held in place.
func Survey(config Config, measurements []Measurement) ([]Surveyed, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	given := config.Map
	if given == nil {
		given, _ = NewMap(nil)
	}
	config.Observe = nil
	job := surveyJob{config: config, recording: newRecording(measurements), start: config.InitialPose}
	if err := job.scan(); err != nil {
		return nil, err
	}

	anchors := given.landmarks
	var result *survey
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
	if !result.filter.watchdog.located() {
		return nil, errors.New("the robot could not be placed in the survey's frame: " + result.filter.watchdog.memory.now.why.String())
	}
	return result.report(given), nil
}

// surveyJob is what the passes of a survey share.
type surveyJob struct {
	config    Config
	recording *recording
	ids       []string // in order of first sighting
	hasFixes  bool
	start     *Pose
}

func (j *surveyJob) scan() error {
	seen, sighted := map[string]bool{"": true}, false
	for _, m := range j.recording.measurements {
		switch r := m.Reading.(type) {
		case *PoseFix, *PositionFix:
			j.hasFixes = true
		case *Odometry:
			if j.start == nil && r.valid() {
				j.start = &Pose{}
				if r.HasPose {
					*j.start = r.Pose
				}
			}
		case *Sightings:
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
	leash   float64 // m: each landmark starts where it was last put, with this doubt; 0 starts afresh
	inherit bool    // calibration and noise start from what was learnt
	// A pardon lets in what was left out. Things that move spoil such a pass, so it serves only as the next one's appeal.
	pardon bool
	appeal *survey
}

// mapFreely maps the drive with no regard to the given map. The first pass finds what moves about, and the second starts
// afresh without that. The later ones tie each landmark to its last place, which damps them as in Levenberg and Marquardt's method.
func (j *surveyJob) mapFreely() *survey {
	result := j.run(nil, nil, pass{})
	if result.leftAnyOut() {
		result = j.run(nil, result, pass{})
	}
	result = j.run(nil, result, pass{leash: 1})
	damped := pass{leash: 0.3, inherit: true}
	result = j.run(nil, result, damped)
	if result.leftAnyOut() {
		damped.appeal = j.run(nil, result, pass{leash: damped.leash, inherit: true, pardon: true})
	}
	return j.run(nil, result, damped)
}

// run maps the drive once. The anchors start at their given places; an earlier pass says what to leave out, and the noise.
func (j *surveyJob) run(anchors []Landmark, earlier *survey, how pass) *survey {
	s := newSurvey(anchors, j.ids, earlier, how)
	config := j.config
	config.Map, config.InitialPose = s.landmarks, nil
	f := newFilter(config)
	f.survey, s.filter = s, f
	if earlier != nil && how.inherit {
		f.inherited = earlier.filter.learnt()
	}
	// With nothing of known size in view, the ranges set the scale: they are better made than wheels.
	s.rangesSetScale = !j.hasFixes && len(anchors) < 3
	switch {
	case j.hasFixes:
	case len(anchors) == 0:
		f.setPose(*j.start, Covariance(*diagonal(exact, exact, exact)))
	case earlier != nil || j.config.InitialPose != nil:
		f.setPose(*j.start, Covariance{})
	}
	j.recording.play(f)
	return s
}

// align moves the job's start into the given map's frame, unless fixes set the frame, and returns the given landmarks that agree
// with a free survey.
func (j *surveyJob) align(free *survey, given *Map) ([]Landmark, error) {
	type pair struct {
		found Pose
		given Landmark
		reach float64 // m within which the two agree
	}
	var pairs []pair
	for i, l := range free.landmarks.landmarks {
		if g, ok := given.Find(l.ID); ok && free.kept(i) && !free.plots[i].nameless {
			pairs = append(pairs, pair{Pose{X: l.X, Y: l.Y}, given.landmarks[g], 0.1 + 3*length(free.relativeSigma(i), given.landmarks[g].Sigma)})
		}
	}
	// A free survey may be a few percent off in scale, so the pair that brings most others into line sets that too.
	agreeing := func(fit similarity) (agree []Landmark, cost float64) {
		for _, p := range pairs {
			miss := apart(fit.apply(p.found), Pose{X: p.given.X, Y: p.given.Y}) / p.reach
			if cost += min(miss*miss, 1); miss < 1 {
				agree = append(agree, p.given)
			}
		}
		return agree, cost
	}
	best := similarity{scale: 1}
	agree, _ := agreeing(best)
	if j.hasFixes || len(given.landmarks) == 0 {
		return agree, nil
	}
	if len(pairs) < 2 {
		if j.config.InitialPose == nil {
			return nil, errors.New("the drive saw fewer than two landmarks of the given map, so its frame is unknown: set initial_pose, or leave the map out")
		}
		return agree, nil
	}
	least := math.Inf(1)
	const maxTried = 40
	for a, p := range pairs[:min(len(pairs), maxTried)] {
		for _, q := range pairs[a+1:] {
			fit := fitSimilarity(p.found, q.found, Pose{X: p.given.X, Y: p.given.Y}, Pose{X: q.given.X, Y: q.given.Y})
			if candidates, cost := agreeing(fit); cost < least && math.Abs(fit.scale-1) < 0.15 {
				best, agree, least = fit, candidates, cost
			}
		}
	}
	if math.IsInf(least, 1) || len(agree) < 3 && len(pairs) > 3 {
		return nil, errors.New("the given map does not match what the drive saw: check its units and ids, or leave it out")
	}
	start := best.apply(*j.start)
	j.start = &start
	return agree, nil
}

// similarity is a scaling about the origin, and then a rigid transform.
type similarity struct {
	scale float64
	Pose
}

func (s similarity) apply(p Pose) Pose { return s.Compose(Pose{s.scale * p.X, s.scale * p.Y, p.Yaw}) }

func fitSimilarity(p, q, placeP, placeQ Pose) similarity {
	scaling := similarity{scale: apart(placeP, placeQ) / apart(p, q)}
	return similarity{scaling.scale, align(scaling.apply(p), scaling.apply(q), placeP, placeQ)}
}

// report merges a finished survey into the given map.
func (s *survey) report(given *Map) []Surveyed {
	var list []Surveyed
	for _, l := range given.landmarks {
		list = append(list, Surveyed{Landmark: l})
	}
	for i, l := range s.landmarks.landmarks {
		plot := &s.plots[i]
		g, isGiven := given.Find(l.ID)
		if plot.anchored {
			list[g].Sightings = plot.used
			continue
		}
		if !s.kept(i) {
			continue
		}
		inFrame := math.Sqrt((s.filter.belief.variance(plot.state) + s.filter.belief.variance(plot.state+1)) / 2)
		l.Sigma = max(min(s.relativeSigma(i), inFrame), 1e-3)
		if !isGiven || plot.nameless {
			list = append(list, Surveyed{l, plot.used, true, false})
			continue
		}
		old := &list[g]
		if old.Sightings = plot.used; length(l.X-old.X, l.Y-old.Y) > 0.05+3*length(inFrame, old.Sigma) {
			old.X, old.Y, old.Sigma, old.Corrected = l.X, l.Y, l.Sigma, true
		}
	}
	nameStrangers(list)
	return slices.Clip(list)
}
