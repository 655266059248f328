package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/internal/statefile"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// A load is a drive through the whole node, which grows with a size.
type load struct {
	what  string // with a place for the size
	usual int
	shape func(size int, s *session)
}

var loads = []load{
	{"reflectors in scans of %d beams", 1080, func(beams int, s *session) {
		s.scan(&sim.Laser{Beams: beams, Radius: 0.05, Bright: 200, Dull: 40})
	}},
	{"poles in scans of %d beams", 1080, func(beams int, s *session) { s.scan(&sim.Laser{Beams: beams, Radius: 0.1}) }},
	{"scans of %d beams that wait for TF in vain", 1080, func(beams int, s *session) {
		s.scan(&sim.Laser{Beams: beams, Radius: 0.1})
		s.Detectors[0].Rate, s.Detectors[0].NoTransform, s.Duration = 40, true, 10
	}},
	{"the poses of %d tags", 20, func(tags int, s *session) {
		s.Landmarks.Scatter, s.Landmarks.On = tags, sim.Wall
		s.Detectors[0].Camera, s.Detectors[0].FieldOfView, s.Detectors[0].Message = sim.DefaultCamera(), 1.5, sim.ArUco
	}},
	{"slopes, with an IMU at %d Hz", 100, func(rate int, s *session) {
		s.Ground, s.IMU.Rate = sim.Ground{Slope: 0.15, Hills: 12}, float64(rate)
	}},
	{"TF messages of %d frames", 100, func(frames int, s *session) { s.frames = frames }},
	{"changes of a map of %d", 10_000, func(landmarks int, s *session) { s.mapSize = landmarks }},
}

// A session is a simulated robot, and what else happens to its node.
type session struct {
	sim.Scenario
	frames  int // in a TF message, ten times a second
	mapSize int // of the maps that are swapped every ten seconds
}

func (s *session) scan(laser *sim.Laser) {
	laser.Walls = &sim.Area{Min: sim.Point{X: -8, Y: -7}, Max: sim.Point{X: 8, Y: 7}}
	s.Detectors[0].Laser, s.Detectors[0].NoIDs = laser, true
}

// node times each message of each load.
func (b *bench) node() (rows []row, err error) {
	for _, l := range loads {
		var times [2][]time.Duration
		for i, size := range []int{l.usual, 10 * l.usual} {
			s := session{Scenario: room(minute)}
			l.shape(size, &s)
			if times[i], err = b.timeSession(&s); err != nil {
				return nil, fmt.Errorf(l.what+": %w", size, err)
			}
		}
		large := slices.Sorted(slices.Values(times[1]))
		rows = append(rows,
			row{fmt.Sprintf(l.what, 10*l.usual), seconds(sum(large)), strconv.Itoa(l.usual), seconds(sum(times[0])), linearGoal},
			row{what: "  longest message", measured: seconds(large[len(large)-1]), goal: 0.005},
			row{what: "  99.9th percentile", measured: seconds(large[len(large)*999/1000]), goal: noGoal})
	}
	return rows, nil
}

// everyOutput subscribes to all that a node publishes.
type everyOutput struct{}

func (everyOutput) Wants(node.Output) bool      { return true }
func (everyOutput) Publish(node.Output, []byte) {}

// timeSession returns what each message costs, with the ticks before it. It fails unless the node used each sensor and ends with a pose.
func (b *bench) timeSession(s *session) ([]time.Duration, error) {
	r, err := b.simulate(s.Scenario)
	if err != nil {
		return nil, err
	}
	state := b.path("state.json")
	set, err := params.Load(params.Arguments{Sources: []params.Source{{File: r.setup[1]}, {Assignment: params.StateFile + ":=" + state}}})
	if err != nil {
		return nil, err
	}
	topics, messages, errMessages := s.messages()
	setups, errSetups := s.setups(set.Setup)
	if err := errors.Join(errMessages, errSetups); err != nil {
		return nil, err
	}
	var n *node.Node
	finish := func() {}
	times := timeSteps(len(messages), func() func(int) {
		finish()
		options := node.Options{Publisher: everyOutput{}, Encoding: msgs.CDR}
		var inputs [][]*node.Input
		if err = os.RemoveAll(state); err == nil {
			finish, err = statefile.Attach(set, &options)
		}
		if err == nil {
			n, inputs, err = connectNode(setups[0], options, topics)
		}
		if err != nil {
			finish = func() {}
			return func(int) {}
		}
		present := 0
		return func(i int) {
			m := &messages[i]
			if due := int(m.Arrival.Sub(sim.Epoch)/(10*time.Second)) % len(setups); due != present {
				present = due
				n.Retune(setups[due])
			}
			n.CatchUp(m.Arrival)
			for _, input := range inputs[m.Topic] {
				input.Receive(m.Data, m.Arrival)
			}
		}
	})
	if finish(); err != nil {
		return nil, err
	}
	if heard := len(n.Transforms().Edges()); heard < s.frames {
		return nil, fmt.Errorf("the node has only %d frames", heard)
	}
	for _, sensor := range n.Stats() {
		if state := n.Estimator().Estimate().State; !state.HasPose() || sensor.Verdicts[localization.Used] == 0 {
			return nil, fmt.Errorf("the node ended %v, having used %d readings of %s", state, sensor.Used, sensor.Type)
		}
	}
	return times, nil
}

// connectNode returns a new node, and its inputs by topic.
func connectNode(setup node.Setup, options node.Options, topics []simbag.Topic) (*node.Node, [][]*node.Input, error) {
	n, err := node.New(setup, options)
	if err != nil {
		return nil, nil, err
	}
	inputs := make([][]*node.Input, len(topics))
	for _, wanted := range n.Subscriptions() {
		for i, topic := range topics {
			if topic.Name != path.Join("/", wanted.Topic) {
				continue
			}
			input, err := n.Connect(wanted, topic.Type)
			if err != nil {
				return nil, nil, err
			}
			inputs[i] = append(inputs[i], input)
		}
	}
	return n, inputs, nil
}

// setups returns those that the node has in turn. Two maps differ only in their last landmark, so all must be compared.
func (s *session) setups(setup node.Setup) (setups []node.Setup, err error) {
	if s.mapSize == 0 {
		return []node.Setup{setup}, nil
	}
	for shift := range 2 {
		grown, err := drive{config: setup.Estimator}.surrounded(s.Scenario, s.mapSize)
		if err != nil {
			return nil, err
		}
		landmarks, next := slices.Clone(grown.config.Map.Landmarks()), setup
		landmarks[len(landmarks)-1].Z += float64(shift)
		if next.Estimator.Map, err = localization.NewMap(landmarks); err != nil {
			return nil, err
		}
		setups = append(setups, next)
	}
	return setups, nil
}

func (s *session) messages() (topics []simbag.Topic, messages []simbag.Message, err error) {
	simulation, err := sim.New(s.Scenario)
	if err != nil {
		return nil, nil, err
	}
	stream, err := simbag.NewStream(simulation, msgs.CDR)
	if err != nil {
		return nil, nil, err
	}
	joints := msgs.TFMessage{Transforms: make([]msgs.TransformStamped, s.frames)}
	tf := simbag.Topic{Name: "/tf", Type: msgs.MustBuiltin("tf2_msgs/TFMessage", msgs.CDR)}
	plan, err := msgs.Compile(tf.Type, joints.Bind)
	if err != nil {
		return nil, nil, err
	}
	for m := range stream.Messages() {
		if stream.Topics[m.Topic].Name != simbag.TruthTopic {
			m.Data = bytes.Clone(m.Data)
			messages = append(messages, m)
		} else if s.frames > 0 {
			for i := range joints.Transforms { // a binary tree
				header := msgs.Header{Stamp: int64(m.Arrival), Frame: fmt.Sprint("link_", (i+1)/2)}
				joints.Transforms[i] = msgs.TransformStamped{Header: header, Child: fmt.Sprint("link_", i+1), Rotation: msgs.Quaternion{W: 1}}
			}
			messages = append(messages, simbag.Message{Topic: len(stream.Topics), Arrival: m.Arrival, Data: plan.Append(nil)})
		}
	}
	return append(stream.Topics, tf), messages, nil
}
