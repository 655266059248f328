package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/internal/stats"
	"landmark_ekf/msgs"
	"landmark_ekf/tools/bench/live"
)

const (
	patience = 30 * time.Second
	coasting = 5 * time.Second // after its sensors fall silent, the node goes on publishing for this long
)

// A subject is a node under measurement, in a namespace of its own.
type subject struct {
	name   string
	ros    *rcl.Node
	cmd    *exec.Cmd
	output bytes.Buffer
	robot  *robot
	inputs [len(sensors)]*rcl.Publisher
	poses  *rcl.Subscription
	set    *rcl.WaitSet
	header msgs.Header // of the last pose
	plan   *msgs.Plan

	sent    [len(sensors)]int
	waiting []int64 // stamps of the odometry that has no pose yet
	delays  []time.Duration
	cpu     []float64 // per cent, for each turn
}

// start runs a command, which ends in ROS arguments, and waits until it reads that many of the sensors.
func start(ros *rcl.Node, name, outputType string, reads int, command ...string) (s *subject, err error) {
	s = &subject{name: name, ros: ros, cmd: exec.Command(command[0], append(command[1:], "-r", "__ns:=/"+name, "--log-level", "fatal")...)}
	if s.robot, err = newRobot(); err != nil {
		return nil, err
	}
	if s.plan, err = msgs.Compile(msgs.MustBuiltin(outputType, msgs.CDR), func(b *msgs.Binder) { s.header.Bind(b.At("header")) }); err != nil {
		return nil, err
	}
	for i, sensor := range sensors {
		if s.inputs[i], err = ros.Advertise(name+"/"+sensor.topic, sensor.typeName, rcl.QoS{Depth: 100, BestEffort: true}); err != nil {
			return nil, err
		}
	}
	if s.poses, err = ros.Subscribe(name+"/ekf_pose", outputType, rcl.QoS{Depth: 100}); err != nil {
		return nil, err
	}
	if s.set, err = ros.NewWaitSet(s.poses); err != nil {
		return nil, err
	}
	s.cmd.Stdout, s.cmd.Stderr = &s.output, os.Stderr
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	deaf := func(p *rcl.Publisher) bool { return !p.Heard() }
	for began := time.Now(); !s.poses.Connected() || slices.ContainsFunc(s.inputs[:reads], deaf); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > patience {
			s.stop()
			return nil, fmt.Errorf("the %s does not connect", name)
		}
	}
	time.Sleep(time.Second) // for the other end to see the connections too
	return s, nil
}

func (s *subject) stop() {
	_ = s.cmd.Process.Signal(os.Interrupt) // It may have been stopped before.
	_ = s.cmd.Wait()
	s.set.Close()
}

func (s *subject) measure(turn time.Duration) error {
	var failure error
	cpu, err := live.CPUPercent(s.cmd.Process.Pid, func() { failure = s.drive(turn) })
	s.cpu = append(s.cpu, cpu)
	return errors.Join(failure, err)
}

// drive sends every message of one turn when it is due, and times the poses in between.
func (s *subject) drive(turn time.Duration) error {
	began := time.Now()
	var due [len(sensors)]time.Duration
	for i, sensor := range sensors {
		due[i] = sensor.phase
	}
	for {
		next := slices.Min(due[:])
		if wait := next - time.Since(began); wait > 0 {
			if err := s.listen(wait); err != nil {
				return err
			}
			continue
		}
		if next >= turn {
			return nil
		}
		sensor, now := slices.Index(due[:], next), time.Now()
		if sensor == odometry {
			s.waiting = append(s.waiting, now.UnixNano())
		}
		if err := s.inputs[sensor].Publish(s.robot.message(sensor, now)); err != nil {
			return err
		}
		s.sent[sensor]++
		due[sensor] += sensors[sensor].period
	}
}

func (s *subject) listen(timeout time.Duration) error {
	if err := s.set.Wait(timeout); err != nil || !s.set.Ready(0) {
		return err
	}
	m, taken, err := s.poses.Take()
	now := time.Now().UnixNano()
	if !taken {
		return err
	}
	if err := s.plan.Read(m.Data); err != nil {
		return err
	}
	for len(s.waiting) > 0 && s.waiting[0] <= s.header.Stamp {
		s.delays, s.waiting = append(s.delays, time.Duration(now-s.waiting[0])), s.waiting[1:]
	}
	return nil
}

// result measures the subject at rest, and then asks how many IMU messages it got.
func (s *subject) result(rest time.Duration, count func() (int, error)) (r live.Result, err error) {
	if len(s.delays) < s.sent[odometry]*9/10 {
		return r, fmt.Errorf("the %s answered only %d of %d odometry messages", s.name, len(s.delays), s.sent[odometry])
	}
	r = live.Result{MedianDelay: stats.Median(s.delays) / 1e3, CPU: stats.Median(s.cpu), Sent: s.sent[imu]}
	time.Sleep(coasting)
	if r.IdleCPU, err = live.CPUPercent(s.cmd.Process.Pid, func() { time.Sleep(rest) }); err != nil {
		return r, err
	}
	if r.Resident, err = live.Resident(s.cmd.Process.Pid); err != nil {
		return r, err
	}
	r.Received, err = count()
	return r, err
}

func (s *subject) countOnExit() (int, error) {
	s.stop()
	return strconv.Atoi(strings.TrimSpace(s.output.String()))
}

func (s *subject) countInDiagnostics() (int, error) {
	const reportType = "diagnostic_msgs/msg/DiagnosticArray"
	reports, err := s.ros.Subscribe("/diagnostics", reportType, rcl.QoS{Depth: 1})
	if err != nil {
		return 0, err
	}
	for began := time.Now(); time.Since(began) < patience; time.Sleep(50 * time.Millisecond) {
		if m, taken, _ := reports.Take(); taken {
			return live.IMUMessages(m.Data, msgs.CDR)
		}
	}
	return 0, errors.New("the node publishes no diagnostics")
}
