package graph

import (
	"fmt"
	"html"
	"os"
	"slices"

	"github.com/bluenviron/goroslib/v2/pkg/apislave"
	"github.com/bluenviron/goroslib/v2/pkg/xmlrpc"
)

const tcpros = "TCPROS"

// reply is the form of every answer of the slave API. goroslib writes its strings unescaped.
type reply[T any] struct {
	Code   int
	Status string
	Value  T
}

func success[T any](value T) reply[T] { return reply[T]{Code: 1, Value: value} }

// answer implements the slave API: https://wiki.ros.org/ROS/Slave_API.
func (n *Node) answer(call *xmlrpc.RequestRaw) any {
	switch call.Method {
	case "publisherUpdate":
		return decodeAnd(n, call, n.publisherUpdate)
	case "requestTopic":
		return decodeAnd(n, call, n.requestTopic)
	case "getBusInfo":
		return decodeAnd(n, call, n.busInfo)
	case "getPublications":
		return decodeAnd(n, call, n.publications)
	case "getSubscriptions":
		return decodeAnd(n, call, n.subscribed)
	case "getPid":
		return success(os.Getpid())
	case "getMasterUri":
		return success(html.EscapeString(n.master.uri))
	case "shutdown":
		var request apislave.RequestShutdown
		_ = call.Decode(&request) // the reason is optional
		n.cancel(fmt.Errorf("%w by %s: %s", ErrShutdown, request.CallerID, request.Reason))
		return success(0)
	}
	return reply[int]{Code: -1, Status: "not implemented"}
}

// decodeAnd calls handle with the mutex held.
func decodeAnd[Request, Value any](n *Node, call *xmlrpc.RequestRaw, handle func(Request) reply[Value]) any {
	var request Request
	if err := call.Decode(&request); err != nil {
		return reply[int]{Code: -1, Status: html.EscapeString(err.Error())}
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return handle(request)
}

type callerOnly struct{ CallerID string }

func (n *Node) publisherUpdate(request apislave.RequestPublisherUpdate) reply[int] {
	if s := n.subscriptions[request.Topic]; s != nil {
		n.follow(s, request.PublisherURLs)
	}
	return success(0)
}

func (n *Node) requestTopic(request apislave.RequestRequestTopic) reply[[]any] {
	if n.publishers[request.Topic] == nil {
		return reply[[]any]{Code: -1, Status: "not a publisher of that topic"}
	}
	if !slices.ContainsFunc(request.Protocols, func(protocol []any) bool { return len(protocol) > 0 && protocol[0] == tcpros }) {
		return reply[[]any]{Status: "only TCPROS is offered"}
	}
	return success([]any{tcpros, n.host, n.port()})
}

func (n *Node) publications(callerOnly) reply[[][]string] {
	var topics [][]string
	for topic, p := range n.publishers {
		topics = append(topics, []string{html.EscapeString(topic), p.kind.Name})
	}
	return success(topics)
}

func (n *Node) subscribed(callerOnly) reply[[][]string] {
	var topics [][]string
	for topic, s := range n.subscriptions {
		topics = append(topics, []string{html.EscapeString(topic), s.registeredType()})
	}
	return success(topics)
}

func (n *Node) busInfo(callerOnly) reply[[][]any] {
	var connections [][]any
	add := func(peer, direction, topic string, connected bool) {
		connections = append(connections, []any{len(connections), html.EscapeString(peer), direction, tcpros, html.EscapeString(topic), connected})
	}
	for topic, p := range n.publishers {
		p.mutex.Lock()
		for _, o := range p.outboxes {
			add(o.subscriber, "o", topic, true)
		}
		p.mutex.Unlock()
	}
	for topic, s := range n.subscriptions {
		for uri, from := range s.sources {
			add(uri, "i", topic, from.connected.Load())
		}
	}
	return success(connections)
}
