package ros1

import (
	"fmt"
	"io"
	"sync"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/ros1/graph"
	"landmark_ekf/msgs"
)

const typeLog = "rosgraph_msgs/Log"

var severities = [...]struct {
	label string
	level int64 // of rosgraph_msgs/Log
}{node.Info: {" INFO", 2}, node.Warning: {" WARN", 4}, node.Error: {"ERROR", 8}}

// logger writes to the console and, once the node is in the graph, to /rosout. It is safe for concurrent use.
type logger struct {
	console io.Writer

	mutex        sync.Mutex
	rosout       *graph.Publisher
	plan         *msgs.Plan
	stamp, level int64
	name, text   string
}

func newLogger(console io.Writer, name string) *logger { return &logger{console: console, name: name} }

func (l *logger) advertise(g *graph.Node, topic string) (err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.plan, err = msgs.Compile(msgs.MustBuiltin(typeLog, msgs.ROS1), func(b *msgs.Binder) {
		b.Time("header.stamp", &l.stamp)
		b.Int("level", &l.level)
		b.String("name", &l.name)
		b.String("msg", &l.text)
	})
	if err == nil {
		l.rosout, err = g.Advertise(topic, WireType(typeLog), true)
	}
	return err
}

func (l *logger) warn(text string) { l.say(node.Warning, text) }

func (l *logger) say(level node.Level, text string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.stamp, l.level, l.text = time.Now().UnixNano(), severities[level].level, text
	fmt.Fprintf(l.console, "[%s] [%d.%09d]: %s\n", severities[level].label, l.stamp/1e9, l.stamp%1e9, text)
	if l.rosout != nil {
		l.rosout.Publish(l.plan.Append(nil))
	}
}
