package check

import (
	"fmt"
	"math"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/stats"
)

const (
	longGap   = 2  // s without a message from a motion sensor
	longDelay = 2  // s later than usual
	clockStep = 59 // s: a greater change in delay is a change of clock
	maxGaps   = 1000
	maxDelays = 2048 // in the sample that gives the usual delay
)

type timingRecord struct {
	delays          stats.Sample[float64] // s from stamp to arrival
	least, latest   float64               // s: the least delay of late, and the most by which one exceeded it
	last            node.Time
	unstamped       bool // a message since then had no stamp
	gaps            int
	silences        [][2]float64 // the first maxGaps of them, from and to
	longest, gapped float64      // s
	longestAt       float64
}

func (w *Watcher) noteArrival(d node.Delivery) {
	r := &w.record(d.Sensor).timing
	if d.Stamp == 0 { // it came, so this is no gap
		r.unstamped = true
		return
	}
	delay := d.Arrival.Sub(d.Stamp).Seconds()
	if r.delays.Add(delay, maxDelays); r.last == 0 || delay < r.least || delay > r.least+clockStep {
		r.least = delay
	}
	r.latest = max(r.latest, delay-r.least)
	const clockDrift = 0.001 // s in a second, at most
	r.least += clockDrift * min(math.Abs(d.Stamp.Sub(r.last).Seconds()), longGap)
	if gap := d.Stamp.Sub(r.last).Seconds(); r.last != 0 && gap > longGap && !r.unstamped {
		if r.gaps < maxGaps {
			r.silences = append(r.silences, [2]float64{w.seconds(r.last), w.seconds(d.Stamp)})
		}
		if r.gaps, r.gapped = r.gaps+1, r.gapped+gap; gap > r.longest {
			r.longest, r.longestAt = gap, w.seconds(r.last)
		}
	}
	r.last, r.unstamped = d.Stamp, false
}

func (x *examination) examineTiming(sensor int) {
	r, name, history := &x.record(sensor).timing, x.name(sensor), x.set.Setup.Estimator.History
	if !x.clocks[sensor].blamed && r.latest > longDelay {
		late := Finding{Severity: Warning, Fault: Late, Title: fmt.Sprintf("Sensor %s arrives in late bursts", name),
			Evidence: fmt.Sprintf("Its messages are up to %.1f s later than usual.", r.latest),
			Remedy:   "Run the node, or record, on the robot and not across Wi-Fi."}
		if r.latest > history {
			late.Changes = x.change("history", number(math.Ceil(r.latest+1)))
		}
		x.blame(sensor, late)
	}
	// Landmarks and fixes come and go with the view. A motion sensor should not.
	if r.gaps > 0 && x.set.Setup.Sensors[sensor].Kind.Role().IsMotion() {
		x.blame(sensor, Finding{Severity: Warning, Fault: Gaps, Title: fmt.Sprintf("Sensor %s has gaps", name),
			Evidence: fmt.Sprintf("It is silent for %.1f s in all, in %s. The longest is %.1f s, from %.1f s into the run.", r.gapped, counted(r.gaps, "gap"), r.longest, r.longestAt),
			Remedy:   "Look for a driver that restarts, or a link that drops messages."})
	}
}
