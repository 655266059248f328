// Command ros2bench measures ekf_node live on ROS 2 beside a node that only echoes its odometry, and prints a
// live.Comparison as JSON. Run it through scripts/ros2-bench.
//
// The two nodes get the same messages in alternating turns, so that a change in the machine's load falls on both.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/tools/bench/live"
)

func main() {
	runtime.LockOSThread()
	executable := flag.String("node", "ekf_node", "the ekf_node to measure")
	rival := flag.String("robot-localization", "", "robot_localization's ekf_node, to measure it too")
	turns := flag.Int("turns", 4, "turns of each node")
	turn := flag.Duration("turn", 3*time.Second, "length of a turn")
	asEcho := flag.Bool("echo", false, "be the echo node")
	flag.Parse()
	var err error
	if *asEcho {
		err = echo(flag.Args())
	} else {
		err = compare(*executable, *rival, *turns, *turn)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ros2-bench:", err)
		os.Exit(1)
	}
}

func compare(executable, rival string, turns int, turn time.Duration) error {
	folder, err := os.MkdirTemp("", "ros2-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	landmarkMap := filepath.Join(folder, "landmarks.csv")
	self, err := os.Executable()
	if err := errors.Join(err, os.WriteFile(landmarkMap, mapText(), 0o600), os.Setenv("ROS_LOG_DIR", folder)); err != nil {
		return err
	}
	ros, err := rcl.Open("bench", nil)
	if err != nil {
		return err
	}
	defer ros.Close()

	echo, err := start(ros, "echo", odometryType, len(sensors), self, "-echo", "--", "--ros-args")
	if err != nil {
		return err
	}
	defer echo.stop()
	node, err := start(ros, "node", poseType, len(sensors), executable, "--ros-args", "-p", "landmark_map:="+landmarkMap, "-p", "initial_pose:=[0, 0, 0]")
	if err != nil {
		return err
	}
	defer node.stop()
	subjects := []*subject{echo, node}
	var other *subject
	if rival != "" {
		if other, err = startRobotLocalization(ros, rival); err != nil {
			return err
		}
		defer other.stop()
		subjects = append(subjects, other)
	}

	for range turns {
		for _, s := range subjects {
			if err := s.measure(turn); err != nil {
				return err
			}
		}
	}
	var c struct {
		live.Comparison
		RobotLocalization live.Result `json:"robot_localization,omitzero"`
	}
	if other != nil {
		// It counts no messages. It must end before the node's diagnostics are read, since it has its own.
		if c.RobotLocalization, err = other.result(turn, func() (int, error) { other.stop(); return -1, nil }); err != nil {
			return err
		}
	}
	if c.Echo, err = echo.result(turn, echo.countOnExit); err != nil {
		return err
	}
	if c.Node, err = node.result(turn, node.countInDiagnostics); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(c)
}

// startRobotLocalization has it fuse the wheels' twist and the gyro, at the rate of the odometry. It takes no sightings.
func startRobotLocalization(ros *rcl.Node, executable string) (*subject, error) {
	const no6 = "false, false, false, false, false, false"
	return start(ros, "rival", odometryType, sightings, executable, "--ros-args", "-r", "odometry/filtered:=ekf_pose", "-r", "/tf:=tf",
		"-p", fmt.Sprintf("frequency:=%.1f", 1/sensors[odometry].period.Seconds()), "-p", "two_d_mode:=true",
		"-p", "odom0:=odom", "-p", "odom0_config:=["+no6+", true, true, false, false, false, true, false, false, false]",
		"-p", "imu0:=imu", "-p", "imu0_config:=["+no6+", false, false, false, false, false, true, false, false, false]")
}
