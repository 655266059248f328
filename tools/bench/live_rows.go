package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"

	"landmark_ekf/tools/bench/live"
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
	const ofCore = "%"
	beside := func(name string, echo live.Result, delayGoal, cpuGoal float64) []row {
		return []row{
			{"median delay, odometry to pose", quantity{c.Node.MedianDelay * 1e-6, "s"}, name, quantity{echo.MedianDelay * 1e-6, "s"}, delayGoal},
			{"share of a core", quantity{c.Node.CPU, ofCore}, name, quantity{echo.CPU, ofCore}, cpuGoal},
		}
	}
	rows := beside("echo node", c.Echo, 1.5, 1.3)
	if c.RawEcho.Sent > 0 {
		rows = append(rows, beside("our transport alone", c.RawEcho, noGoal, noGoal)...)
	}
	return append(rows,
		row{what: "share of a core when idle", measured: quantity{c.Node.IdleCPU, ofCore}, goal: 0.1},
		row{what: fmt.Sprintf("IMU messages lost of %d", c.Node.Sent), measured: quantity{value: float64(c.Node.Sent - c.Node.Received)}},
		row{"peak memory", quantity{c.Node.Resident, "MB"}, "echo node", quantity{c.Echo.Resident, "MB"}, noGoal},
		row{what: "the same", measured: quantity{c.Node.Resident, "MB"}, goal: 40},
	), nil
}
