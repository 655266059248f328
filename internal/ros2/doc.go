// Package ros2 runs the node live on ROS 2. It moves bytes between rcl and package node, and holds no logic of the localizer.
//
// Invariants:
//   - One goroutine does all the node's work, so nothing is locked. Others read a map and write the state file.
//   - Messages that wait on several topics are handled in the order in which they were sent, as a replay would.
//   - Nothing that arrives from the graph ends the process: a failure is logged, once, and the node goes on.
//   - A message costs no allocation.
package ros2
