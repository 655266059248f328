package adapter

import (
	"fmt"
	"math"
	"math/cmplx"

	"landmark_ekf/internal/tf"
)

// Seen is what an adapter has made out in its sensor's messages, beyond the readings.
type Seen struct {
	Scans, WithIntensities int // of a laser
	Reflectors, Poles      int // found in them
	Oriented               int // sightings with a tag's orientation

	Slope float64 // rad: the steepest that an IMU has shown
	Askew float64 // rad by which it reads off on level ground
}

func (s *Seen) noteTilt(tilt tf.Rotation, c *inclinometer, source *Adapter) {
	if c.source == source {
		s.Askew = cmplx.Abs(c.offset.value)
	}
	if tilt != tf.NoRotation {
		s.Slope = max(s.Slope, leanOf(tilt.Apply(zAxis)))
	}
}

// Seen returns what the adapter has made out so far.
func (a *Adapter) Seen() Seen { return a.seen }

// String words it for a summary. It is empty where there is nothing to tell.
func (s Seen) String() string {
	switch scans := float64(s.Scans); {
	case s.Scans > 0:
		return fmt.Sprintf("finds %.1f reflectors and %.1f poles in a scan", float64(s.Reflectors)/scans, float64(s.Poles)/scans)
	case s.Oriented > 0:
		return "measures whole tag poses"
	case s.Slope > 0:
		return fmt.Sprintf("shows slopes of up to %.0f°, for which the other sensors are corrected", math.Round(s.Slope/degree))
	}
	return ""
}
