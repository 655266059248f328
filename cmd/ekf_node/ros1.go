package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/ros1"
)

func init() { addCommand("ros1", "Run live as a ROS 1 node.", &ros1Command{}) }

type ros1Command struct {
	setupFlags
	Words []string `arg:"" optional:"" name:"name:=value" help:"A remap from:=to, a parameter _name:=value, or __name, __ns, __master, __ip or __hostname."`
}

func (*ros1Command) Help() string {
	return `It needs no ROS installation, only a master, and waits for one. It reads ROS_MASTER_URI, ROS_HOSTNAME, ROS_IP,
ROS_NAMESPACE and /use_sim_time. Private parameters on the master come first, then --params-file and -p, then _name:=value.

Examples:

  ekf_node ros1 _landmark_map:=landmarks.csv odom:=/wheel/odom
  ekf_node ros1 --params-file robot.yaml __name:=localizer
  roslaunch landmark_ekf ros1_demo.launch`
}

func (c *ros1Command) Run() error {
	environment := ros1.ReadEnvironment(c.Words)
	args, err := params.ParseROS1(c.Words)
	if err != nil {
		return usageError{err}
	}
	flags := c.arguments()
	args.Sources, args.Remaps = append(flags.Sources, args.Sources...), append(args.Remaps, flags.Remaps...)
	args.Namespace = environment.Namespace
	names, err := args.Names()
	if err != nil {
		return usageError{err}
	}
	// A message passes from a reader to the node to a writer. On one thread, no hand-over has to wake another.
	runtime.GOMAXPROCS(1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return ros1.Run(ctx, ros1.Options{Environment: environment, Name: names.Full(), Resolve: names.Resolve, Arguments: args, Console: os.Stderr})
}
