package integrity

import (
	"math"

	"landmark_ekf/localization/filter"
)

// Under ranges alone a filter can follow a fault so closely that no reading surprises it. Its innovations then keep one sign.

const (
	// A trend is a sum of a range's innovations, in sigmas, each at most maxTrendStep, that keeps trendMemory of itself.
	trendMemory, maxTrendStep = 0.8, 3
	// trendLimit is 3.3 standard deviations of a healthy one.
	trendLimit = 5.5
)

// followTrend takes a range alone, and reports whether such ranges have erred to one side. It then starts the sum again.
func (s *source) followTrend(t *filter.Test) (trending bool) {
	if t.IsFix() || t.Sighting.HasBearing || math.IsInf(t.NIS, 1) {
		return false
	}
	s.trend = trendMemory*s.trend + min(max(t.W[0][0]*t.Y[0], -maxTrendStep), maxTrendStep)
	if trending = math.Abs(s.trend) > trendLimit; trending {
		s.trend = 0
	}
	return trending
}

// explainTrends adds, for each trend in a sensor's current reading, the hypotheses that the anchor or the wheels have changed.
func (s *Supervisor) explainTrends(sensor int) {
	// The pose must be sound, and odometry must tell the robot's motion from the anchor's.
	sound := !s.shared.SlipsKnown && !s.lost && s.anywhereOdds < doubtful && !s.Filter().Motion.Unaided()
	for _, parent := range s.hypotheses {
		for i := range parent.scores {
			o := &parent.scores[i]
			if !o.trending {
				continue
			}
			if sound && parent.weight > minParent && parent.verified && !parent.slipping() {
				s.displace(parent, sensor, o.landmark)
				s.changeWheels(parent)
			}
			if parent.filter.LandmarkSensor(sensor).IsDisplaced(o.landmark) {
				s.putBack(parent, sensor, o.landmark)
			}
		}
	}
}
