package offline

import (
	"errors"
	"math"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/landmark"
)

// align moves the job's start into the given map's frame, unless fixes set the frame, and returns the given landmarks that agree
// with a free survey.
func (j *surveyJob) align(free *slamMap, given *landmark.Map) ([]landmark.Landmark, error) {
	type pair struct {
		found geometry.Pose
		given landmark.Landmark
		reach float64 // m within which the two agree
	}
	var pairs []pair
	for i, l := range free.draft.Landmarks() {
		if g, ok := given.Find(l.ID); ok && free.kept(i) && !free.tracks[i].anonymous {
			pairs = append(pairs, pair{geometry.Pose{X: l.X, Y: l.Y}, given.Landmarks()[g], 0.1 + 3*num.Hypot(free.relativeSigma(i), given.Landmarks()[g].Sigma)})
		}
	}
	// A free survey may be a few percent off in scale, so the pair that brings most others into line sets that too.
	agreeing := func(fit similarity) (agree []landmark.Landmark, cost float64) {
		for _, p := range pairs {
			miss := geometry.Distance(fit.apply(p.found), geometry.Pose{X: p.given.X, Y: p.given.Y}) / p.reach
			if cost += min(miss*miss, 1); miss < 1 {
				agree = append(agree, p.given)
			}
		}
		return agree, cost
	}
	best := similarity{scale: 1}
	agree, _ := agreeing(best)
	if j.hasFixes || len(given.Landmarks()) == 0 {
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
			fit := fitSimilarity(p.found, q.found, geometry.Pose{X: p.given.X, Y: p.given.Y}, geometry.Pose{X: q.given.X, Y: q.given.Y})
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
	geometry.Pose
}

func (s similarity) apply(p geometry.Pose) geometry.Pose {
	return s.Compose(geometry.Pose{X: s.scale * p.X, Y: s.scale * p.Y, Yaw: p.Yaw})
}

func fitSimilarity(p, q, placeP, placeQ geometry.Pose) similarity {
	scaling := similarity{scale: geometry.Distance(placeP, placeQ) / geometry.Distance(p, q)}
	return similarity{scaling.scale, geometry.Align(scaling.apply(p), scaling.apply(q), placeP, placeQ)}
}
