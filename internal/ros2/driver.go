package ros2

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/internal/statefile"
	"landmark_ekf/msgs"
)

// A driver ties the localizer to the ROS graph.
type driver struct {
	ros          *rcl.Node
	node         *node.Node
	parameters   *params.Set
	outputs      [node.OutputCount]*rcl.Publisher
	topics       []*topic
	services     []*rcl.Service
	bond         bond
	round        *round // of the present subscriptions, while the node spins
	resubscribed bool   // since that round began
	reported     map[string]bool
}

// Run is the live node, until ctx ends. Args are the ROS arguments other than parameters.
func Run(ctx context.Context, parameters *params.Set, args []string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ros, err := rcl.Open(params.DefaultNode, args)
	if err != nil {
		return err
	}
	defer ros.Close()

	d := &driver{ros: ros, parameters: parameters, reported: map[string]bool{}}
	for _, warning := range parameters.Warnings {
		ros.Log(slog.LevelWarn, warning)
	}
	if err := d.advertise(); err != nil {
		return err
	}
	parameters.GoLive()
	options := node.Options{
		Name: parameters.Names.Node, HardwareID: strings.TrimPrefix(parameters.Names.Full(), "/"),
		SimTime: parameters.UseSimTime, Inactive: true, // until serveLifecycle
		Publisher: d, Encoding: msgs.CDR, Types: msgs.Installed, Log: d.notify, Resolve: parameters.Names.Resolve,
	}
	finishStore, err := statefile.Attach(parameters, &options)
	if err != nil {
		return err
	}
	defer finishStore()
	if d.node, err = node.New(parameters.Setup, options); err != nil {
		return err
	}
	defer d.node.Remember()
	for _, step := range []func() error{d.subscribe, d.serveCommands, d.prepareBond, d.serveLifecycle, d.serveParameters} {
		if err := step(); err != nil {
			return err
		}
	}
	ros.Log(slog.LevelInfo, fmt.Sprintf("Started on %s, reading %s.", ros.Middleware(), d.sensorTopics()))
	debug.FreeOSMemory() // Reading a large map leaves garbage, and messages make none that would bring a collection.
	defer d.bond.hold(false)
	return d.spin(ctx)
}

// now is the driver's clock. Under use_sim_time the node reads /clock itself.
func now() node.Time { return node.Time(time.Now().UnixNano()) }

var logLevels = [...]slog.Level{node.Info: slog.LevelInfo, node.Warning: slog.LevelWarn, node.Error: slog.LevelError}

func (d *driver) notify(notice node.Notice) { d.ros.Log(logLevels[notice.Level], notice.Text) }

// report logs a failure that the node outlives. Most recur with every message, so each is logged once.
func (d *driver) report(doing string, err error) {
	const mostKinds = 100
	if err == nil || len(d.reported) >= mostKinds {
		return
	}
	if text := doing + ": " + err.Error(); !d.reported[text] {
		d.reported[text] = true
		d.ros.Log(slog.LevelError, text)
	}
}
