//go:build ros2

package ros2_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
)

// The types on the wire.
const (
	clockType       = "rosgraph_msgs/msg/Clock"
	odometryType    = "nav_msgs/msg/Odometry"
	poseType        = "geometry_msgs/msg/PoseWithCovarianceStamped"
	tfType          = "tf2_msgs/msg/TFMessage"
	sightingsType   = "mrpt_msgs/msg/ObservationRangeBearing"
	tagsType        = "landmark_msgs/msg/LandmarkArray"
	diagnosticsType = "diagnostic_msgs/msg/DiagnosticArray"
)

// fields is a message, or a command for the peer, as JSON.
type fields = map[string]any

// A peer is testdata/peer.py, an rclpy node.
type peer struct {
	*domain
	node     string // the full name of the node under test
	cmd      *exec.Cmd
	commands io.WriteCloser
	answers  *json.Decoder
	errors   bytes.Buffer
}

func (d *domain) startPeer() *peer {
	d.Helper()
	p := &peer{domain: d, node: "/ekf_node", cmd: d.command("python3", "-B", "testdata/peer.py")}
	p.commands, _ = p.cmd.StdinPipe() // Start fails too if a pipe does.
	answers, _ := p.cmd.StdoutPipe()
	p.answers, p.cmd.Stderr = json.NewDecoder(answers), &p.errors
	if err := p.cmd.Start(); err != nil {
		d.Fatal(err)
	}
	d.Cleanup(p.leave)
	return p
}

func (p *peer) leave() {
	p.commands.Close()
	_ = p.cmd.Wait()
}

// do runs a method of the peer and decodes its result into answer, unless that is nil.
func (p *peer) do(method string, arguments fields, answer any) {
	p.Helper()
	arguments["do"] = method
	if answer == nil {
		answer = new(json.RawMessage)
	}
	err := json.NewEncoder(p.commands).Encode(arguments)
	if err == nil {
		err = p.answers.Decode(answer)
	}
	if err != nil {
		p.leave()
		p.Fatalf("the peer's %s: %v\n%s", method, err, &p.errors)
	}
}

func (p *peer) advertise(topic, typeName, qos string) {
	p.Helper()
	p.do("advertise", fields{"topic": topic, "type": typeName, "qos": qos}, nil)
}

func (p *peer) subscribe(topic, typeName, qos string) {
	p.Helper()
	p.do("subscribe", fields{"topic": topic, "type": typeName, "qos": qos}, nil)
}

// connect waits until the node reads these topics and knows of all the peer's endpoints.
func (p *peer) connect(topics ...string) {
	p.Helper()
	p.do("connect", fields{"node": p.node, "topics": append([]string{}, topics...)}, nil)
}

// A message is serialized Data, or Fields for rclpy to serialize.
type message struct {
	Topic    string `json:"topic"`
	Data     []byte `json:"data,omitempty"`
	Fields   fields `json:"fields"`
	Lockstep bool   `json:"lockstep"` // the peer waits until the node has handled it
}

func (p *peer) play(messages ...message) {
	p.Helper()
	p.do("play", fields{"messages": messages}, nil)
}

// call calls a service, which is below the node's name unless it starts with a slash.
func (p *peer) call(service, typeName string, request fields, response any) {
	p.Helper()
	if !strings.HasPrefix(service, "/") {
		service = p.node + "/" + service
	}
	p.do("call", fields{"node": p.node, "name": service, "type": typeName, "request": request}, response)
}

// graph lists the node's endpoints. It is nil while the node is not in the graph.
func (p *peer) graph() (lines []string) {
	p.Helper()
	p.do("graph", fields{"node": p.node}, &lines)
	return lines
}

func (p *peer) awaitInGraph(lines ...string) {
	p.Helper()
	for _, line := range lines {
		p.eventually(line, func() bool {
			return slices.ContainsFunc(p.graph(), func(found string) bool { return strings.HasPrefix(found, line) })
		})
	}
}

// hear returns the messages on a topic up to the first that is wanted, which is the last of them.
func hear[T any](p *peer, topic string, wanted func(T) bool) (all []T) {
	p.Helper()
	p.eventually("the right message on "+topic, func() bool {
		var batch []T
		p.do("heard", fields{"topic": topic}, &batch)
		if i := slices.IndexFunc(batch, wanted); i >= 0 {
			all = append(all, batch[:i+1]...)
			return true
		}
		all = append(all, batch...)
		return false
	})
	return all
}

func await[T any](p *peer, topic string, wanted func(T) bool) T {
	p.Helper()
	all := hear(p, topic, wanted)
	return all[len(all)-1]
}

// awaitDiagnostics waits for a report that holds all the words, in its "name: message key=value" lines.
func (p *peer) awaitDiagnostics(words ...string) {
	p.Helper()
	type report struct {
		Status []struct {
			Name, Message string
			Values        []struct{ Key, Value string }
		}
	}
	var text string
	defer func() {
		if p.Failed() {
			p.Logf("wanted %q in the diagnostics, which last were:%s", words, text)
		}
	}()
	await(p, "/diagnostics", func(r report) bool {
		text = ""
		for _, status := range r.Status {
			text += fmt.Sprintf("\n%s: %s", status.Name, status.Message)
			for _, v := range status.Values {
				text += fmt.Sprintf(" %s=%s", v.Key, v.Value)
			}
		}
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}
