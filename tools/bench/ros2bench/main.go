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
	turns := flag.Int("turns", 4, "turns of each node")
	turn := flag.Duration("turn", 3*time.Second, "length of a turn")
	asEcho := flag.Bool("echo", false, "be the echo node")
	flag.Parse()
	var err error
	if *asEcho {
		err = echo(flag.Args())
	} else {
		err = compare(*executable, *turns, *turn)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ros2-bench:", err)
		os.Exit(1)
	}
}

func compare(executable string, turns int, turn time.Duration) error {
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

	echo, err := start(ros, "echo", odometryType, self, "-echo", "--", "--ros-args")
	if err != nil {
		return err
	}
	defer echo.stop()
	node, err := start(ros, "node", poseType, executable, "--ros-args", "-p", "landmark_map:="+landmarkMap, "-p", "initial_pose:=[0, 0, 0]")
	if err != nil {
		return err
	}
	defer node.stop()

	for range turns {
		if err := errors.Join(echo.measure(turn), node.measure(turn)); err != nil {
			return err
		}
	}
	var c live.Comparison
	if c.Echo, err = echo.result(turn, echo.countOnExit); err != nil {
		return err
	}
	if c.Node, err = node.result(turn, node.countInDiagnostics); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(c)
}
