package check

import (
	"fmt"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// examination judges the evidence of one replay.
type examination struct {
	inquiry
	*Watcher
	playback *replay.Playback
	stats    []node.SensorStats
	odometry int   // the leader's index, or -1
	motion   *path // the leader's path, corrected as far as is known
	// broken marks the sensors that have an error, and misclocked those whose clock is at fault.
	broken, misclocked []bool
}

// Findings returns what is wrong with the set-up and the bag that was played, worst first.
func (w *Watcher) Findings(playback *replay.Playback, set *params.Set) []Finding {
	sensors := set.Setup.Sensors
	x := &examination{
		inquiry: inquiry{set: set}, Watcher: w, playback: playback, stats: playback.Node.Stats(),
		odometry: slices.Index(w.sensors, w.leader), motion: &path{},
		broken: make([]bool, len(sensors)), misclocked: make([]bool, len(sensors)),
	}
	x.setup()
	each := func(kind adapter.Kind, examine func(sensor int)) {
		for i, s := range sensors {
			if s.Kind == kind && x.stats[i].Messages > 0 {
				examine(i)
			}
		}
	}
	// Each kind is judged against those before it in the table.
	byRole := map[adapter.Role]func(sensor int){
		adapter.RoleOdometry: x.examineOdometry, adapter.RoleInertial: x.examineGyro,
		adapter.RoleSightings: x.examineSightings, adapter.RoleHeading: x.examineHeading,
	}
	for _, kind := range adapter.Kinds() {
		if examine := byRole[kind.Role()]; examine != nil {
			each(kind, examine)
		}
	}
	for _, kind := range adapter.Kinds() {
		each(kind, x.examineTiming)
	}
	x.notices()
	x.examineIDs()
	if Count(x.findings, Error) == 0 {
		x.examineSuspects()
		x.examineView()
	}
	for _, kind := range adapter.Kinds() {
		if Count(x.findings, Error) == 0 {
			each(kind, x.examineRefusals)
		}
	}
	if Count(x.findings, Error) == 0 {
		x.examinePoses()
	}
	return x.sorted()
}

// blame adds a finding about a sensor.
func (x *examination) blame(sensor int, f Finding) {
	x.broken[sensor] = x.broken[sensor] || f.Severity == Error
	x.misclocked[sensor] = x.misclocked[sensor] || f.Fault == ClockOffset
	x.add(f)
}

// examineRefusals and examinePoses catch the faults that have no test of their own.
func (x *examination) examineRefusals(sensor int) {
	stats, refused := x.stats[sensor], 0
	for _, r := range stats.Refused {
		refused += r.Count
	}
	// These are to be expected of a sound sensor, or are reported elsewhere.
	for _, v := range []localization.Verdict{localization.Repeated, localization.NotInMap, localization.Suspected} {
		refused -= stats.Verdicts[v]
	}
	clutter := stats.Verdicts[localization.Unmatched]
	if all := refused + stats.Used; refused-clutter > all/2 || refused > all*9/10 {
		severity := Warning
		if refused > all*9/10 {
			severity = Error
		}
		x.blame(sensor, Finding{Severity: severity, Fault: MostlyRefused, Title: fmt.Sprintf("Most of sensor %s is refused", x.name(sensor)),
			Evidence: fmt.Sprintf("%s used; refused: %s.", x.playback.Used(sensor, stats.Used), replay.Refusals(stats)),
			Remedy:   "Check its mount, its frame and its units. ekf_node replay -o report.html shows when and where it is refused."})
	}
}

func (x *examination) examinePoses() {
	estimator := x.playback.Node.Estimator()
	switch {
	case x.posed == 0 && !x.state.HasPose():
		x.add(Finding{Severity: Error, Fault: MostlyPoseless, Title: "The robot never has a pose", Evidence: sentence(estimator.Awaiting()),
			Remedy: "Give initial_pose, or record a drive past more landmarks."})
	case x.lost > x.posed/4:
		x.add(Finding{Severity: Error, Fault: MostlyPoseless, Title: "The robot is often lost",
			Evidence: fmt.Sprintf("Its sensors contradict its pose for %.0f s, and it has a pose for %.0f s.", x.lost, x.posed),
			Remedy:   "Check that the map is of this place, and each sensor's mount. ekf_node replay -o report.html shows where it is lost."})
	}
}
