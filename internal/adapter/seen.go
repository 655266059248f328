package adapter

import "fmt"

// Seen is what an adapter has made out in its sensor's messages, beyond the readings.
type Seen struct {
	Scans, WithIntensities int // of a laser
	Reflectors, Poles      int // found in them
	Oriented               int // sightings with a tag's orientation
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
	}
	return ""
}
