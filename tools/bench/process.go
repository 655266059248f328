package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/sim"
	"landmark_ekf/tools/bench/live"
)

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// A job is timed as a whole.
type job func() error

// process returns a job that runs a program, and fails with what it said.
func process(program string, arguments ...string) job {
	return func() error { return watch(exec.Command(program, arguments...), nil) }
}

// watch runs a command, and calls poll, if it is given, every few milliseconds meanwhile.
func watch(command *exec.Cmd, poll func(pid int)) error {
	var said bytes.Buffer
	command.Stderr = &said
	if err := command.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	var ticks <-chan time.Time
	if poll != nil {
		ticks = time.Tick(2 * time.Millisecond)
	}
	for {
		select {
		case <-ticks:
			poll(command.Process.Pid)
		case err := <-done:
			if err != nil {
				return fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, &said)
			}
			return nil
		}
	}
}

// peakMemory polls, because the kernel's own account of a child starts from the size of its parent.
func peakMemory(command *exec.Cmd) (quantity, error) {
	peak := quantity{unit: "MB"}
	err := watch(command, func(pid int) {
		if resident, err := live.Resident(pid); err == nil {
			peak.value = resident
		}
	})
	return peak, err
}

// race runs the jobs in turn, again and again, and returns the best time of each. Slow jobs get fewer rounds.
func (b *bench) race(jobs ...job) ([]quantity, error) {
	more := func(round int, spent time.Duration) bool {
		return round < 3 && spent < 8*time.Second || round < 20 && spent < 3*time.Second
	}
	best := make([]quantity, len(jobs))
	for i := range best {
		best[i] = quantity{math.Inf(1), "s"}
	}
	start := time.Now()
	for round := 0; more(round, time.Since(start)); round++ {
		for i, run := range jobs {
			before := b.clock(start)
			if err := run(); err != nil {
				return nil, err
			}
			best[i].value = min(best[i].value, (b.clock(start) - before).Seconds())
		}
	}
	return best, nil
}

func (b *bench) clock(origin time.Time) (reading time.Duration) {
	if !b.CPU {
		return time.Since(origin)
	}
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only on a wrong argument
		reading += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return reading
}

// recording is a bag with the arguments that set the node up for it.
type recording struct {
	bag   string
	setup []string
}

func (r recording) arguments(command string, more ...string) []string {
	return append(append([]string{command, r.bag}, r.setup...), more...)
}

func (b *bench) path(name string) string { return filepath.Join(b.work, name) }

// simulate writes the bag of a scenario.
func (b *bench) simulate(scenario sim.Scenario) (recording, error) {
	folder := b.path(fmt.Sprintf("room-%.0f", scenario.Duration))
	text, err := yaml.Marshal(scenario)
	if err != nil {
		return recording{}, err
	}
	if err := os.WriteFile(folder+".yaml", text, 0o644); err != nil {
		return recording{}, err
	}
	made := recording{filepath.Join(folder, "bag"), []string{"--params-file", filepath.Join(folder, "params.yaml")}}
	return made, process(b.Binary, "simulate", folder+".yaml", "-o", folder)()
}
