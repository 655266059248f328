package graph

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/bluenviron/goroslib/v2/pkg/prototcp"
	"github.com/bluenviron/goroslib/v2/pkg/xmlrpc"
)

// farewellTimeout bounds unregistering, so that a dead master cannot hold up a stop.
const farewellTimeout = 500 * time.Millisecond

// ErrShutdown is the cause of a node's end when the master or `rosnode kill` asked for it.
var ErrShutdown = errors.New("asked to shut down")

// Node is one member of the graph. Its methods are safe for concurrent use, except Receive.
type Node struct {
	master   *Master
	host     string // as peers reach us
	uri      string // of the slave API
	slave    *xmlrpc.Server
	listener net.Listener // TCPROS
	warn     func(string)

	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers sync.WaitGroup

	inbox    *backlog
	received batch

	mutex         sync.Mutex
	publishers    map[string]*Publisher
	subscriptions map[string]*subscription
	services      map[string]*Service
}

// Join opens the node's ports. Peers will reach it at host. As in roscpp and rospy, it listens on loopback alone
// if host is a loopback name, and otherwise on every interface. warn hears of failed connections, from any goroutine.
func Join(ctx context.Context, master *Master, host string, warn func(string)) (*Node, error) {
	bind := ":0"
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		bind = net.JoinHostPort(host, "0")
	}
	listener, err := net.Listen("tcp", bind)
	if err != nil {
		return nil, err
	}
	slave, err := xmlrpc.NewServer(bind, callTimeout)
	if err != nil {
		listener.Close()
		return nil, err
	}
	bound, _ := url.Parse(slave.URL(net.IPv4zero, "")) // the server reveals its port in no other way
	n := &Node{
		master: master, host: host, uri: "http://" + net.JoinHostPort(host, bound.Port()) + "/",
		slave: slave, listener: listener, warn: warn, inbox: newBacklog(inboxBytes),
		publishers: map[string]*Publisher{}, subscriptions: map[string]*subscription{}, services: map[string]*Service{},
	}
	n.ctx, n.cancel = context.WithCancelCause(ctx)
	slave.Serve(n.answer)
	n.workers.Go(n.accept)
	return n, nil
}

// Context ends when the node must stop. Its cause wraps ErrShutdown if the graph asked.
func (n *Node) Context() context.Context { return n.ctx }

// Close leaves the graph and waits for the node's goroutines.
func (n *Node) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
	defer cancel()
	n.mutex.Lock()
	n.cancel(nil) // under the mutex, so that no publisher update starts a worker from here on
	master := n.master.api(ctx)
	// The master may be gone or may have replaced us, and then there is nothing to undo.
	for topic := range n.publishers {
		_ = master.UnregisterPublisher(topic, n.uri)
	}
	for topic := range n.subscriptions {
		_ = master.UnregisterSubscriber(topic, n.uri)
	}
	for name := range n.services {
		_ = master.UnregisterService(name, n.serviceURI())
	}
	n.mutex.Unlock()
	n.listener.Close()
	n.workers.Wait()

	// goroslib's server waits without limit for a peer that stalls in mid-request.
	closed := make(chan struct{})
	go func() { n.slave.Close(); close(closed) }()
	select {
	case <-closed:
	case <-ctx.Done():
	}
}

func (n *Node) port() int { return n.listener.Addr().(*net.TCPAddr).Port }

func (n *Node) serviceURI() string {
	return "rosrpc://" + net.JoinHostPort(n.host, strconv.Itoa(n.port()))
}

func (n *Node) accept() {
	for {
		conn, err := n.listener.Accept()
		if err == nil {
			n.workers.Go(func() { n.serve(conn.(*net.TCPConn)) })
		} else if !sleep(n.ctx, pollInterval) { // running out of descriptors passes
			return
		}
	}
}

// serve runs the connection of one subscriber or service client.
func (n *Node) serve(conn *net.TCPConn) {
	wire := newWire(n.ctx, conn)
	defer wire.close()
	header, err := wire.readHeader()
	if err != nil {
		return
	}
	n.mutex.Lock()
	publisher, service := n.publishers[header["topic"]], n.services[header["service"]]
	n.mutex.Unlock()
	switch {
	case publisher != nil:
		err = n.serveSubscriber(wire, publisher, header)
	case service != nil:
		err = n.serveClient(wire, service, header)
	default:
		_ = wire.writeHeader(&prototcp.HeaderError{Error: "no such topic or service"})
	}
	if err != nil {
		n.warn(fmt.Sprintf("refused %s: %v", header["callerid"], err))
		_ = wire.writeHeader(&prototcp.HeaderError{Error: err.Error()})
	}
}

// claim enters a name in one of the node's tables.
func claim[T any](n *Node, table map[string]*T, name string, value *T) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if table[name] != nil {
		return fmt.Errorf("%s is used twice: check the remaps", name)
	}
	table[name] = value
	return nil
}
