package replay

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// Outcome sums up the poses of a replay. Give Add to Options.Estimate.
type Outcome struct {
	Poses       int
	First, Last localization.Estimate
	Distance    float64       // m driven, by the motion sensors
	Posed       time.Duration // spent with a pose
	Uncorrected time.Duration // of that, spent in dead reckoning
	Scorer      *truth.Scorer // nil without truth
}

// longestStep is the longest interval between poses that counts as time with a pose.
const longestStep = 2 * time.Second

// Add takes the next published pose.
func (o *Outcome) Add(estimate *localization.Estimate) {
	if o.Poses++; o.Poses == 1 {
		o.First = *estimate
	} else if step := estimate.Stamp.Sub(o.Last.Stamp); step > 0 && step <= longestStep {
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

// Used words how much of a sensor was used. Landmark sensors count sightings, of which a message holds several.
func (p *Playback) Used(sensor, count int) string {
	if p.Setup.Sensors[sensor].Kind.Role() == adapter.RoleSightings {
		return fmt.Sprintf("%d sightings", count)
	}
	return strconv.Itoa(count)
}
