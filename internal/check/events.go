package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// This file turns what the estimator concluded into findings. It judges no reading itself.

var mishaps = []struct {
	kind          localization.EventKind
	fault         Fault
	title, remedy string
}{
	{localization.Moved, Moved, "The robot was moved",
		"If nobody pushed or carried it, look for odometry that stops while it drives."},
	{localization.FoundElsewhere, FoundElsewhere, "The pose jumped: the robot was found elsewhere",
		"At the start, correct initial_pose or leave it out. Later, if nobody carried the robot, check the map where it happened."},
	{localization.YawsIgnored, MapYaws, "The tags contradict the map's yaws",
		"A yaw is the direction in which a tag on a wall faces, or that of its x axis on the floor or the ceiling, in radians. Correct the column, or rename it if it means something else."},
	{localization.Slipped, Slipped, "The robot slipped",
		"Look for wheels that spin or skid there, as on a sill or against a wall."},
}

// IsMishap reports whether a finding tells of something that befell the robot, and not a flaw in its set-up.
func (f Finding) IsMishap() bool {
	return f.Severity > Note && slices.Contains([]Fault{Moved, FoundElsewhere, Slipped, SetAside, MostlyPoseless}, f.Fault)
}

func (x *examination) examineEvents() {
	for sensor := range x.stats {
		x.examineSetAside(sensor)
	}
	for _, m := range mishaps {
		all := x.events(m.kind, -1)
		events := slices.DeleteFunc(slices.Clone(all), x.inGap)
		if len(events) == 0 {
			continue
		}
		count := x.playback.EventCounts[m.kind] - len(all) + len(events)
		f := Finding{Severity: Warning, Fault: m.fault, Title: m.title + times(count), Evidence: x.tell(events), Remedy: m.remedy}
		if m.kind == localization.Slipped && !slices.ContainsFunc(events, isLarge) {
			f = Finding{Severity: Note, Fault: m.fault, Title: "The robot slipped a little" + times(count), Evidence: f.Evidence}
		}
		x.add(f)
	}
}

// isLarge tells a slip that matters from those that wheels make on any floor.
func isLarge(e localization.Event) bool {
	const distance, turn = 0.5, 0.4 // m, rad
	return e.Distance > distance || math.Abs(e.Turn) > turn
}

// inGap reports whether the odometry was silent when an event began. Its gaps are then the finding.
func (x *examination) inGap(e localization.Event) bool {
	const slack = 1 // s
	began := x.seconds(cmp.Or(e.Since, e.Stamp))
	return x.leader != nil && slices.ContainsFunc(x.leader.timing.silences, func(gap [2]float64) bool { return began > gap[0]-slack && began < gap[1]+slack })
}

func (x *examination) events(kind localization.EventKind, sensor int) []localization.Event {
	return slices.DeleteFunc(slices.Clone(x.playback.Events), func(e localization.Event) bool { return e.Kind != kind || sensor >= 0 && e.Sensor != sensor })
}

func times(count int) string {
	if count < 2 {
		return ""
	}
	return fmt.Sprintf(" %d times", count)
}

// tell words the largest few of some events, in their order.
func (x *examination) tell(events []localization.Event) string {
	const most = 3
	slices.SortStableFunc(events, func(a, b localization.Event) int {
		return cmp.Compare(b.Distance+math.Abs(b.Turn), a.Distance+math.Abs(a.Turn))
	})
	events = events[:min(len(events), most)]
	slices.SortStableFunc(events, func(a, b localization.Event) int { return cmp.Compare(a.Stamp, b.Stamp) })
	var sentences []string
	for _, e := range events {
		sentences = append(sentences, Sentence(x.playback.DescribeEvent(e)))
	}
	return strings.Join(sentences, " ")
}

func (x *examination) examineSetAside(sensor int) {
	aside := x.events(localization.SetAside, sensor)
	if len(aside) == 0 || x.broken[sensor] {
		return
	}
	f := Finding{Severity: Warning, Fault: SetAside, Title: fmt.Sprintf("Sensor %s was set aside%s", x.name(sensor), times(len(aside))),
		Remedy: "The node did without it until it agreed again. Look for what disturbed it then."}
	if len(x.events(localization.TakenBack, sensor)) < len(aside) {
		f.Severity, f.Remedy = Error, "It was not taken back. Check its driver, its mount and its units."
	}
	imu, isIMU := x.set.Setup.Sensors[sensor].Model.(*localization.IMUConfig)
	if r := &x.record(sensor).heading; isIMU && imu.AbsoluteYaw && r.far > r.compared/2 {
		f.Title = fmt.Sprintf("The compass of sensor %s was set aside%s", x.name(sensor), times(len(aside)))
		f.Remedy, f.Changes = "Calibrate it, away from motors and iron, or use only the gyro.", x.changeSensor(sensor, "absolute_yaw", params.Truth(false))
	}
	f.Evidence = x.tell(aside)
	x.blame(sensor, f)
}

// examinePoses reports time without a pose, which is all that shows of a fault that has no test of its own.
func (x *examination) examinePoses() {
	lost, posed := x.outcome.Lost, x.outcome.Posed
	f := Finding{Severity: Error, Fault: MostlyPoseless}
	losses := max(x.playback.EventCounts[localization.PoseLost], x.outcome.Losses)
	switch {
	case x.outcome.Poses == 0:
		f.Title, f.Evidence = "The robot never has a pose", Sentence(x.playback.Node.Estimator().Awaiting())
		f.Remedy = "Give initial_pose, or record a drive past more landmarks."
	case losses > 0:
		f.Title = "The robot was lost" + times(losses)
		f.Evidence = strings.TrimSpace(fmt.Sprintf("It is lost for %s, and has a pose for %s. %s", replay.Length(lost), replay.Length(posed), x.tell(x.events(localization.PoseLost, -1))))
		f.Remedy = "Unless it was carried, check that the map is of this place, and each sensor's mount. " + seeReport
		if x.playback.Node.Estimator().Estimate().State == localization.Lost {
			f.Title += ", and had not found itself by the end"
		} else if lost <= posed/4 {
			f.Severity = Warning
		}
	default:
		return
	}
	// A robot that is carried off is lost until it is found, which is no second fault.
	found := x.playback.EventCounts[localization.Moved] + x.playback.EventCounts[localization.FoundElsewhere]
	if i := slices.IndexFunc(x.findings, func(f Finding) bool { return f.Fault == Moved || f.Fault == FoundElsewhere }); i >= 0 && f.Severity == Warning && losses <= found {
		x.findings[i].Evidence += fmt.Sprintf(" It was lost for %s.", replay.Length(lost))
		return
	}
	x.add(f)
}
