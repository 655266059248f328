// Command ekf_node localizes a robot from odometry, an IMU and landmarks: live on ROS 2 or ROS 1, or from a bag.
//
// Each command lives in its own file and adds itself with addCommand. Results go to standard output and
// everything else to standard error. The exit status is 0 when done, 1 on failure and 2 on wrong usage.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// liveCommand runs when the command line names none.
const liveCommand = "ros2"

// version is set by a release build, with -ldflags "-X main.version=…".
var version string

const description = `Localize a robot from odometry, an IMU and landmarks, with a self-calibrating Kalman filter.

With no command, or with --ros-args as ros2 run and ros2 launch pass it, this is a live ROS 2 node.

Examples:

  ekf_node --ros-args --params-file robot.yaml -r odom:=/wheel/odom
  ekf_node replay drive/ -p landmark_map:=landmarks.csv -o report.html
  ekf_node check drive/ --params-file robot.yaml
  ekf_node tune drive/ --params-file robot.yaml -o tuned.yaml
  ekf_node survey drive/ -o landmarks.csv
  ekf_node import ekf.yaml -o robot.yaml

Exit status: 0 done, 1 failed, 2 wrong usage.`

// A command is a kong struct of flags and arguments. It may also have Help() string, for details and examples,
// and Validate() error, whose error is wrong usage.
type command interface{ Run() error }

type namedCommand struct {
	name, summary string
	command       command
}

var commands []namedCommand

// helpOrder lists the commands as --help shows them. Others follow.
var helpOrder = []string{liveCommand, "ros1", "replay", "check", "tune", "survey", "import", "simulate"}

// addCommand adds a command, from an init function.
func addCommand(name, summary string, c command) {
	commands = append(commands, namedCommand{name, summary, c})
}

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	err := dispatch(args)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "ekf_node:", err)
	if errors.As(err, new(usageError)) {
		fmt.Fprintln(os.Stderr, "Run 'ekf_node --help' for usage.")
		return exitUsage
	}
	return exitFailed
}

func dispatch(args []string) error {
	parser, err := newParser()
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(withCommand(args))
	if err != nil {
		return usageError{err}
	}
	return parsed.Run()
}

// newParser builds the grammar of the whole command line.
func newParser() (*kong.Kong, error) {
	var root struct {
		Version kong.VersionFlag `help:"Print the version."`
	}
	options := []kong.Option{
		kong.Name("ekf_node"),
		kong.Description(description),
		kong.Vars{"version": "ekf_node " + buildVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 110}),
	}
	rank := func(c namedCommand) uint { return uint(slices.Index(helpOrder, c.name)) } // -1 sorts last
	slices.SortStableFunc(commands, func(a, b namedCommand) int { return cmp.Compare(rank(a), rank(b)) })
	for _, c := range commands {
		options = append(options, kong.DynamicCommand(c.name, c.summary, "", c.command))
	}
	return kong.New(&root, options...)
}

// withCommand names the live command where none is given, and leaves its arguments as they are, for rcl.
// Other commands lose the --ros-args … -- brackets, since they take the flags inside directly.
func withCommand(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{liveCommand}
	case args[0] == "help":
		return append(slices.Clone(args[1:]), "--help")
	case slices.Contains([]string{"-h", "--help", "--version", liveCommand}, args[0]):
		return args
	case strings.HasPrefix(args[0], "-"), strings.Contains(args[0], ":="):
		return append([]string{liveCommand}, args...)
	}
	var kept []string
	inside := false
	for _, arg := range args {
		if arg == "--ros-args" || inside && arg == "--" {
			inside = arg != "--"
			continue
		}
		kept = append(kept, arg)
	}
	return kept
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
