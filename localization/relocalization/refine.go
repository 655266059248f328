package relocalization

import (
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

const (
	gate          = 5.0 // the NIS, for each row, up to which an observation fits
	maxCandidates = 8
)

// candidate is a pose, now, that explains some observations.
type candidate struct {
	pose        geometry.Pose
	information mat3.Matrix
	support     float64       // the weight of the observations that fit
	score       float64       // the same, less how badly they fit
	rows, seen  int           // of those observations
	newest      geometry.Time // likewise
}

// try refines a pose, and keeps it among the best. A rough start is first drawn in by every observation, however far off
// (graduated non-convexity).
func (s *Search) try(pose geometry.Pose, rough bool) {
	if s.known(pose) >= 0 {
		return
	}
	c, reach := candidate{pose: pose}, 1.0
	if rough {
		reach = 1e4
	}
	for range 16 {
		step := s.fit(&c, reach, false)
		step = step.Times(1 / max(1, math.Abs(step[belief.Yaw])/0.7))
		c.pose = geometry.Pose{X: c.pose.X + step[belief.X], Y: c.pose.Y + step[belief.Y], Yaw: kalman.WrapAngle(c.pose.Yaw + step[belief.Yaw])}
		if reach == 1 && mat3.Dot(step, c.information.Apply(step)) < 0.01 {
			break
		}
		reach = max(1, reach/10)
	}
	if s.fit(&c, 0, false); reading.ValidPose(c.pose) && c.support > 0 {
		s.keep(&c)
	}
}

func (s *Search) keep(c *candidate) {
	if twin := s.known(c.pose); twin >= 0 {
		if s.best[twin].score >= c.score {
			return
		}
		s.best = slices.Delete(s.best, twin, twin+1)
	}
	s.best = append(s.best, *c)
	for i := len(s.best) - 1; i > 0 && s.best[i].score > s.best[i-1].score; i-- {
		s.best[i], s.best[i-1] = s.best[i-1], s.best[i]
	}
	s.best = s.best[:min(len(s.best), maxCandidates)]
}

// known returns the candidate whose own uncertainty covers a pose, or -1.
func (s *Search) known(pose geometry.Pose) int {
	for i := range s.best {
		c := &s.best[i]
		if s.positionOnly {
			pose.Yaw = c.pose.Yaw
		}
		if d := geometry.Difference(pose, c.pose); mat3.Dot(d, c.information.Apply(d)) < 9 && math.Abs(d[belief.Yaw]) < 2*maxFoundYaw {
			return i
		}
	}
	return -1
}

// fit scores a candidate and returns a Gauss-Newton step. Observations beyond reach times their gate lose their pull, and
// with a reach of 0 only those that fit have any. With byState, it also fills in s.byState.
func (s *Search) fit(c *candidate, reach float64, byState bool) (step mat3.Vector) {
	*c = candidate{pose: c.pose}
	if byState {
		s.byState = append(s.byState[:0], make([]mat3.Vector, s.filter.Belief.Size())...)
	}
	if s.positionOnly { // the heading is uniform on the circle
		c.information[belief.Yaw][belief.Yaw], c.rows = 3/(math.Pi*math.Pi), 1
	}
	var gradient mat3.Vector
	s.claimed = s.claimed[:0]
	for i := range s.observations {
		o := &s.observations[i]
		r, m := s.residual(o, c.pose)
		if m == nil {
			continue
		}
		misfit, weight := 0.0, 0.0
		for row := range r.Rows {
			misfit += num.Square(r.Y[row]) / (r.Own[row] + r.Shared[row]) / (gate * float64(r.Rows))
		}
		if misfit < 1 && s.firstClaim(o) {
			c.support, c.score, c.rows, weight = c.support+o.weight(), c.score+o.weight()*(1-misfit), c.rows+r.Rows, 1
			c.seen, c.newest = c.seen+o.seen, max(c.newest, o.stamp)
		}
		if reach > 0 {
			weight = 1 / (1 + num.Square(misfit/reach))
		}
		for row := range r.Rows {
			k, h := weight/r.Own[row], mat3.Vector(r.H[row])
			c.information.AddOuter(k, h)
			gradient = gradient.Plus(h.Times(k * r.Y[row]))
			for column := belief.PoseStates; byState && column < m.H.Columns; column++ {
				sum := &s.byState[m.H.State[column]]
				*sum = sum.Plus(h.Times(k * m.H.Column[column][row]))
			}
		}
	}
	damped := c.information
	for i := range belief.PoseStates {
		damped[i][i] = damped[i][i]*(1+1e-6) + 1e-6
	}
	if inverse, ok := damped.Inverse(); ok {
		step = inverse.Apply(gradient)
	}
	return step
}

// shownWay returns the share of the way by dead reckoning that the changes of ranges alone bear out, by least squares.
// Calibration drops out of those changes, so it cannot excuse wheels that spun. With no such ranges, it is 1.
func (s *Search) shownWay(c *candidate) float64 {
	var predicted [maxObservations]float64
	product, square := 0.0, 0.0
	for i := range s.observations {
		o := &s.observations[i]
		if o.IsFix() || o.Sighting.HasBearing {
			return 1
		}
		r, _ := s.residual(o, c.pose)
		predicted[i] = o.Sighting.Range - r.Y[0]
		for j := range i {
			earlier := &s.observations[j]
			read, change := o.Sighting.Range-earlier.Sighting.Range, predicted[i]-predicted[j]
			// A change far beyond the way between the two is a blunder.
			if earlier.Sensor == o.Sensor && earlier.Landmark == o.Landmark && math.Abs(read) < 2*(o.from.Travelled-earlier.from.Travelled) {
				product, square = product+change*read, square+change*change
			}
		}
	}
	return product / square
}

// firstClaim reports whether an observation may count for the landmark that it fits: of points without ids, only one can be it.
func (s *Search) firstClaim(o *observation) bool {
	if o.anonymous() && slices.Contains(s.claimed, o.Landmark) {
		return false
	}
	s.claimed = append(s.claimed, o.Landmark)
	return true
}

// residual holds an observation against a pose. One without an id takes the nearest landmark.
// The measurement is nil where there is nothing to hold it against.
func (s *Search) residual(o *observation, pose geometry.Pose) (sensor.Residual, *sensor.Measurement) {
	f, now := s.filter, s.filter.Motion.Reckoning()
	if o.weight() == 0 {
		return sensor.Residual{}, nil
	}
	if o.anonymous() {
		if o.Landmark = s.nearest(o, pose.Compose(now.Pose.Inverse())); o.Landmark < 0 {
			return sensor.Residual{}, nil
		}
	}
	s.work += 10
	t := o.timing
	t.Shift, t.Delay = now.Pose.Between(o.from.Pose), f.Belief.Value(t.Offset)+f.Belief.Value(t.Lead)
	o.Age = f.Time().SecondsSince(o.stamp)
	m := f.Measure(&o.Observation, &t)
	r := m.Residual(&f.Belief, pose)
	if !num.Within(reading.MaxVariance, r.Y[:]...) {
		return r, nil
	}
	if o.Sighting.HasRange { // calibration's share grows with the predicted range, and would excuse any pose far enough away
		r.Shared[0] = min(r.Shared[0], num.Square(0.3*o.Sighting.Range+0.1))
	}
	// H's column for the heading has the lever from now to then in it. Drift turns the robot as it stood then.
	position, yaw := now.DriftSince(&o.from)
	lever := geometry.Pose{Yaw: pose.Yaw}.Compose(t.Shift)
	for row, h := range r.H[:r.Rows] {
		r.Own[row] += position*(h[0]*h[0]+h[1]*h[1]) + yaw*num.Square(h[2]+h[0]*lever.Y-h[1]*lever.X)
	}
	return r, m
}

// nearest returns the landmark closest to where an observation's point falls in the map, or -1 if none is within its tolerance.
func (s *Search) nearest(o *observation, mapFromReckoned geometry.Pose) int {
	at := mapFromReckoned.Compose(o.point)
	nearest, _ := s.nearestTo(s.filter.Landmarks(), at.X, at.Y, s.tolerance(o))
	return nearest
}

// nearestTo returns the landmark closest to a place and its distance, or -1 and +Inf if none is within reach.
func (s *Search) nearestTo(landmarks *landmark.Map, x, y, reach float64) (nearest int, distance float64) {
	s.near, _ = landmarks.Near(x, y, reach, s.near[:0], 64)
	s.work += 5 + len(s.near)/2
	nearest, least := -1, math.Inf(1)
	for _, i := range s.near {
		if apart := squared(placeOf(&landmarks.Landmarks()[i]) - complex(x, y)); apart < least {
			nearest, least = i, apart
		}
	}
	return nearest, math.Sqrt(least)
}

// tolerance is how far an observation's point may lie from its landmark, with the drift since it was seen.
func (s *Search) tolerance(o *observation) float64 {
	position, yaw := s.filter.Motion.Reckoning().DriftSince(&o.from)
	return o.tolerance + 2*math.Sqrt(position+yaw*num.Square(o.Sighting.Range))
}
