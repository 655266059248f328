package survey

import (
	"math"
	"math/cmplx"
	"strconv"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/landmark"
)

const (
	// sigmaSamples gives each sigma to about 5 %.
	sigmaSamples = 128
	// neighbours is among how many landmarks a sigma holds.
	neighbours = 8
	// steadyBias is the share of a sighting's bias, in variance, that is taken to be the same from every side. No drive shows it.
	steadyBias = 0.15
	// A given landmark is corrected only by more than this, in m and in rad.
	minCorrection, minYawCorrection = 0.05, 0.1
	// maxYawSigma is how well a yaw must be known to be in the map, in rad.
	maxYawSigma = 0.05
)

// Surveyed is a landmark as a drive placed it.
type Surveyed struct {
	landmark.Landmark
	Sightings        int  // that fit it
	Added, Corrected bool // against the map given; with neither, the given place stands

	Outliers int // sightings that do not
	// Along and Across are the root mean square of the residuals, along the line of sight and across it, in m.
	Along, Across float64
	// Covariance is that of its place among its neighbours, in m².
	Covariance [2][2]float64
}

// Omission is an id that was sighted, and not placed.
type Omission struct {
	ID        string
	Moved     bool // it was seen in several places; otherwise too little
	Sightings int
	Seen      []geometry.Pose // some of the points where it was, if its sightings give points
}

// Result is a map, and what went into it.
type Result struct {
	Landmarks []Surveyed
	LeftOut   []Omission
	Paths     [][]geometry.Pose // of each drive
	// Bend is the largest standard deviation of a landmark once the whole map has been laid on the truth, in m.
	Bend float64
	// Scaled is set if fixes or given landmarks set the scale. Otherwise the sensor's ranges do, or with none the wheels.
	Scaled bool
}

func (g *graph) result(fits []fit, spread *spread) *Result {
	r := &Result{Paths: make([][]geometry.Pose, len(g.drives)), Scaled: g.scaled}
	for _, p := range g.poses {
		r.Paths[p.drive] = append(r.Paths[p.drive], p.Compose(geometry.Pose{Yaw: -g.drives[p.drive].belief.Value(g.drives[p.drive].slip)}))
	}
	given := map[string]int{}
	if g.config.Map != nil {
		for i, l := range g.config.Map.Landmarks() {
			given[l.ID], r.Landmarks = i, append(r.Landmarks, Surveyed{Landmark: l})
		}
	}
	seen, placed := make([][]*sighting, len(g.places)), map[string]bool{}
	for i := range g.sightings {
		if s := &g.sightings[i]; s.place != none && !s.outlier {
			seen[s.place] = append(seen[s.place], s)
		}
	}
	kept := newIndex(g.places, func(i int) bool { return len(seen[i]) >= minSightings })
	r.Bend = spread.bend(kept.members)
	for _, i := range kept.members {
		p := &g.places[i]
		l, hasHeight, yawSigma := g.surveyed(i, &fits[i], seen[i], spread, kept)
		if index, ok := given[p.id]; ok {
			r.Landmarks[index].revise(&l, math.Sqrt(spread.inFrame(i).variance()), hasHeight, yawSigma)
		} else {
			r.Landmarks = append(r.Landmarks, l)
		}
		placed[p.id] = true
	}
	giveIDs(r.Landmarks)
	r.LeftOut = g.omissions(placed)
	return r
}

func (s *scene) surveyed(index int, f *fit, seen []*sighting, spread *spread, kept *index) (l Surveyed, hasHeight bool, yawSigma float64) {
	p, used, local := &s.places[index], float64(f.used), spread.inFrame(index)
	if near := kept.nearest(index, neighbours); len(near) >= 3 {
		if among := spread.among(index, near); among.variance() < local.variance() || !s.scaled {
			local = among
		}
	}
	steady := steadyBias * f.biasVariance / used
	l = Surveyed{
		Landmark:  landmark.Landmark{ID: p.id, X: real(p.at), Y: imag(p.at), Sigma: max(math.Sqrt(local.variance()+steady), 1e-3)},
		Sightings: f.used, Outliers: f.outliers, Added: true, Along: math.Sqrt(f.along / used), Across: math.Sqrt(f.across / used),
		Covariance: [2][2]float64{{local.xx + steady, local.xy}, {local.xy, local.yy + steady}},
	}
	l.Z, hasHeight = s.heightOf(index, seen, spread)
	yaw, yawSigma := s.yawOf(p, seen)
	if l.HasYaw = yawSigma < maxYawSigma; l.HasYaw {
		l.Yaw = yaw
	}
	return l, hasHeight, yawSigma
}

// revise holds a given landmark against its survey. It gains a height and a yaw that it lacked, and otherwise stays unless it is wrong.
func (l *Surveyed) revise(found *Surveyed, sigma float64, hasHeight bool, yawSigma float64) {
	given := l.Landmark
	moved := cmplx.Abs(complex(found.X-given.X, found.Y-given.Y)) > minCorrection+3*num.Hypot(sigma, given.Sigma)
	turned := found.HasYaw && given.HasYaw && math.Abs(kalman.WrapAngle(found.Yaw-given.Yaw)) > minYawCorrection+3*yawSigma
	*l = *found
	if l.Added, l.Corrected = false, moved || turned; !moved {
		l.X, l.Y, l.Sigma = given.X, given.Y, given.Sigma
	}
	if !hasHeight || !moved && (given.Z != 0 || math.Abs(found.Z) < minCorrection) {
		l.Z = given.Z
	}
	if !found.HasYaw || given.HasYaw && !l.Corrected {
		l.Yaw, l.HasYaw = given.Yaw, given.HasYaw
	}
}

func (s *scene) omissions(placed map[string]bool) (list []Omission) {
	const shown = 200 // points of each
	missing := map[string]bool{}
	for _, g := range s.sightings {
		if g.ID != "" && !placed[g.ID] {
			missing[g.ID] = true
		}
	}
	for id, seen := range s.sightingsOf(missing) {
		o := Omission{ID: id, Moved: s.excluded[id], Sightings: len(seen)}
		for i := 0; i < len(seen); i += 1 + len(seen)/shown {
			if g := seen[i]; g.IsPoint() {
				o.Seen = append(o.Seen, s.poses[s.scans[g.scan].pose].Compose(s.sighted(g)))
			}
		}
		list = append(list, o)
	}
	return list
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
