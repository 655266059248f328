// Package livesim puts a simulated robot into a ROS 2 graph. It publishes what a bag of the scenario would hold,
// and takes velocity commands, pushes and kidnappings.
package livesim

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"time"

	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const (
	// period is how often the simulator looks at its inputs and its clock.
	period = 2 * time.Millisecond
	// longestStep bounds what one step of the clock simulates. Over the rest of a jump, and over one back, the world stands still.
	longestStep = time.Second
)

// Options say how the robot joins the graph.
type Options struct {
	Remaps  []string // FROM:=TO
	SimTime bool     // it keeps time by /clock
	// Ready is called once the robot is in the graph, before it starts.
	Ready func() error
}

type simulator struct {
	ros        *rcl.Node
	robot      *sim.Robot
	stream     *simbag.Stream
	publishers []*rcl.Publisher // of the stream's topics
	inputs     []*input

	now   localization.Time // in the simulation
	clock msgs.Clock        // in the graph; zero until it is known
}

// Run is the robot, until ctx or the scenario ends.
func Run(ctx context.Context, robot *sim.Robot, options Options) error {
	stream, err := simbag.NewStream(robot.Simulation, msgs.CDR)
	if err != nil {
		return err
	}
	args := []string{"--ros-args"}
	for _, remap := range options.Remaps {
		args = append(args, "-r", remap)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ros, err := rcl.Open("simulator", args)
	if err != nil {
		return err
	}
	defer ros.Close()

	s := &simulator{ros: ros, robot: robot, stream: stream, now: sim.Epoch}
	if err := s.advertise(); err != nil {
		return err
	}
	if err := s.subscribe(options.SimTime); err != nil {
		return err
	}
	if err := options.Ready(); err != nil {
		return err
	}
	ros.Log(slog.LevelInfo, fmt.Sprintf("The robot obeys %s, and is moved by %s and %s.", s.inputs[0].resolved, s.inputs[1].resolved, s.inputs[2].resolved))
	if options.SimTime {
		ros.Log(slog.LevelInfo, "It starts with the first message on /clock.")
	}
	return s.spin(ctx, options.SimTime)
}

func (s *simulator) advertise() error {
	for _, topic := range s.stream.Topics {
		name := topic.Name
		if name != "/tf" && name != "/tf_static" { // as in a driver, only these stay out of a namespace
			name = strings.TrimPrefix(name, "/")
		}
		publisher, err := s.ros.Advertise(name, topic.Type.WireName(), rcl.QoS{Depth: 100, Latched: topic.Latched})
		if err != nil {
			return err
		}
		s.publishers = append(s.publishers, publisher)
	}
	return nil
}

func (s *simulator) spin(ctx context.Context, simTime bool) error {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for end := sim.Stamp(s.robot.Scenario.Duration); ctx.Err() == nil && s.now < end; <-ticker.C {
		last := s.clock.Now
		for _, in := range s.inputs {
			if err := in.poll(); err != nil {
				return err
			}
		}
		if !simTime {
			s.clock.Now = time.Now().UnixNano()
		}
		if last == 0 {
			continue
		}
		if err := s.advance(time.Duration(s.clock.Now - last)); err != nil {
			return err
		}
	}
	return nil
}

// advance follows a step of the clock, and publishes what has arrived by then.
func (s *simulator) advance(step time.Duration) error {
	s.now = s.now.Add(min(max(step, 0), longestStep))
	s.stream.Shift = localization.Time(s.clock.Now).Sub(s.now)
	for m := range s.stream.MessagesUntil(s.now) {
		if err := s.publishers[m.Topic].Publish(m.Data); err != nil {
			return fmt.Errorf("publishing %s: %w", s.stream.Topics[m.Topic].Name, err)
		}
	}
	return nil
}
