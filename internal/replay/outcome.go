package replay

import (
	"fmt"
	"math"
	"strings"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// Outcome sums up the poses of a replay. Call Watch before the replay is opened.
type Outcome struct {
	Poses       int
	First, Last localization.Estimate
	Distance    float64       // m driven, by the motion sensors
	Posed       time.Duration // spent with a pose
	Uncorrected time.Duration // of that, spent in dead reckoning
	Losses      int           // times that the node went into the state lost
	Lost        time.Duration // spent in that state
	Scorer      *truth.Scorer // nil without truth
}

// LongestStep is the longest interval between poses that counts as time with a pose.
const LongestStep = 2 * time.Second

// Watch adds the outcome to the taps of a replay.
func (o *Outcome) Watch(options *Options) {
	var state localization.State
	var newest localization.Time // of the measurements, which keep time while there are no poses
	next := options.State
	options.State = func(stamp localization.Time, to localization.State) {
		if state = to; to == localization.Lost {
			o.Losses++
		}
		if next != nil {
			next(stamp, to)
		}
	}
	options.Measurement = Both(options.Measurement, func(m localization.Measurement) {
		if step := m.Stamp.Sub(newest); step > 0 || step < -time.Minute { // or the clock has jumped back
			if newest = m.Stamp; state == localization.Lost && step > 0 && step <= LongestStep {
				o.Lost += step
			}
		}
	})
	options.Estimate = Both(options.Estimate, o.Add)
}

// Add takes the next published pose.
func (o *Outcome) Add(estimate *localization.Estimate) {
	if o.Poses++; o.Poses == 1 {
		o.First = *estimate
	} else if step := estimate.Stamp.Sub(o.Last.Stamp); step > 0 && step <= LongestStep {
		dx, dy := estimate.Continuous.X-o.Last.Continuous.X, estimate.Continuous.Y-o.Last.Continuous.Y
		o.Distance += math.Sqrt(dx*dx + dy*dy)
		o.Posed += step
		if estimate.State == localization.DeadReckoning {
			o.Uncorrected += step
		}
	}
	o.Last = *estimate
	if o.Scorer != nil {
		o.Scorer.Add(*estimate)
	}
}

// Refusals words a sensor's refusals, as in "12 outlier, 3 too late".
func Refusals(stats node.SensorStats) string {
	var parts []string
	for _, refusal := range stats.Refused {
		parts = append(parts, fmt.Sprintf("%d %s", refusal.Count, refusal.Reason))
	}
	return strings.Join(parts, ", ")
}

// Quantity words a learnt value, with as many decimals as its sigma justifies.
func Quantity(learnt localization.Learnt) string {
	text := fmt.Sprintf("%.3g", learnt.Value)
	if learnt.Sigma > 0 {
		decimals := min(max(1-int(math.Floor(math.Log10(learnt.Sigma))), 0), 6)
		text = fmt.Sprintf("%.*f ± %.*f", decimals, learnt.Value, decimals, learnt.Sigma)
	}
	return strings.TrimSpace(text + " " + learnt.Unit)
}

// Revealed reports whether the drive taught anything about a value.
func Revealed(learnt localization.Learnt) bool {
	if learnt.IsNoise {
		return math.Abs(math.Log(learnt.Value/learnt.Given.Value)) > math.Log(1.25)
	}
	return learnt.Sigma < 0.9*learnt.Given.Sigma
}

// moved reports whether a value has clearly left the one that it started from.
func moved(learnt localization.Learnt) bool {
	return Revealed(learnt) && math.Abs(learnt.Value-learnt.Given.Value) > 1.5*learnt.Sigma
}

// Length words a stretch of time, as in "42.5 s" or "14 min 52 s".
func Length(d time.Duration) string {
	switch whole := int(d.Round(time.Second).Seconds()); {
	case whole < 100:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case whole < 3600:
		return fmt.Sprintf("%d min %d s", whole/60, whole%60)
	default:
		return fmt.Sprintf("%d h %d min", whole/3600, whole/60%60)
	}
}

// Counts say what became of a sensor's messages. Used, Searched and Refused add up to Readings.
type Counts struct {
	Unread   int // messages that never reached the estimator
	Readings int // one for each sighting, and one for each other reading
	Used     int // they corrected the pose, or for a motion sensor moved it
	Searched int // they came while there was no pose, and served only to search for one
	Refused  int
}

// CountsOf sorts a sensor's totals.
func CountsOf(stats node.SensorStats) Counts {
	c := Counts{Used: stats.Verdicts[localization.Used], Searched: stats.Verdicts[localization.Searching]}
	for _, count := range stats.Verdicts {
		c.Readings += count
	}
	c.Refused = c.Readings - c.Used - c.Searched
	for _, refusal := range stats.Refused {
		c.Unread += refusal.Count
	}
	c.Unread -= c.Refused
	return c
}

// ReadingName says what a sensor's readings are. A message may hold several sightings.
func (p *Playback) ReadingName(sensor int) string {
	if p.Setup.Sensors[sensor].Kind.Role() == adapter.RoleSightings {
		return "sighting"
	}
	return "reading"
}
