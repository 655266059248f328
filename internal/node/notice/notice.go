// Package notice holds what the node tells its user, and keeps the log from being flooded.
package notice

// Level is the severity of a notice. Its values are those of diagnostic_msgs/DiagnosticStatus.
type Level uint8

// The levels.
const (
	Info Level = iota
	Warning
	Error
)

func (l Level) String() string { return [...]string{"info", "warning", "error"}[l] }

// Code says what a notice is about, so that tools need not read its text.
type Code string

// The subjects of notices.
const (
	CodeState        Code = "state"         // the state changed
	CodeAwaiting     Code = "awaiting"      // there is no pose, and why
	CodeCommand      Code = "command"       // initialpose, reset, relocalize or retune
	CodeClock        Code = "clock"         // /clock is missing or jumped
	CodeStamps       Code = "stamps"        // a sensor's stamps are zero or on another clock
	CodeSilent       Code = "silent"        // a sensor never spoke, or stopped
	CodeRefused      Code = "refused"       // a sensor's messages are not used
	CodeSensor       Code = "sensor"        // something that a sensor's adapter reports
	CodeMount        Code = "mount"         // nothing gives a sensor's mount
	CodeEdgeConflict Code = "edge conflict" // another node owns a transform that we would publish
	CodeEdgeMissing  Code = "edge missing"  // nobody publishes odom to base
	CodeTransform    Code = "transform"     // a transform on TF was refused
	CodeSuspect      Code = "suspect"       // a landmark disagrees with the map
	CodeMemory       Code = "memory"        // the state file was restored, or cannot be read or written
	CodeEvent        Code = "event"         // the estimator concluded something, such as a slip
	CodeSetAside     Code = "set aside"     // a sensor is not used, because the others contradict it
)

// Notice is one line for the user.
type Notice struct {
	Level  Level
	Code   Code
	Sensor int    // index into Setup.Sensors, or NoSensor
	Text   string // a whole sentence that names the sensor and, where there is one, the remedy
}

// NoSensor stands in place of a sensor's index where something concerns the node as a whole.
const NoSensor = -1
