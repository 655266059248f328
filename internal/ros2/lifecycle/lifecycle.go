// Package lifecycle is the state machine of a managed ROS 2 node, with the numbers and labels of lifecycle_msgs.
package lifecycle

import "slices"

// Label is a lifecycle_msgs/State or a lifecycle_msgs/Transition.
type Label struct {
	ID   int64
	Name string
}

// The states. The first four are primary, and the others last only during a transition.
var (
	Unconfigured = Label{1, "unconfigured"}
	Inactive     = Label{2, "inactive"}
	Active       = Label{3, "active"}
	Finalized    = Label{4, "finalized"}

	configuring     = Label{10, "configuring"}
	cleaningUp      = Label{11, "cleaningup"}
	shuttingDown    = Label{12, "shuttingdown"}
	activating      = Label{13, "activating"}
	deactivating    = Label{14, "deactivating"}
	errorProcessing = Label{15, "errorprocessing"}
)

// The transitions that start a node.
var (
	Configure = Label{1, "configure"}
	Activate  = Label{3, "activate"}
)

// Edge is a transition with its two ends.
type Edge struct{ Transition, Start, Goal Label }

// States lists every state.
func States() []Label {
	return []Label{{0, "unknown"}, Unconfigured, Inactive, Active, Finalized, configuring, cleaningUp, shuttingDown, activating, deactivating, errorProcessing}
}

// Graph lists every transition.
func Graph() []Edge {
	// Success comes first among the ways out of a state that is not primary.
	outcomes := func(id int64, start, success, failure, fault Label) []Edge {
		return []Edge{
			{Label{id, "transition_success"}, start, success},
			{Label{id + 1, "transition_failure"}, start, failure},
			{Label{id + 2, "transition_error"}, start, fault},
		}
	}
	return slices.Concat(
		[]Edge{
			{Configure, Unconfigured, configuring},
			{Label{2, "cleanup"}, Inactive, cleaningUp},
			{Activate, Inactive, activating},
			{Label{4, "deactivate"}, Active, deactivating},
			{Label{5, "shutdown"}, Unconfigured, shuttingDown},
			{Label{6, "shutdown"}, Inactive, shuttingDown},
			{Label{7, "shutdown"}, Active, shuttingDown},
		},
		outcomes(10, configuring, Inactive, Unconfigured, errorProcessing),
		outcomes(20, cleaningUp, Unconfigured, Inactive, errorProcessing),
		outcomes(30, activating, Active, Inactive, errorProcessing),
		outcomes(40, deactivating, Inactive, Active, errorProcessing),
		outcomes(50, shuttingDown, Finalized, Finalized, errorProcessing),
		outcomes(60, errorProcessing, Unconfigured, Finalized, Finalized),
	)
}

// From lists the transitions that leave a state.
func From(state Label) []Edge {
	return slices.DeleteFunc(Graph(), func(e Edge) bool { return e.Start != state })
}

// Route returns the two steps by which a request leads from a primary state to the next, if it is allowed there.
// As in rclcpp, a request's name counts before its number.
func Route(state, request Label) (begin, end Edge, allowed bool) {
	for _, begin := range From(state) {
		if request.Name == begin.Transition.Name || request.Name == "" && request.ID == begin.Transition.ID {
			return begin, From(begin.Goal)[0], true
		}
	}
	return begin, end, false
}
