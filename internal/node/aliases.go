package node

import (
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/node/memory"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/traffic"
)

// Drivers and tools import this package alone. These are the names that they need from its parts.

type (
	// Frames are the names of the frames that the node relates.
	Frames = frames.Names
	// Delivery is the arrival of one message of a sensor.
	Delivery = intake.Delivery
	// SensorStats is what one sensor has delivered since the node started.
	SensorStats = traffic.Summary
	// Refusal counts what was refused for one reason.
	Refusal = traffic.Refusal
	// Memory is what a node takes from one run to the next.
	Memory = memory.Memory
	// Store keeps it.
	Store = memory.Store
	// Notice is one line for the user.
	Notice = notice.Notice
	// Level is the severity of a notice.
	Level = notice.Level
	// Code says what a notice is about.
	Code = notice.Code
)

// NoSensor stands in place of a sensor's index where something concerns the node as a whole.
const NoSensor = notice.NoSensor

// The levels and the subjects of notices.
const (
	Info    = notice.Info
	Warning = notice.Warning
	Error   = notice.Error

	CodeState        = notice.CodeState
	CodeAwaiting     = notice.CodeAwaiting
	CodeCommand      = notice.CodeCommand
	CodeClock        = notice.CodeClock
	CodeStamps       = notice.CodeStamps
	CodeSilent       = notice.CodeSilent
	CodeRefused      = notice.CodeRefused
	CodeSensor       = notice.CodeSensor
	CodeMount        = notice.CodeMount
	CodeEdgeConflict = notice.CodeEdgeConflict
	CodeEdgeMissing  = notice.CodeEdgeMissing
	CodeTransform    = notice.CodeTransform
	CodeSuspect      = notice.CodeSuspect
	CodeMemory       = notice.CodeMemory
	CodeEvent        = notice.CodeEvent
	CodeSetAside     = notice.CodeSetAside
)
