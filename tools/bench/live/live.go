// Package live measures a running node from outside, in the same way for ROS 1 and ROS 2. It needs Linux.
package live

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Result is what one node did under the benchmark's load.
type Result struct {
	MedianDelay float64 `json:"median_delay_us"` // from odometry in to pose out
	CPU         float64 `json:"cpu_percent"`     // of one core
	IdleCPU     float64 `json:"idle_cpu_percent"`
	Resident    float64 `json:"resident_mb"`
	Sent        int     `json:"sent"` // IMU messages
	Received    int     `json:"received"`
}

// Comparison is ekf_node beside a node that only echoes its odometry.
type Comparison struct {
	Echo Result `json:"echo"`
	Node Result `json:"node"`
	// RawEcho is an echo node on ekf_node's own transport, where Echo is not.
	RawEcho Result `json:"raw_echo,omitzero"`
}

// CPUTime returns the processor time that all threads of a process have used.
func CPUTime(pid int) (time.Duration, error) {
	var used unix.Timespec
	clock := int32(^pid<<3 | 2) // as clock_getcpuclockid(3) makes it; /proc/PID/stat counts only hundredths of a second
	if err := unix.ClockGettime(clock, &used); err != nil {
		return 0, fmt.Errorf("reading the CPU time of process %d: %w", pid, err)
	}
	return time.Duration(used.Nano()), nil
}

// CPUPercent returns the share of one core that a process uses while during runs.
func CPUPercent(pid int, during func()) (float64, error) {
	before, err := CPUTime(pid)
	if err != nil {
		return 0, err
	}
	start := time.Now()
	during()
	after, err := CPUTime(pid)
	return 100 * float64(after-before) / float64(time.Since(start)), err
}

// Resident returns the most memory that a process has had resident, in MB.
func Resident(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	if _, err := fmt.Sscan(line, &kibibytes); err != nil {
		return 0, fmt.Errorf("reading the memory of process %d: %w", pid, err)
	}
	return kibibytes * 1024 / 1e6, nil
}
