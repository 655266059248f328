// Package node is the localizer as ROS sees it: serialized messages and ticks go in, serialized messages come out.
// Replay, ROS 2 and ROS 1 are thin drivers around it.
//
// A driver calls New, connects each of Subscriptions once it knows the topic's type, hands every message to
// Input.Receive, and calls Tick when NextTick has passed.
//
// This package only joins its parts to the estimator. A part imports only parts that are listed before it:
//
//	clock      monotonic time, and whether to accept a stamp, refuse it, jump to it or wait for its batch
//	ratelimit  a rate limiter
//	notice     lines for the user, and the log
//	events     the words for a slip and the like, and their counts
//	frames     the names of the map, odometry and base frames
//	queue      messages that wait for a transform, and motion readings that are early
//	traffic    each sensor's counts, rates and delays
//	intake     from a sensor's message to a measurement
//	ownership  which transforms other nodes publish
//	broadcast  /tf
//	poses      ekf_pose, ekf_odom, ekf_odom_local and ~/fix
//	view       the markers and the path for RViz
//	memory     what is kept between runs, and the doubt in a pose that was taken over
//	health     problems, /diagnostics and ~/state
//
// Invariants:
//   - A Node is synchronous and deterministic. It reads no clock, starts no goroutine, and is not safe for concurrent use.
//   - No message makes it fail, grow without bound, or publish a covariance that is not finite and positive definite.
//   - The stamps on each output strictly increase, until the clock jumps back.
//   - A message from a known frame costs no allocation.
//   - A pose from an earlier run or another map is published as uncertain until readings bear it out.
package node
