package node

import (
	"slices"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
)

const (
	// shortSilence is the longest that a motion sensor or a source of fixes may pause without being reported.
	shortSilence = 3 * time.Second
	// defaultGrace is how long the node runs before it misses a default sensor.
	defaultGrace = 10 * time.Second
	// suspiciousDelay is a steady difference in delay from the odometry's that is more likely a wrong clock.
	suspiciousDelay = time.Second
)

func (n *Node) findSensorProblems(s *sensor, list *problems) {
	add := func(code Code, detail, format string, args ...any) {
		*list = append(*list, problem{Notice: s.notice(Warning, code, format, args...), detail: detail})
	}
	t := &s.tally
	if s.unreadable != nil {
		*list = append(*list, *s.unreadable)
	}
	if t.messages == 0 {
		if s.unreadable == nil && s.backlog.isEmpty() && n.isStarted() && n.isMissed(s) {
			add(CodeSilent, "never", "nothing has come on the topic %s: check its name, or set sensors.%s.enabled to false", n.shown(s.Topic), s.Name)
		}
		return
	}
	if _, assumed := s.adapter.Mount(); assumed {
		add(CodeMount, "", "its frame %.80q is taken to be on the base: publish its transform, or set sensors.%s.mount", s.adapter.Frame(), s.Name)
		list.markLogged()
	}

	// Landmarks go out of view, and some sources of poses speak only while the robot moves.
	if silence := n.clock.since(t.heard.at); silence > max(shortSilence, n.patience(s)) {
		if !s.Kind.Intermittent() && s.backlog.isEmpty() {
			add(CodeSilent, "stopped", "nothing has come on the topic %s for %s", n.shown(s.Topic), span(silence))
		}
		return
	}

	switch fault := t.recent.fault; fault.Reason {
	case "":
		n.findDelayProblem(s, add)
	case refusedZeroStamp:
		add(CodeStamps, fault.Reason, "its stamps are zero, so it is not used: its driver must fill in header.stamp")
	case refusedOtherClock:
		reference, now := "the node's clock", n.clock.ros
		if n.line.keeper != nil && !n.agreesWithClock(n.line.horizon(n.clock.now)) {
			reference, now = "those of sensor "+n.line.keeper.Name, n.line.horizon(n.clock.now)
		}
		offset := s.timing.stray.last.Sub(now) + n.clock.since(s.timing.stray.at)
		add(CodeStamps, fault.Reason, "its stamps are %s %s, so it is not used: synchronize the clocks, and give every node the same use_sim_time",
			direction(offset, "%s ahead of", "%s behind"), reference)
	case localization.NotInMap.String(), localization.Unmatched.String(), localization.Ambiguous.String():
		// Other robots' tags and clutter are normal, unless nothing else is ever seen.
		if n.landmarks == nil {
			add(CodeRefused, "no map", "its sightings are not used, because landmark_map is not set")
		} else if t.used() == 0 {
			add(CodeRefused, "none", "none of its sightings has been used (%s): run ekf_node check on a recording", fault.Reason)
		}
	case localization.Suspected.String(): // the landmark is named instead
	default:
		add(CodeRefused, fault.Reason, "%d of its last %d readings were refused: %s", fault.Count, t.recent.outcomes, fault.Reason)
		switch adapter.Refusal(fault.Reason) {
		case adapter.ErrGravity, adapter.ErrNotAbsolute, adapter.ErrFarFromDatum: // the adapter has explained these
			list.markLogged()
		}
	}
}

// isMissed reports whether it matters that a sensor has never spoken. For a default one it does only where
// the node runs on without the sensor's job being done: a map that nobody looks at, or an IMU as the only guide.
func (n *Node) isMissed(s *sensor) bool {
	if !s.Default {
		return true
	}
	if n.line.keeper == nil || s.role == adapter.RoleInertial || s.role == adapter.RoleSightings && n.landmarks == nil ||
		n.line.newest.Sub(n.line.first) < defaultGrace {
		return false
	}
	return !slices.ContainsFunc(n.sensors, func(other *sensor) bool {
		return other.tally.messages > 0 && (other.role == s.role || other.role == adapter.RolePosition)
	})
}

func (n *Node) findDelayProblem(s *sensor, add func(code Code, detail, format string, args ...any)) {
	keeper := n.line.keeper
	if keeper == nil {
		return
	}
	own, known := s.tally.recent.steadyDelay()
	usual, alsoKnown := keeper.tally.recent.steadyDelay()
	if lead := usual - own; known && alsoKnown && lead.Abs() > suspiciousDelay {
		add(CodeStamps, "delay", "its stamps arrive %s those of sensor %s: if that is not a real delay, synchronize the clocks",
			direction(lead, "%s ahead of", "%s behind"), keeper.Name)
	}
}
