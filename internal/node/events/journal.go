// Package events words what the estimator concludes, such as a slip, and keeps count of it for the log and /diagnostics.
package events

import (
	"fmt"
	"slices"
	"time"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/localization"
)

// Tally is the events of one kind and one sensor since the node started.
type Tally struct {
	Count    int
	Last     localization.Event
	Heard    time.Duration // the uptime at Last
	unlogged int
}

// Journal logs events at a bounded rate. One that gets no line of its own is counted in the next.
type Journal struct {
	sensors []string // their names
	clock   *clock.Clock
	log     *notice.Log

	tallies  []*Tally // the most recent last
	setAside []bool   // by sensor
}

// NewJournal returns an empty journal.
func NewJournal(sensors []string, c *clock.Clock, log *notice.Log) *Journal {
	return &Journal{sensors: sensors, clock: c, log: log, setAside: make([]bool, len(sensors))}
}

// Add records an event, and reports whether it got a line in the log.
func (j *Journal) Add(e localization.Event) (logged bool) {
	if e.Kind == localization.SetAside || e.Kind == localization.TakenBack {
		j.setAside[e.Sensor] = e.Kind == localization.SetAside
	}
	tally := j.promote(e.Kind, e.Sensor)
	tally.Count, tally.Last, tally.Heard = tally.Count+1, e, j.clock.Uptime()
	tally.unlogged++
	return j.writeIfAllowed(tally)
}

// promote moves a tally to the end of the list, and starts it if it is new.
func (j *Journal) promote(kind localization.EventKind, sensor int) *Tally {
	i := j.find(kind, sensor)
	if i < 0 {
		i, j.tallies = len(j.tallies), append(j.tallies, new(Tally))
	}
	tally := j.tallies[i]
	j.tallies = append(slices.Delete(j.tallies, i, i+1), tally)
	return tally
}

func (j *Journal) find(kind localization.EventKind, sensor int) int {
	return slices.IndexFunc(j.tallies, func(t *Tally) bool { return t.Last.Kind == kind && t.Last.Sensor == sensor })
}

// CatchUp logs the events that were held back, as far as the rate allows.
func (j *Journal) CatchUp() {
	for _, tally := range j.tallies {
		j.writeIfAllowed(tally)
	}
}

// Flush logs every event that was held back.
func (j *Journal) Flush() {
	for _, tally := range j.tallies {
		if tally.unlogged > 0 {
			j.write(tally)
		}
	}
}

func (j *Journal) writeIfAllowed(t *Tally) bool {
	subject := notice.Subject{Code: notice.CodeEvent, Sensor: t.Last.Sensor, Detail: Name(t.Last.Kind)}
	allowed := t.unlogged > 0 && j.log.Allows(subject, notice.Sometimes)
	if allowed {
		j.write(t)
	}
	return allowed
}

func (j *Journal) write(t *Tally) {
	line := notice.Notice{Level: notice.Warning, Code: notice.CodeEvent, Sensor: t.Last.Sensor, Text: j.Describe(t.Last)}
	if t.Last.Kind == localization.TakenBack {
		line.Level = notice.Info
	}
	if t.unlogged > 1 {
		line.Text += fmt.Sprintf(" (the last of %d times since the previous such line)", t.unlogged)
	}
	t.unlogged = 0
	j.log.Write(line)
}

// Describe words an event, with its stamps as times.
func (j *Journal) Describe(e localization.Event) string { return Describe(e, j.sensors, 0) }

// Tallies lists what has happened, the most recent last. The caller must not change the list.
func (j *Journal) Tallies() []*Tally { return j.tallies }

// SetAside returns the event that set a sensor aside, unless it has been taken back.
func (j *Journal) SetAside(sensor int) (e localization.Event, holds bool) {
	if !j.setAside[sensor] {
		return e, false
	}
	return j.tallies[j.find(localization.SetAside, sensor)].Last, true
}

// EstimatorReset notes that every sensor is in use again. The counts stay.
func (j *Journal) EstimatorReset() { clear(j.setAside) }
