package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"landmark_ekf/internal/ros1"
	"landmark_ekf/internal/ros1/graph"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/internal/stats"
	"landmark_ekf/msgs"
	"landmark_ekf/tools/bench/live"
)

const (
	helperCompare         = "compare-ros1"
	typeIMU, typeOdometry = "sensor_msgs/Imu", "nav_msgs/Odometry"

	liveRounds  = 3
	liveSeconds = 3
)

// liveScenario is the load: odometry at 50 Hz, an IMU at 1 kHz and scans at 5 Hz.
func liveScenario() sim.Scenario {
	scenario := room(liveSeconds)
	scenario.Drive.Moves = nil
	scenario.Odometry.Rate, scenario.IMU.Rate, scenario.Step = 50, 1000, 0.001
	return scenario
}

func (b *bench) ros1() ([]row, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	r, err := b.simulate(liveScenario())
	if err != nil {
		return nil, err
	}
	command := exec.Command("scripts/ros1-isolated", append([]string{self, helperCompare, b.Binary, "ros1"}, r.setup...)...)
	command.Env = append(os.Environ(), "ROS_HOME="+b.work)
	return liveRows(command)
}

func join(ctx context.Context, name string) (*graph.Node, error) {
	environment := ros1.ReadEnvironment(nil)
	master, err := graph.NewMaster(environment.Master, name)
	if err != nil {
		return nil, err
	}
	if err := master.Wait(ctx, func(error) {}); err != nil {
		return nil, err
	}
	return graph.Join(ctx, master, environment.Host, func(text string) { log.Print(text) })
}

// compareROS1 measures the node that its arguments start and the echo nodes in turn, and prints a live.Comparison.
// The process namespace that it runs in ends the master.
func compareROS1(nodeCommand []string) error {
	runtime.GOMAXPROCS(1)
	if err := exec.Command("rosmaster", "--core").Start(); err != nil {
		return fmt.Errorf("%w: run scripts/ros1-setup", err)
	}
	var echoes, rawEchoes, nodes []live.Result
	for range liveRounds {
		echo, errEcho := measureROS1(exec.Command(os.Args[0], helperEcho))
		rawEcho, errRawEcho := measureROS1(exec.Command(os.Args[0], helperRawEcho))
		node, errNode := measureROS1(exec.Command(nodeCommand[0], nodeCommand[1:]...))
		if err := errors.Join(errEcho, errRawEcho, errNode); err != nil {
			return err
		}
		echoes, rawEchoes, nodes = append(echoes, echo), append(rawEchoes, rawEcho), append(nodes, node)
	}
	return json.NewEncoder(os.Stdout).Encode(live.Comparison{Echo: typical(echoes), RawEcho: typical(rawEchoes), Node: typical(nodes)})
}

// typical takes the median of each measure, and adds up the counts.
func typical(results []live.Result) (total live.Result) {
	var delay, cpu, idle, resident []float64
	for _, r := range results {
		delay, cpu, idle, resident = append(delay, r.MedianDelay), append(cpu, r.CPU), append(idle, r.IdleCPU), append(resident, r.Resident)
		total.Sent, total.Received = total.Sent+r.Sent, total.Received+r.Received
	}
	total.MedianDelay, total.CPU, total.IdleCPU, total.Resident = stats.Median(delay), stats.Median(cpu), stats.Median(idle), stats.Median(resident)
	return total
}

// robot plays the simulation to a node in real time, and hears what it answers.
type robot struct {
	stream     *simbag.Stream
	publishers []*graph.Publisher

	mutex    sync.Mutex
	asked    time.Time // when the odometry that is not yet answered was sent
	delays   []time.Duration
	received int // IMU messages, by the node's diagnostics
}

func measureROS1(node *exec.Cmd) (result live.Result, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	peer, err := join(ctx, "/robot")
	if err != nil {
		return result, err
	}
	defer peer.Close()
	r, err := newRobot(peer)
	if err != nil {
		return result, err
	}
	var said strings.Builder
	node.Stderr = &said
	if err := node.Start(); err != nil {
		return result, err
	}
	defer func() {
		if err = errors.Join(err, node.Process.Signal(os.Interrupt), node.Wait()); err != nil {
			err = fmt.Errorf("%w\n%s", err, &said)
		}
	}()
	for !r.ready() {
		if time.Sleep(50 * time.Millisecond); ctx.Err() != nil {
			return result, errors.New("the node did not connect")
		}
	}
	time.Sleep(300 * time.Millisecond) // for the other connections
	pid := node.Process.Pid
	var errs [3]error
	result.IdleCPU, errs[0] = live.CPUPercent(pid, func() { time.Sleep(time.Second) })
	result.CPU, errs[1] = live.CPUPercent(pid, func() { result.Sent = r.play() })
	time.Sleep(1200 * time.Millisecond) // for the next diagnostics
	result.Resident, errs[2] = live.Resident(pid)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.delays) < 25*liveSeconds {
		return result, fmt.Errorf("only %d poses came", len(r.delays))
	}
	result.MedianDelay, result.Received = stats.Median(r.delays)/float64(time.Microsecond), r.received
	return result, errors.Join(errs[:]...)
}

func newRobot(peer *graph.Node) (*robot, error) {
	simulation, err := sim.New(liveScenario())
	if err != nil {
		return nil, err
	}
	r := new(robot)
	if r.stream, err = simbag.NewStream(simulation, msgs.ROS1); err != nil {
		return nil, err
	}
	for _, topic := range r.stream.Topics {
		publisher, err := peer.Advertise("/"+strings.TrimPrefix(topic.Name, "/"), ros1.WireType(topic.Type.Name), topic.Latched)
		if err != nil {
			return nil, err
		}
		r.publishers = append(r.publishers, publisher)
	}
	go receive(peer, func(m graph.Message) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		switch topic := m.Link.Topic(); {
		case topic == topicPose && !r.asked.IsZero():
			r.delays, r.asked = append(r.delays, m.Arrival.Sub(r.asked)), time.Time{}
		case topic == topicDiagnostics:
			r.received, _ = live.IMUMessages(m.Data, msgs.ROS1) // unreadable counts as all lost
		}
	})
	// Every robot has a listener on /tf, so the node is made to publish it, though the echo node does not.
	return r, errors.Join(peer.Subscribe(graph.Topic{Name: topicPose}), peer.Subscribe(graph.Topic{Name: "/tf"}), peer.Subscribe(graph.Topic{Name: topicDiagnostics}))
}

// receive handles a node's messages until it ends.
func receive(n *graph.Node, handle func(graph.Message)) {
	for {
		select {
		case <-n.Ready():
			n.Receive(handle)
		case <-n.Context().Done():
			return
		}
	}
}

func (r *robot) ready() bool {
	for i, publisher := range r.publishers {
		if kind := r.stream.Topics[i].Type.Name; publisher.Subscribers() == 0 && (kind == typeIMU || kind == typeOdometry) {
			return false
		}
	}
	return true
}

// play returns the number of IMU messages sent.
func (r *robot) play() (sent int) {
	r.stream.Shift = time.Since(time.Unix(0, int64(sim.Epoch)))
	for m := range r.stream.Messages() {
		time.Sleep(time.Until(time.Unix(0, int64(m.Arrival))))
		switch r.stream.Topics[m.Topic].Type.Name {
		case typeIMU:
			sent++
		case typeOdometry:
			r.mutex.Lock()
			r.asked = time.Now()
			r.mutex.Unlock()
		}
		r.publishers[m.Topic].Publish(m.Data)
		runtime.Gosched() // lets it out before the next message is made
	}
	return sent
}
