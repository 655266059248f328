package report

import (
	"cmp"
	"math"
	"slices"

	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

// silences returns the stretches without a published pose, in order. They may overlap.
func (r *Recorder) silences(smoothed bool) [][2]float64 {
	if r.published.count == 0 {
		return [][2]float64{{0, r.now()}}
	}
	silences := append(r.published.gaps(r.now()), [2]float64{0, rounded(r.published.first, 2)})
	for _, s := range r.spells {
		if s.State == localization.Lost && !smoothed { // however brief
			silences = append(silences, [2]float64{rounded(s.From, 2), rounded(s.To, 2)})
		}
	}
	slices.SortFunc(silences, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	return silences
}

// trackColumns returns the sample of the poses, with the worst and the last. A hole breaks the line at each silence.
func (r *Recorder) trackColumns(origin [2]float64, silences [][2]float64) columns {
	c, poses := newColumns("t", "x", "y", "state", "major", "yawBound", "error", "yawError"), slices.Clone(r.poses.Items)
	for _, p := range []pose{r.worst, r.last} {
		i, sampled := slices.BinarySearchFunc(poses, p, func(a, b pose) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.Stamp, b.Stamp)) })
		if p.Stamp != 0 && !sampled {
			poses = slices.Insert(poses, i, p)
		}
	}
	hole := pose{reckoned: nowhere, Estimate: localization.Estimate{Pose: nowhere, Covariance: localization.Covariance{{math.NaN()}, {}, {2: math.NaN()}}}}
	breakBefore := func(next int, at float64) {
		for ; len(silences) > 0 && silences[0][0] < rounded(at, 2); silences = silences[1:] {
			if next > 0 {
				hole.at = min(max(silences[0][0], poses[next-1].at)+0.01, at)
				c.addPose(hole, nowhere, origin)
			}
		}
	}
	for i, p := range poses {
		breakBefore(i, p.at)
		c.addPose(p, r.truths.at(p.Stamp), origin)
	}
	breakBefore(len(poses), r.now())
	return c
}

func (c columns) addPose(p pose, actual localization.Pose, origin [2]float64) {
	ellipse := kalman.ConfidenceEllipse(p.Covariance[0][0], p.Covariance[0][1], p.Covariance[1][1], 0.95)
	miss := truth.Compare(p.Estimate, actual)
	c.add("t", 2, p.at)
	c.add("stamp", 2, float64(p.Stamp)/1e9)
	c.add("state", 0, float64(p.State))
	c.addPlace("x", "y", p.Pose, origin)
	c.add("yaw", 3, p.Pose.Yaw)
	c.add("major", 4, ellipse.Major)
	c.add("minor", 4, ellipse.Minor)
	c.add("angle", 2, ellipse.Angle)
	c.add("yawBound", 4, bound95*math.Sqrt(p.Covariance[2][2]))
	c.addPlace("reckonedX", "reckonedY", p.reckoned, origin)
	c.addPlace("truthX", "truthY", actual, origin)
	c.add("error", 4, miss.Position)
	c.add("yawError", 4, miss.Heading)
}
