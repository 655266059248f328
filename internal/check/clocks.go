package check

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/stats"
)

// This file compares each sensor's clock with the odometry's. Arrival times show that two differ, and readings can
// tell a wrong clock from a real delay.

const synchronize = "Synchronize the clocks of the robot's computers, as with chrony, and have the driver stamp the instant of measuring."

// clockCase is what is known of one sensor's clock.
type clockCase struct {
	lead    float64 // s by which its stamps are ahead of the odometry's, as they arrive
	apart   bool    // that is more than a usual delay, and than its time_offset explains
	vouched bool    // its readings fit the odometry as they are stamped, so the delay is real
	blamed  bool
}

func (x *examination) usualDelay(sensor int) float64 {
	return stats.Median(x.record(sensor).timing.delays.Items)
}

// examineArrivals comes before the readings are judged, since under a wrong clock they seem to have every other fault.
func (x *examination) examineArrivals() {
	const slack, suspicious = 0.25, 1 // s
	if x.odometry < 0 {
		return
	}
	reference, others := x.usualDelay(x.odometry), []int(nil)
	for sensor := range x.clocks {
		if len(x.record(sensor).timing.delays.Items) == 0 {
			continue
		}
		c, usual, given := &x.clocks[sensor], x.usualDelay(sensor), x.givenTimeOffset(sensor)
		c.lead = reference - usual
		c.apart = math.Abs(c.lead-given) > suspicious || c.lead-given > slack && usual+given < -slack
		// Of two clocks that differ, the wrong one is that which the recorder's disagrees with too.
		if c.apart && math.Abs(usual) < math.Abs(reference)/2 {
			others = append(others, sensor)
		}
	}
	if len(others) == 0 {
		return
	}
	var names []string
	for _, sensor := range others {
		names, x.broken[sensor], x.clocks[sensor].blamed = append(names, x.name(sensor)), true, true
	}
	x.add(Finding{Severity: Error, Fault: ClockOffset,
		Title:    fmt.Sprintf("The clock of sensor %s is %s that of %s", x.name(x.odometry), aheadOrBehind(-x.clocks[others[0]].lead), list(names)),
		Evidence: x.arrivals(x.odometry, others[0]), Remedy: "Set the clock of the base. " + synchronize + " In a simulation, set use_sim_time on every node."})
}

// examineClock reports a lead that the readings have not explained.
func (x *examination) examineClock(sensor int) {
	c := x.clocks[sensor]
	if !c.apart || c.blamed {
		return
	}
	behind := x.givenTimeOffset(sensor) - c.lead
	f := Finding{Severity: Error, Fault: ClockOffset, Title: x.clockTitle(sensor, c.lead), Evidence: x.arrivals(sensor, x.odometry),
		Remedy: synchronize + " In a simulation, set use_sim_time on every node."}
	switch fused := behind > 0 && behind < x.set.Setup.Estimator.History; {
	case c.vouched && fused:
		return
	case c.vouched:
		f.Fault, f.Title = Late, fmt.Sprintf("Sensor %s arrives too late to be used", x.name(sensor))
		f.Remedy, f.Changes = "Its stamps are right. Make its driver faster, or have the node wait longer.", x.change("history", number(math.Ceil(behind+1)))
	case fused:
		f.Severity, f.Remedy = Warning, "If they really take that long to arrive, nothing is wrong. If not: "+synchronize
	}
	x.blame(sensor, f)
}

func (x *examination) arrivals(sensor, other int) string {
	return fmt.Sprintf("Its messages arrive %s their stamps, and those of %s %s theirs.", afterOrBefore(x.usualDelay(sensor)), x.name(other), afterOrBefore(x.usualDelay(other)))
}

func interval(seconds float64) string {
	if math.Abs(seconds) < 60 {
		return fmt.Sprintf("%.2f s", math.Abs(seconds))
	}
	return notice.Span(time.Duration(seconds * float64(time.Second)))
}

func afterOrBefore(delay float64) string {
	if delay < 0 {
		return interval(delay) + " before"
	}
	return interval(delay) + " after"
}

func aheadOrBehind(lead float64) string {
	if lead < 0 {
		return interval(lead) + " behind"
	}
	return interval(lead) + " ahead of"
}

func (x *examination) clockTitle(sensor int, ahead float64) string {
	title := fmt.Sprintf("The clock of sensor %s is %s the odometry's", x.name(sensor), aheadOrBehind(ahead))
	if given := x.givenTimeOffset(sensor); given != 0 {
		title += fmt.Sprintf(", but its time_offset is %g", given)
	}
	return title
}

func (x *examination) givenTimeOffset(sensor int) float64 { return x.given(sensor, "time_offset") }

// settleClock takes the shift under which a sensor's readings fit best, and whether they clearly fit worse under another.
// It reports whether they can be judged any further.
func (x *examination) settleClock(sensor int, best float64, beats func(shift float64) bool) bool {
	c, given := &x.clocks[sensor], x.givenTimeOffset(sensor)
	switch {
	case !c.apart:
		return true
	case math.Abs(best-given) < math.Abs(best-c.lead):
		c.vouched = math.Abs(best-given) < harmfulOffset && beats(c.lead)
		return c.vouched
	}
	return math.Abs(best-c.lead) < 1 && beats(given)
}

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
	f := Finding{Warning, ClockOffset, x.clockTitle(sensor, offset), evidence, synchronize, x.changeSensor(sensor, "time_offset", number(offset))}
	if unexplained >= harmfulOffset {
		f.Severity = Error
	}
	if f.Changes != nil {
		f.Remedy += " Or state the offset."
	}
	x.blame(sensor, f)
}
