// Package adapter turns a serialized message into readings for the estimator. It is the only place that knows what
// a message type means: its units, its axes, its covariance conventions, and where its sensor sits on the robot.
//
// Each sensor kind has one file, and one line in the table in kinds.go.
// Landmark detectors are presets of the [Fields] that users give for their own types.
//
// To add a well-known detector, add an entry to presets.go. If its bags may lack definitions, add its .msg files under msgs/.
//
// To add a kind, write its model in localization/: its parameters, its reading and its update. Write a file here like heading.go,
// in which bind ties named fields to variables and convert makes the reading. Add its line to kinds.go, and run
// go generate ./internal/params. The node and the offline tools know a kind only by that line, and treat it by its [Role].
//
// Invariants: a reading holds only finite numbers and no negative variance. A message that is refused gives no reading,
// so one that awaits its mount can be read again. Memory is bounded whatever the messages hold, and once their frames
// and ids have been seen, reading allocates nothing.
package adapter
