package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/ros2"
	"landmark_ekf/internal/ros2/rcl"
)

// leaveTimeout bounds the middleware's goodbye, which may wait for peers that are gone.
const leaveTimeout = 800 * time.Millisecond

func init() {
	addCommand(liveCommand, "Run live as a ROS 2 node (the default).", &ros2Command{})
}

type ros2Command struct {
	Args []string `arg:"" optional:"" passthrough:"all" help:"ROS 2 arguments: --params-file, -p, -r, --log-level and the rest."`
}

func (*ros2Command) Help() string {
	return `Source your ROS 2 first. Any distribution from Humble on will do, with any middleware.

Examples:

  ekf_node --ros-args -p landmark_map:=landmarks.csv
  ekf_node --ros-args --params-file robot.yaml -r odom:=/wheel/odom -r __ns:=/robot1
  ros2 launch landmark_ekf demo.launch.py`
}

func (c *ros2Command) Run() error {
	return runOnROS2(c.run, "localize a recording without ROS: ekf_node replay BAG")
}

// runOnROS2 runs a ROS 2 node until it ends or a signal comes. Instead is what a user without ROS 2 can do.
func runOnROS2(run func(context.Context) error, instead string) error {
	err := untilSignal(run)
	switch {
	case errors.Is(err, rcl.ErrNotSourced):
		return fmt.Errorf("%w: source /opt/ros/<distribution>/setup.bash first, or %s", err, instead)
	case errors.As(err, new(rcl.ArgumentError)):
		return usageError{err}
	}
	return err
}

func untilSignal(run func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- run(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(leaveTimeout):
		return nil
	}
}

func (c *ros2Command) run(ctx context.Context) error {
	args, forRCL, err := params.ParseROS2(c.Args)
	if err != nil {
		return usageError{err}
	}
	parameters, err := params.Load(args)
	if err != nil {
		return err
	}
	return ros2.Run(ctx, parameters, forRCL)
}
