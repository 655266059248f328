package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"

	"landmark_ekf/internal/bench/live"
)

func (b *bench) ros2() ([]row, error) { return liveRows(exec.Command("scripts/ros2-bench")) }

// liveRows runs a command that prints a live.Comparison.
func liveRows(command *exec.Cmd) ([]row, error) {
	var printed bytes.Buffer
	command.Stdout = &printed
	if err := watch(command, nil); err != nil {
		return nil, err
	}
	var c live.Comparison
	if err := json.Unmarshal(printed.Bytes(), &c); err != nil {
		return nil, fmt.Errorf("reading the result of %s: %w", command.Path, err)
	}
	const echo, ofCore = "echo node", "%"
	return []row{
		{"median delay, odometry to pose", quantity{c.Node.MedianDelay * 1e-6, "s"}, echo, quantity{c.Echo.MedianDelay * 1e-6, "s"}, 1.5},
		{"share of a core", quantity{c.Node.CPU, ofCore}, echo, quantity{c.Echo.CPU, ofCore}, 1.3},
		{what: "share of a core when idle", measured: quantity{c.Node.IdleCPU, ofCore}, goal: 0.1},
		{what: fmt.Sprintf("IMU messages lost of %d", c.Node.Sent), measured: quantity{value: float64(c.Node.Sent - c.Node.Received)}},
		{what: "peak memory", measured: quantity{c.Node.Resident, "MB"}, goal: 40},
	}, nil
}
