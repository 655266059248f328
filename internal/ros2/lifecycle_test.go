//go:build ros2

package ros2_test

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

const stateType = "std_msgs/msg/String"

type label struct {
	ID    int
	Label string
}

type edge struct {
	Transition label
	Start      label `json:"start_state"`
	Goal       label `json:"goal_state"`
}

type heartbeat struct {
	ID       string
	Instance string `json:"instance_id"`
	Active   bool
}

// expectTransition asks for a transition, and then for the state, as Nav2's manager does.
func (p *peer) expectTransition(transition fields, granted bool, state string) {
	p.Helper()
	var answer struct {
		Success bool
		State   label `json:"current_state"`
	}
	p.call("change_state", "lifecycle_msgs/srv/ChangeState", fields{"transition": transition}, &answer)
	p.call("get_state", "lifecycle_msgs/srv/GetState", nil, &answer)
	if answer.Success != granted || answer.State.Label != state {
		p.Fatalf("%v gave %+v, want %v and %s", transition, answer, granted, state)
	}
}

func (p *peer) awaitState(want string) {
	p.Helper()
	await(p, p.node+"/state", func(s struct{ Data string }) bool { return s.Data == want })
}

func TestAManagerWalksTheLifecycle(t *testing.T) {
	d := newDomain(t)
	d.startNode(d.robotArguments("-p", "autostart:=false")...)
	r := d.startRobot()
	r.subscribe("/bond", "bond/msg/Status", "reliable")
	r.subscribe("/ekf_node/transition_event", "lifecycle_msgs/msg/TransitionEvent", "reliable")
	r.subscribe("/ekf_node/state", stateType, "latched")
	r.subscribe("/tf", tfType, "reliable")
	r.connectAll()
	// activate shows that nothing was published of the second before it, and returns the bond's instance.
	activate := func() string {
		from := r.stamp
		r.drive(time.Second)
		until := r.stamp
		r.expectTransition(fields{"id": 3}, true, "active")
		r.drive(time.Second)
		for _, p := range hear(r.peer, "/ekf_pose", func(p pose) bool { return p.Header.Stamp == r.stamp }) {
			if p.Header.Stamp > from+1 && p.Header.Stamp <= until {
				t.Errorf("an inactive node published the pose at %d", p.Header.Stamp)
			}
		}
		const tolerance = int64(200 * time.Millisecond)
		await(r.peer, "/tf", func(m transforms) bool {
			stamp, ours := m.Transforms[0].Header.Stamp-tolerance, m.Transforms[0].Child == "odom"
			if ours && stamp > from && stamp <= until {
				t.Errorf("an inactive node published the transform at %d", stamp)
			}
			return ours && stamp == r.stamp
		})
		r.awaitState("tracking")
		beats := 0
		return await(r.peer, "/bond", func(h heartbeat) bool { beats++; return h.Active && h.ID == "ekf_node" && beats > 3 }).Instance
	}
	r.expectTransition(fields{"id": 3}, false, "unconfigured")
	r.expectTransition(fields{"id": 1}, true, "inactive")
	first := activate()
	r.expectTransition(fields{"label": "deactivate"}, true, "inactive")
	await(r.peer, "/bond", func(h heartbeat) bool { return !h.Active && h.Instance == first })
	r.awaitState("waiting")
	r.expectTransition(fields{"id": 2}, true, "unconfigured")
	r.expectTransition(fields{"id": 1}, true, "inactive")
	if activate() == first {
		t.Error("the second bond has the instance of the first")
	}
	r.expectTransition(fields{"label": "shutdown"}, true, "finalized")
	r.expectTransition(fields{"id": 1}, false, "finalized")

	var goals []int
	for _, e := range hear(r.peer, "/ekf_node/transition_event", func(e edge) bool { return e.Goal.Label == "finalized" }) {
		goals = append(goals, e.Goal.ID)
	}
	if want := []int{10, 2, 13, 3, 14, 2, 11, 1, 10, 2, 13, 3, 12, 4}; !slices.Equal(goals, want) {
		t.Errorf("the events led to %v, want %v", goals, want)
	}
}

// rclpy's own state machine is the reference.
func TestTheLifecycleIsTheStandardOne(t *testing.T) {
	d := newDomain(t)
	node := d.startNode("-p", "autostart:=false")
	p := d.startPeer()
	p.do("add_lifecycle_node", fields{"name": "reference"}, nil)
	describe := func(name string) (lines []string) {
		var answer struct {
			States      []label `json:"available_states"`
			Transitions []edge  `json:"available_transitions"`
		}
		for service, typeName := range map[string]string{
			"get_available_states": "GetAvailableStates", "get_available_transitions": "GetAvailableTransitions", "get_transition_graph": "GetAvailableTransitions",
		} {
			answer.States, answer.Transitions = nil, nil
			p.call("/"+name+"/"+service, "lifecycle_msgs/srv/"+typeName, nil, &answer)
			for _, state := range answer.States {
				lines = append(lines, fmt.Sprintln(service, state))
			}
			for _, transition := range answer.Transitions {
				lines = append(lines, fmt.Sprintln(service, transition))
			}
		}
		return slices.Sorted(slices.Values(lines))
	}
	if ours, reference := describe("ekf_node"), describe("reference"); !slices.Equal(ours, reference) {
		t.Errorf("ours is\n%s\nand rclpy's is\n%s", ours, reference)
	}
	node.awaitLog("the node is not active")
}

func TestByDefaultTheNodeActivatesItself(t *testing.T) {
	d := newDomain(t)
	node := d.startNode("-r", "__ns:=/r1", "-p", "robot_name:=one", "-p", "max_range:=.inf")
	p := d.startPeer()
	p.node = "/r1/ekf_node"
	p.expectTransition(fields{"id": 1}, false, "active")
	node.awaitLog("set autostart to false")
	node.awaitLog(`"robot_name" is ignored`)
	p.subscribe("/r1/ekf_node/state", stateType, "latched")
	p.awaitState("waiting")
	p.subscribe("/diagnostics", diagnosticsType, "reliable")
	type report struct {
		Status []struct {
			Hardware string `json:"hardware_id"`
		}
	}
	if got := await(p, "/diagnostics", func(report) bool { return true }).Status[0].Hardware; got != "r1/ekf_node" {
		t.Errorf("the hardware_id is %q", got)
	}
}

func TestAMCLsServiceStartsASearch(t *testing.T) {
	r := newDomain(t).trackingRobot()
	r.call("/reinitialize_global_localization", "std_srvs/srv/Empty", nil, nil)
	await(r.peer, "/ekf_pose", func(p pose) bool { return p.Pose.Covariance[0] >= 1e6 })
	r.drive(3 * time.Second)
	r.expectTruePose()
}
