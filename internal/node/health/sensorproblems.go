package health

import (
	"fmt"
	"slices"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/localization"
)

const (
	// shortSilence is the longest that a sensor may pause without being reported, unless its kind is intermittent.
	shortSilence = 3 * time.Second
	// defaultGrace is how long the node runs before it misses a default sensor.
	defaultGrace = 10 * time.Second
	// suspiciousDelay is a steady difference from the master's delay that is more likely a wrong clock.
	suspiciousDelay = time.Second
)

func (m *Monitor) findSensorProblems(s *intake.Sensor, list *problems) {
	spec := s.Spec()
	reason, unreadable := m.unreadable[s.Index()]
	if unreadable {
		*list = append(*list, reason)
	}
	if s.Counter().Messages() == 0 {
		if !unreadable && !s.IsWaiting() && m.isPastStartup() && m.isMissed(s) {
			list.warn(s, notice.CodeSilent, "never", "nothing has come on the topic %s: %s", m.node.TopicName(spec.Topic), m.silenceRemedy(s))
		}
		return
	}
	event, setAside := m.node.Events.SetAside(s.Index())
	if setAside {
		line := notice.Notice{Level: notice.Warning, Code: notice.CodeSetAside, Sensor: s.Index(), Text: m.node.Events.Describe(event)}
		*list = append(*list, problem{Notice: line, logged: true})
	}
	if frame, assumed := s.Mount(); assumed {
		list.warn(s, notice.CodeMount, "", "its frame %.80q gives it no mount: publish its transform, or set sensors.%s.mount", frame, spec.Name)
		list.markLastLogged()
	}
	if silence := m.node.Clock.Since(s.Counter().LastArrival()); silence > max(shortSilence, m.node.Timeline.Timeout(s.Index())) {
		if !spec.Kind.Intermittent() && !s.IsWaiting() {
			list.warn(s, notice.CodeSilent, "stopped", "nothing has come on the topic %s for %s", m.node.TopicName(spec.Topic), notice.Span(silence))
		}
		return
	}
	if !setAside { // which explains its refusals
		m.findRefusalProblem(s, list)
	}
}

func (m *Monitor) silenceRemedy(s *intake.Sensor) string {
	switch _, onTF := m.node.Owners.Conflict(ownership.OdomToBase); {
	case s.Role() != adapter.RoleOdometry:
	case s.OnTF():
		return "no transform there goes from an odometry frame to the base: set odom_frame and base_frame"
	case onTF:
		return fmt.Sprintf("check its name, or set sensors.%s.topic to /tf, which has the odometry's transform", s.Spec().Name)
	}
	return fmt.Sprintf("check its name, or set sensors.%s.enabled to false", s.Spec().Name)
}

// isMissed reports whether it matters that a sensor has never published. For a default sensor it matters only if
// no other does its job: a map that no sensor observes, or an IMU as the only source of motion.
func (m *Monitor) isMissed(s *intake.Sensor) bool {
	if !s.Spec().Default {
		return true
	}
	if !m.node.Timeline.Started() || s.Role() == adapter.RoleInertial || s.Role() == adapter.RoleSightings && m.node.Landmarks == nil ||
		m.node.Timeline.Length() < defaultGrace {
		return false
	}
	return !slices.ContainsFunc(m.node.Intake.Sensors(), func(other *intake.Sensor) bool {
		return other.Counter().Messages() > 0 && (other.Role() == s.Role() || other.Role() == adapter.RolePosition)
	})
}

// findRefusalProblem explains why most of a sensor's recent readings were refused, if they were.
func (m *Monitor) findRefusalProblem(s *intake.Sensor, list *problems) {
	recent := s.Counter().Recent()
	switch reason := recent.Fault.Reason; reason {
	case "":
		m.findDelayProblem(s, list)
	case clock.ZeroStamp:
		list.warn(s, notice.CodeStamps, reason, "its stamps are zero, so it is not used: its driver must fill in header.stamp")
	case clock.OtherClock:
		reference := "the node's clock"
		ahead, ofMaster := m.node.Timeline.Offset(s.Index())
		if ofMaster {
			reference = "those of sensor " + m.master().Spec().Name
		}
		list.warn(s, notice.CodeStamps, reason, "its stamps are %s %s, so it is not used: synchronize the clocks, and give every node the same use_sim_time",
			notice.Direction(ahead, "%s ahead of", "%s behind"), reference)
	case localization.NotInMap.String(), localization.Unmatched.String(), localization.Ambiguous.String():
		// Other robots' tags and clutter are normal, unless nothing else is ever seen.
		if m.node.Landmarks == nil {
			list.warn(s, notice.CodeRefused, "no map", "its sightings are not used, because landmark_map is not set")
		} else if s.Counter().Used() == 0 {
			list.warn(s, notice.CodeRefused, "none", "none of its sightings has been used (%s): run ekf_node check on a recording", reason)
		}
	case localization.Suspected.String(): // findSuspects names the landmark instead
	default:
		list.warn(s, notice.CodeRefused, reason, "%d of its last %d readings were refused: %s", recent.Fault.Count, recent.Outcomes, reason)
		switch adapter.Refusal(reason) {
		case adapter.ErrGravity, adapter.ErrNotAbsolute, adapter.ErrFarFromDatum: // the adapter has explained these
			list.markLastLogged()
		}
	}
}

func (m *Monitor) findDelayProblem(s *intake.Sensor, list *problems) {
	master := m.master()
	if master == nil {
		return
	}
	own, known := s.Counter().SteadyDelay()
	usual, alsoKnown := master.Counter().SteadyDelay()
	if lead := usual - own; known && alsoKnown && lead.Abs() > suspiciousDelay {
		list.warn(s, notice.CodeStamps, "delay", "its stamps arrive %s those of sensor %s: if that is not a real delay, synchronize the clocks",
			notice.Direction(lead, "%s ahead of", "%s behind"), master.Spec().Name)
	}
}
