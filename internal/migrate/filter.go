package migrate

import (
	"path"
	"slices"
	"strings"

	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

// The places of the planar states among robot_localization's fifteen.
const (
	stateX, stateY, stateYaw               = 0, 1, 5
	stateForward, stateSideways, stateTurn = 6, 7, 11
	stateAcceleration                      = 12
	stateCount                             = 15
)

// convertFrames takes each frame from the last filter that names it.
func (c *conversion) convertFrames() {
	for _, names := range [][2]string{{"map_frame", "map_frame"}, {"odom_frame", "odom_frame"}, {"base_link_frame", "base_frame"}} {
		var chosen string
		for _, filter := range slices.Backward(c.filters()) {
			frame, from := filter.frame(names[0], "")
			prefix, _ := filter.frame("tf_prefix", "")
			switch {
			case frame == "":
			case chosen == "":
				chosen = frame
				c.set(names[1], params.Text(path.Join(prefix, frame)), from)
			case frame != chosen:
				from.reason = "the two filters differ, and the one in the map frame was followed"
			}
		}
	}
}

func (c *conversion) convertTransforms() {
	if c.local != nil {
		publish, from := c.local.truth("publish_tf", true)
		c.set("publish_odom_tf", params.Truth(publish), from)
		if publish {
			c.advise("This node now publishes odom to base, so the base driver's own transform must stay off.")
		}
	}
	if c.global == nil {
		return
	}
	publish, from := c.global.truth("publish_tf", true)
	c.set("publish_map_tf", params.Truth(publish), from)
	if offset, from := c.global.number("transform_time_offset"); offset > 0 {
		c.set("transform_tolerance", params.Number(offset), from)
	} else {
		from.carried = false
	}
}

// convertFilters carries over the settings that concern no one sensor.
func (c *conversion) convertFilters() {
	const longestHistory = 60 // s
	history := localization.DefaultConfig().History
	for _, filter := range c.filters() {
		if simulated, from := filter.truth("use_sim_time", false); simulated {
			c.set("use_sim_time", params.Truth(true), from)
		}
		if from := filter.unscentedBy(); from != nil {
			c.set("filter_type", params.Text("ukf"), from)
		}
		if length, from := filter.number("history_length"); length > history {
			history = min(length, longestHistory)
			c.set("history", params.Number(history), from)
		} else {
			from.carried = false
		}
		if planar, _ := filter.truth("two_d_mode", false); !planar {
			c.advise("two_d_mode was off. This node is planar: height, roll and pitch pass through from the odometry.")
		}
	}
	if c.global == nil {
		return
	}
	state, from := c.global.numbers("initial_state")
	if len(state) == stateCount && (state[stateX] != 0 || state[stateY] != 0 || state[stateYaw] != 0) {
		c.set("initial_pose", params.Numbers(state[stateX], state[stateY], state[stateYaw]), from)
	} else {
		from.carried = false
	}
}

// unscentedBy returns a key that shows that the filter is a ukf_node, or nil. The launch file chooses the executable.
func (p *program) unscentedBy() *key {
	if kind, from := p.text("filter_type", ""); strings.EqualFold(kind, "ukf") {
		return from
	}
	for _, name := range []string{"alpha", "kappa", "beta"} {
		if k := p.find(name); !k.isDefault {
			return k
		}
	}
	return nil
}
