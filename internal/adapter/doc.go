// Package adapter turns a serialized message into readings for the estimator. It is the only place that knows what
// a message type means: its units, its axes, its covariance conventions, and where its sensor sits on the robot.
//
// Each sensor kind has one file, and one line in the table in kinds.go.
// Landmark detectors are presets of the [Fields] that users give for their own types.
//
// Invariants: a reading holds only finite numbers and no negative variance. A message that is refused gives no reading,
// so one that awaits its mount can be read again. Memory is bounded whatever the messages hold, and once their frames
// and ids have been seen, reading allocates nothing.
package adapter
