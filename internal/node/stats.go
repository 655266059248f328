package node

import (
	"time"

	"landmark_ekf/localization"
)

// SensorStats is what one sensor has delivered since the node started.
type SensorStats struct {
	Type            string // of its topic; empty until connected
	Messages        int
	First, Last     Time          // stamps that passed the clock check
	Rate            float64       // Hz, from First to Last
	Delay, MaxDelay time.Duration // arrival less stamp: the mean and the greatest
	LongestGap      time.Duration // between stamps

	// Verdicts counts the estimator's verdicts: one for each sighting, and one for each other reading.
	Verdicts [localization.VerdictCount]int
	Used     int       // the good verdicts
	Refused  []Refusal // the other verdicts, and messages that never reached the estimator; commonest first
}

// Refusal counts what was refused for one reason.
type Refusal struct {
	Reason string
	Count  int
}
