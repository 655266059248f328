package check

import (
	"cmp"
	"fmt"
	"math"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/stats"
)

const (
	longGap   = 2    // s without a message from a motion sensor
	longDelay = 2    // s later than usual
	clockStep = 59   // s: a greater change in delay is a change of clock
	maxDelays = 2048 // in the sample that gives the usual delay
)

type timingRecord struct {
	delays          stats.Sample[float64] // s from stamp to arrival
	least, latest   float64               // s: the least delay of late, and the most by which one exceeded it
	last            node.Time
	gaps            int
	longest, gapped float64 // s
	longestAt       float64
}

func (w *Watcher) delivery(d node.Delivery) {
	if d.Stamp == 0 {
		return
	}
	r := &w.record(d.Sensor).timing
	delay := d.Arrival.Sub(d.Stamp).Seconds()
	if r.delays.Add(delay, maxDelays); r.last == 0 || delay < r.least || delay > r.least+clockStep {
		r.least = delay
	}
	r.latest = max(r.latest, delay-r.least)
	const clockDrift = 0.001 // s in a second, at most
	r.least += clockDrift * min(math.Abs(d.Stamp.Sub(r.last).Seconds()), longGap)
	if gap := d.Stamp.Sub(r.last).Seconds(); r.last != 0 && gap > longGap {
		if r.gaps, r.gapped = r.gaps+1, r.gapped+gap; gap > r.longest {
			r.longest, r.longestAt = gap, w.seconds(r.last)
		}
	}
	r.last = d.Stamp
}

const synchronize = "Synchronize the clocks of the robot's computers, as with chrony, and have the driver stamp the instant of measuring."

func (x *examination) examineTiming(sensor int) {
	r, name, history := &x.record(sensor).timing, x.name(sensor), x.set.Setup.Estimator.History
	usual := stats.Median(r.delays.Items)
	// The recorder's own clock may be off, so a delay is judged against that of the odometry.
	if x.odometry >= 0 && !x.misclocked[sensor] {
		const slack = 0.25 // s
		reference, given := stats.Median(x.leader.timing.delays.Items), x.givenTimeOffset(sensor)
		if behind := usual + given - reference; behind > history || behind < -slack && usual+given < -slack {
			x.blame(sensor, Finding{Severity: Error, Fault: ClockOffset, Title: x.clockTitle(sensor, reference-usual),
				Evidence: fmt.Sprintf("Its messages arrive %s their stamps, and those of %s %s theirs.", afterOrBefore(usual), x.name(x.odometry), afterOrBefore(reference)),
				Remedy:   synchronize + " In a simulation, set use_sim_time on every node."})
		}
	}
	if !x.misclocked[sensor] && r.latest > longDelay {
		late := Finding{Severity: Warning, Fault: Late, Title: fmt.Sprintf("Sensor %s arrives in late bursts", name),
			Evidence: fmt.Sprintf("Its messages are up to %.1f s later than usual.", r.latest),
			Remedy:   "Run the node, or record, on the robot and not across Wi-Fi."}
		if r.latest > history {
			late.Changes = x.change("history", math.Ceil(r.latest+1))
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

func afterOrBefore(delay float64) string {
	if delay < 0 {
		return fmt.Sprintf("%.2f s before", -delay)
	}
	return fmt.Sprintf("%.2f s after", delay)
}

func (x *examination) clockTitle(sensor int, ahead float64) string {
	side := "ahead of"
	if ahead < 0 {
		side = "behind"
	}
	title := fmt.Sprintf("The clock of sensor %s is %.2f s %s the odometry's", x.name(sensor), math.Abs(ahead), side)
	if given := x.givenTimeOffset(sensor); given != 0 {
		title += fmt.Sprintf(", but its time_offset is %g", given)
	}
	return title
}

// given returns the value that the set-up gives to a sensor's parameter, or 0 where it has no such parameter.
func (x *examination) given(sensor int, name string) float64 {
	parameter, _ := x.set.Get(params.SensorParameter(x.name(sensor), name))
	return parameter.Value.Double
}

func (x *examination) givenTimeOffset(sensor int) float64 { return x.given(sensor, "time_offset") }

// Offsets between two clocks, in seconds: the estimator learns the first by itself, and may fail to learn the second.
const (
	harmlessOffset = 0.15
	harmfulOffset  = 0.3
)

// commandLead is about how long a base takes to follow a command, in seconds.
const commandLead = 0.2

// clockOffset reports that a sensor's readings fit the odometry when its stamps are taken as late by shift.
func (x *examination) clockOffset(sensor int, shift float64, evidence string) {
	given, lead, doubt := x.givenTimeOffset(sensor), x.given(x.odometry, "lead"), 0.0
	if x.leader.odometry.echoesCommand() {
		lead, doubt = cmp.Or(lead, commandLead), commandLead/2
	}
	offset := shift - lead
	unexplained := math.Abs(offset-given) - doubt
	if unexplained < harmlessOffset {
		return
	}
	f := Finding{Severity: Warning, Fault: ClockOffset, Title: x.clockTitle(sensor, offset), Evidence: evidence, Remedy: synchronize}
	if unexplained >= harmfulOffset {
		f.Severity = Error
	}
	if parameter, exists := x.set.Get(params.SensorParameter(x.name(sensor), "time_offset")); exists && math.Abs(offset) <= parameter.Max {
		f.Remedy += " Or state the offset."
		f.Changes = x.changeSensor(sensor, "time_offset", fmt.Sprintf("%.2f", offset))
	}
	x.blame(sensor, f)
}
