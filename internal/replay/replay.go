// Package replay runs a bag through the node. It is the one way that the offline commands read a recording.
//
// Invariants:
//   - Messages enter in recorded order and ticks come from the recording's own times, so a replay is repeatable
//     and shows what the robot would have published.
//   - The node, and with it every tap, runs on the caller's goroutine.
//   - Play's memory does not depend on the length of the bag.
package replay

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Options adapt a replay. Every field may be left out.
type Options struct {
	// Resolve turns a topic of the set-up into its name in the bag. nil puts it in the root namespace.
	Resolve func(topic string) string
	// Reserved lists topics that no sensor takes unasked, such as the ground truth.
	Reserved []string
	// Lenient makes a fault in a sensor's topic a notice in place of an error, and goes on without that sensor.
	Lenient bool

	node.Taps
	Revise    func(*localization.Estimate) // see node.Options
	Publisher node.Publisher               // hears the outputs, in CDR
	Log       func(node.Notice)
	Progress  io.Writer // gets a progress bar, if it is a terminal

	// Tamper, for experiments, stands between the bag and the node, where it may drop or hold back messages.
	Tamper func(deliver func(bag.Message)) func(bag.Message)
}

// Playback is a bag connected to a node.
type Playback struct {
	Path        string
	Bag         *bag.Reader
	Setup       node.Setup
	Node        *node.Node
	Sources     []*bag.Topic                   // by sensor; nil where the bag has no topic for it
	Notices     []node.Notice                  // the first maxNotices that were logged
	Events      []localization.Event           // the first maxEvents. Options.Event hears them all.
	EventCounts map[localization.EventKind]int // of them all

	options    Options
	topics     []*bag.Topic    // those that are read
	inputs     [][]*node.Input // by bag.Topic.Index
	start, now node.Time
	started    bool
	connecting bool // the node's errors come back from Connect, and are told once, with their remedy
	bar        progress
}

const maxNotices, maxEvents = 1000, 1000

// Run replays the bag at path from start to end.
func Run(path string, setup node.Setup, options Options) (*Playback, error) {
	playback, err := Open(path, setup, options)
	if err != nil {
		return nil, err
	}
	return playback, playback.Play()
}

// Measurements replays a bag, and returns what the estimator was given, in the order that it was given.
func Measurements(path string, setup node.Setup, options Options) ([]localization.Measurement, *Playback, error) {
	var measurements []localization.Measurement
	options.Measurement = Both(options.Measurement, func(m localization.Measurement) {
		m.Reading = m.Reading.Clone()
		measurements = append(measurements, m)
	})
	playback, err := Run(path, setup, options)
	return measurements, playback, err
}

// Both returns a tap that calls two others in turn. Either may be nil.
func Both[T any](first, second func(T)) func(T) {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(value T) { first(value); second(value) }
}

// Open finds each sensor's topic in the bag at path, and connects it to a new node.
func Open(path string, setup node.Setup, options Options) (*Playback, error) {
	reader, err := bag.Open(path)
	if err != nil {
		return nil, err
	}
	if options.Resolve == nil {
		options.Resolve = rooted
	}
	p := &Playback{Path: path, Bag: reader, Setup: setup, options: options, inputs: make([][]*node.Input, len(reader.Topics()))}
	p.EventCounts = map[localization.EventKind]int{}
	options.Event = Both(p.recordEvent, options.Event)
	p.Node, err = node.New(setup, node.Options{
		Name: "ekf_node", SimTime: p.find("/clock") != nil,
		Publisher: options.Publisher, Encoding: msgs.CDR,
		Log: p.log, Resolve: p.recordedName, Taps: options.Taps, Revise: options.Revise,
	})
	if err != nil {
		return nil, err
	}
	if err := p.connect(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Play feeds the whole bag to the node. Call it once.
func (p *Playback) Play() error {
	deliver := p.deliver
	if p.options.Tamper != nil {
		deliver = p.options.Tamper(deliver)
	}
	p.bar = newProgress(p.options.Progress)
	count := 0
	err := p.Bag.Read(p.topics, func(message bag.Message) error {
		deliver(message)
		if count++; count%progressEvery == 0 {
			p.bar.show(p.Bag.Progress())
		}
		return nil
	})
	p.bar.clear()
	if err != nil {
		return err
	}
	p.Node.Finish()
	for _, warning := range p.Bag.Warnings() {
		p.log(node.Notice{Level: node.Warning, Code: CodeDamage, Sensor: node.NoSensor, Text: warning})
	}
	return nil
}

func (p *Playback) deliver(message bag.Message) {
	if !p.started {
		p.started, p.start, p.now = true, message.Time, message.Time
	}
	p.Node.CatchUp(message.Time)
	p.now = max(p.now, message.Time)
	for _, input := range p.inputs[message.Topic.Index] {
		input.Receive(message.Data, message.Time)
	}
}

// Now returns the recording's own time as far as it has been played. It never runs backwards.
func (p *Playback) Now() node.Time { return max(p.now, p.Node.DriverTime()) }

// Elapsed returns how much of the recording has been played.
func (p *Playback) Elapsed() time.Duration { return p.Now().Sub(p.start) }

func (p *Playback) log(notice node.Notice) {
	if p.connecting && notice.Level == node.Error {
		return
	}
	if notice.Code == node.CodeSilent && notice.Sensor != node.NoSensor && p.Sources[notice.Sensor] == nil {
		return // already told, with what the bag holds instead
	}
	if len(p.Notices) < maxNotices {
		p.Notices = append(p.Notices, notice)
	}
	if p.options.Log != nil {
		p.bar.clear()
		p.options.Log(notice)
	}
}

func (p *Playback) recordEvent(event localization.Event) {
	if p.EventCounts[event.Kind]++; len(p.Events) < maxEvents {
		p.Events = append(p.Events, event)
	}
}

// DescribeEvent words an event, with its times in seconds from the first stamp of the run.
func (p *Playback) DescribeEvent(event localization.Event) string {
	return p.Setup.DescribeEvent(event, p.firstStamp())
}

// firstStamp is on the sensors' clock, which may differ from the one that the bag was recorded by.
func (p *Playback) firstStamp() (first node.Time) {
	for _, stats := range p.Node.Stats() {
		if stats.First != 0 && (first == 0 || stats.First < first) {
			first = stats.First
		}
	}
	return first
}

// Inputs lists the files that the replay reads.
func (p *Playback) Inputs() []string { return append(slices.Clone(p.Bag.Files()), p.Path) }

// rooted makes a name absolute. ROS 1 bags may record names without their first slash.
func rooted(topic string) string { return "/" + strings.TrimPrefix(topic, "/") }
