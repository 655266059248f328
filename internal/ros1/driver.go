// Package ros1 runs the node on a ROS 1 graph. It moves bytes and time in and out, and holds no logic of its own.
//
// Only the goroutine of Run touches the node.
package ros1

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/ros1/graph"
	"landmark_ekf/internal/statefile"
	"landmark_ekf/msgs"
)

// Options place a node in a graph.
type Options struct {
	Environment
	Name      string                    // absolute
	Resolve   func(topic string) string // applies the namespace and the remaps
	Arguments params.Arguments          // but for the private parameters, which are read once the master answers
	Console   io.Writer
}

type driver struct {
	Options
	log        *logger
	master     *graph.Master
	graph      *graph.Node
	parameters *params.Set // after the start, only ~/retune touches them
	node       *node.Node
	inputs     *inputs
	jobs       chan func() // run on the node's goroutine

	now      node.Time // the latest time that the node has been told
	dropped  int
	lamented time.Time // when dropped was last reported
}

// Run waits for the master, and then localizes until ctx ends or the graph asks the node to stop. Neither is an error.
func Run(ctx context.Context, options Options) error {
	d := &driver{Options: options, log: newLogger(options.Console, options.Name), jobs: make(chan func())}
	if err := d.run(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func (d *driver) run(ctx context.Context) (err error) {
	if d.master, err = graph.NewMaster(d.Master, d.Name); err != nil {
		return err
	}
	err = d.master.Wait(ctx, func(cause error) {
		d.log.warn(fmt.Sprintf("Waiting for the ROS master at %s (%v). Start roscore, or set ROS_MASTER_URI.", d.Master, cause))
	})
	if err != nil {
		return err
	}
	simTime, err := d.load(ctx)
	if err != nil {
		return err
	}
	if d.graph, err = graph.Join(ctx, d.master, d.Host, d.log.warn); err != nil {
		return err
	}
	defer d.graph.Close()
	options, err := d.advertise(simTime)
	if err != nil {
		return err
	}
	finishStore, err := statefile.Attach(d.parameters, &options)
	if err != nil {
		return err
	}
	defer finishStore()
	if err := d.start(options); err != nil {
		return err
	}
	defer d.node.Remember()
	d.spin()
	if cause := context.Cause(d.graph.Context()); errors.Is(cause, graph.ErrShutdown) {
		d.log.warn(fmt.Sprintf("Stopping: %v.", cause))
	}
	return nil
}

func (d *driver) privateParameters(ctx context.Context) (map[string]any, error) {
	value, err := d.master.Parameter(ctx, d.Name)
	tree, isTree := value.(map[string]any)
	if value != nil && !isTree {
		return nil, fmt.Errorf("the parameter %s holds a value, but must be the namespace of this node's parameters", d.Name)
	}
	return tree, err
}

// load reads the parameters, and reports whether they or /use_sim_time ask for simulated time.
func (d *driver) load(ctx context.Context) (simTime bool, err error) {
	args := &d.Arguments
	if args.Private, err = d.privateParameters(ctx); err != nil {
		return false, err
	}
	global, err := d.master.Parameter(ctx, "/use_sim_time")
	if err != nil {
		return false, err
	}
	if d.parameters, err = params.Load(*args); err != nil {
		return false, err
	}
	d.parameters.GoLive()
	args.PrivateAtStart = map[string]any{} // not nil, even if the master has none
	maps.Copy(args.PrivateAtStart, args.Private)
	return d.parameters.UseSimTime || global == true || global == 1, nil
}

// advertise starts the log and the outputs, and returns the options that connect a node to them.
func (d *driver) advertise(simTime bool) (node.Options, error) {
	if err := d.log.advertise(d.graph, d.Resolve("/rosout")); err != nil {
		return node.Options{}, err
	}
	for _, warning := range d.parameters.Warnings {
		d.log.warn(warning)
	}
	if !d.parameters.Autostart {
		d.log.warn("autostart is ignored, since ROS 1 has no lifecycle.")
	}
	outputs, err := advertise(d.graph, d.Resolve)
	return node.Options{
		Name: strings.TrimPrefix(d.Name, "/"), SimTime: simTime, Publisher: outputs, Encoding: msgs.ROS1, Resolve: d.Resolve,
		Log: func(notice node.Notice) { d.log.say(notice.Level, notice.Text) },
	}, err
}

// start offers the services last, so that a peer that sees them knows that the node is listening.
func (d *driver) start(options node.Options) (err error) {
	if d.node, err = node.New(d.parameters.Setup, options); err != nil {
		return err
	}
	d.inputs = newInputs(d.node, d.parameters.Setup.Sensors)
	if err := subscribe(d.graph, d.inputs.addReaders(d.Resolve)); err != nil {
		return err
	}
	if err := d.offerServices(); err != nil {
		return err
	}
	d.log.say(node.Info, fmt.Sprintf("Running as %s on the master at %s.", d.Name, d.Master))
	return nil
}

func (d *driver) spin() {
	const longestSleep = time.Minute
	alarm := time.NewTimer(0)
	defer alarm.Stop()
	due := d.advance(time.Now())
	d.node.Tick(due)
	for done := d.graph.Context().Done(); ; {
		rang := false
		select {
		case <-done:
			return
		case job := <-d.jobs:
			job()
		case <-d.graph.Ready():
			d.dropped += d.graph.Receive(d.receive)
		case <-alarm.C:
			d.dropped += d.graph.Receive(d.receive) // a sensor is not silent while its messages wait here
			d.reportDrops()
			// The wall clock may have been set back, and the node must learn of that.
			if d.now = node.Time(time.Now().UnixNano()); d.now >= d.node.NextTick() || d.now < due.Add(-time.Second) {
				d.node.Tick(d.now)
			}
			rang = true
		}
		// Most messages only put the next tick off, and one early alarm is cheaper than a reset for each of them.
		if next := d.node.NextTick(); rang || next < due {
			due = min(next, d.now.Add(longestSleep))
			alarm.Reset(time.Until(time.Unix(0, int64(due))))
		}
	}
}

// advance keeps the node's time from running backwards between a tick and a message that was queued just before it.
func (d *driver) advance(to time.Time) node.Time {
	d.now = max(d.now, node.Time(to.UnixNano()))
	return d.now
}

func (d *driver) receive(message graph.Message) {
	arrival := d.advance(message.Arrival)
	for _, input := range d.inputs.of(message.Link) {
		input.Receive(message.Data, arrival)
	}
}

func (d *driver) reportDrops() {
	const interval = 5 * time.Second
	if d.dropped > 0 && time.Since(d.lamented) > interval {
		d.log.warn(fmt.Sprintf("Overloaded: dropped the %d oldest messages to keep up with the newest.", d.dropped))
		d.dropped, d.lamented = 0, time.Now()
	}
}
