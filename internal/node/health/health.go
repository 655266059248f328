// Package health finds what is wrong with the node's inputs and outputs. Once a second it logs the problems that are new,
// and publishes them all on /diagnostics. It reads the other parts of the node, and changes no estimate.
package health

import (
	"fmt"
	"slices"
	"time"

	"landmark_ekf/internal/node/broadcast"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/events"
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/internal/node/poses"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

const reportPeriod = time.Second

// Topic sends the message that was bound to it.
type Topic interface {
	Wanted() bool
	Send()
}

// Parts are what a Monitor reads of the node.
type Parts struct {
	Name       string // of the node
	HardwareID string
	Active     func() bool               // whether poses may be published
	TopicName  func(topic string) string // after remapping
	Landmarks  []localization.Landmark   // nil without a map

	Clock       *clock.Clock
	Timeline    *clock.Timeline
	Frames      *frames.Resolver
	Tree        *tf.Tree
	Intake      *intake.Intake
	Estimator   *localization.Estimator
	Poses       *poses.Publisher
	Owners      *ownership.Tracker
	Broadcaster *broadcast.Broadcaster
	Events      *events.Journal
}

// Monitor reports on a node.
type Monitor struct {
	node  Parts
	log   *notice.Log
	topic Topic
	state stateTopic

	due              time.Duration    // the uptime of the next report
	unreadable       map[int]problem  // by sensor: why its topic cannot be read
	storeError       error            // why the memory cannot be kept
	active, previous []notice.Subject // the problems of the last two reports
	message          diagnosticArray
}

// NewMonitor returns a monitor whose first report is due at once.
func NewMonitor(node Parts, log *notice.Log, diagnostics, state Topic) *Monitor {
	return &Monitor{node: node, log: log, topic: diagnostics, state: stateTopic{topic: state}, unreadable: map[int]problem{}}
}

// UntilReport returns the time on the driver's clock until Report is due.
func (m *Monitor) UntilReport() time.Duration { return m.due - m.node.Clock.Uptime() }

// ReportSoon makes a report due now.
func (m *Monitor) ReportSoon() { m.due = m.node.Clock.Uptime() }

// Report logs the new problems and publishes the diagnostics. The covariance is that of the latest estimate.
func (m *Monitor) Report(covariance *localization.Covariance) {
	m.due = m.node.Clock.Uptime() + reportPeriod
	for _, s := range m.node.Intake.Sensors() {
		s.Counter().CloseWindows(m.node.Clock.Now())
	}
	m.node.Events.CatchUp()
	m.PublishState()
	if wanted := m.topic.Wanted(); wanted || m.log.Enabled() {
		list := m.findProblems()
		if m.logNew(list); wanted {
			m.publishDiagnostics(list, covariance)
		}
	}
}

// Finish logs the problems that are new at the end of a recording.
func (m *Monitor) Finish() {
	for _, s := range m.node.Intake.Sensors() {
		s.Counter().Finish(m.node.Clock.Now())
	}
	m.node.Events.Flush()
	m.logNew(m.findProblems())
}

// Problems lists the warnings and errors that hold now.
func (m *Monitor) Problems() []notice.Notice {
	var notices []notice.Notice
	for _, p := range m.findProblems() {
		notices = append(notices, p.Notice)
	}
	return notices
}

// Unreadable logs why a topic cannot be read. If it is a sensor's, that stays a problem until Readable is called.
func (m *Monitor) Unreadable(topic string, sensor int, reason error) {
	p := problem{detail: topic, Notice: notice.Notice{
		Level: notice.Error, Code: notice.CodeRefused, Sensor: notice.NoSensor, Text: fmt.Sprintf("cannot read %s: %v", m.node.TopicName(topic), reason),
	}}
	if sensor != notice.NoSensor {
		p.Notice = m.node.Intake.Sensors()[sensor].Notice(p.Level, p.Code, "%s", p.Text)
		m.unreadable[sensor] = p
	}
	m.logProblem(p)
}

// Readable ends the problem that Unreadable began.
func (m *Monitor) Readable(sensor int) { delete(m.unreadable, sensor) }

// SetStoreError records why the node's memory cannot be kept, or nil.
func (m *Monitor) SetStoreError(err error) { m.storeError = err }

// SetLandmarks follows a change of map.
func (m *Monitor) SetLandmarks(landmarks []localization.Landmark) { m.node.Landmarks = landmarks }

// logNew logs the problems that the last report did not have.
func (m *Monitor) logNew(list problems) {
	m.active, m.previous = m.previous[:0], m.active
	for _, p := range list {
		switch {
		case p.Code == notice.CodeAwaiting && !m.isPastStartup():
			continue
		case slices.Contains(m.previous, p.subject()), p.logged:
		case isAboutEdges(&p) && !m.node.Broadcaster.Wanted():
		default:
			m.logProblem(p)
		}
		m.active = append(m.active, p.subject())
	}
}

func (m *Monitor) logProblem(p problem) {
	pace := notice.Rarely
	if p.Code == notice.CodeSilent { // each outage is worth a line
		pace = notice.Sometimes
	}
	if m.log.Allows(p.subject(), pace) {
		m.log.Write(p.Notice)
	}
}
