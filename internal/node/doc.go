// Package node is the localizer as ROS sees it: serialized messages and ticks go in, serialized messages come out.
// Replay, ROS 2 and ROS 1 are thin drivers around it.
//
// A driver calls New, connects each of Subscriptions once it knows the topic's type, hands every message to
// Input.Receive, and calls Tick when NextTick has passed.
//
// Invariants:
//   - A Node is synchronous and deterministic. It reads no clock, starts no goroutine, and is not safe for concurrent use.
//   - No message makes it fail, grow without bound, or publish a covariance that is not finite and positive definite.
//   - The stamps on each output strictly increase, until the clock jumps back.
//   - A message from a known frame costs no allocation.
package node
