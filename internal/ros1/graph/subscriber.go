package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bluenviron/goroslib/v2/pkg/apislave"
	"github.com/bluenviron/goroslib/v2/pkg/prototcp"
)

const (
	inboxBytes = 16 << 20
	// staleAfter is how long a message may wait for Receive before a newer one from its publisher displaces it.
	staleAfter = time.Second
	// lingering lets the last messages of a publisher that has left arrive.
	lingering = time.Second
	maxRetry  = 20 * time.Second
)

// Topic is a topic to subscribe to. Publishers of any type are accepted.
type Topic struct {
	Name string
	// Type is only what the master shows while nobody publishes. It may be empty.
	Type string
	// Irreplaceable messages are spared under overload, because later ones do not supersede them.
	Irreplaceable bool
}

func (t Topic) registeredType() string { return cmp.Or(t.Type, "*") }

// Link is the connection to one publisher.
type Link struct {
	Publisher string // the node's name
	Type      Type

	topic  *Topic
	newest atomic.Uint64
}

// Topic returns the name of the link's topic.
func (l *Link) Topic() string { return l.topic.Name }

// Message is a serialized message. Its data is valid only during the call that it is passed to.
type Message struct {
	Link    *Link
	Data    []byte
	Arrival time.Time
}

type subscription struct {
	Topic
	sources map[string]*source // by the publisher's URI
	updated bool
}

type source struct {
	leave     context.CancelFunc
	connected atomic.Bool
}

// Subscribe starts to queue a topic's messages for Receive.
func (n *Node) Subscribe(topic Topic) error {
	s := &subscription{Topic: topic, sources: map[string]*source{}}
	if err := claim(n, n.subscriptions, topic.Name, s); err != nil {
		return err
	}
	uris, err := n.master.api(n.ctx).RegisterSubscriber(topic.Name, topic.registeredType(), n.uri)
	if err != nil {
		return fmt.Errorf("subscribing to %s: %w", topic.Name, err)
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if !s.updated { // an update that overtook the reply is newer
		n.follow(s, uris)
	}
	return nil
}

// Ready delivers a token when Receive may have something to do.
func (n *Node) Ready() <-chan struct{} { return n.inbox.ready }

// Receive passes the waiting messages to handle, in order of arrival over all topics,
// and returns how many were dropped since the last call because the caller fell behind.
func (n *Node) Receive(handle func(Message)) (dropped int) {
	n.received, dropped = n.inbox.take(n.received)
	rest := n.received.frames
	for _, e := range n.received.entries {
		if n.ctx.Err() != nil {
			break
		}
		if e.serial < e.link.newest.Load() && !e.link.topic.Irreplaceable && time.Since(e.arrival) > staleAfter {
			dropped++
		} else {
			handle(Message{Link: e.link, Data: rest[lengthSize:e.size], Arrival: e.arrival})
		}
		rest = rest[e.size:]
	}
	return dropped
}

// follow connects to exactly these publishers. The caller holds the mutex.
func (n *Node) follow(s *subscription, uris []string) {
	if n.ctx.Err() != nil {
		return
	}
	s.updated = true
	maps.DeleteFunc(s.sources, func(uri string, from *source) bool {
		gone := !slices.Contains(uris, uri)
		if gone {
			time.AfterFunc(lingering, from.leave)
		}
		return gone
	})
	for _, uri := range uris {
		if s.sources[uri] == nil && uri != n.uri { // our own transforms are not news to us
			ctx, leave := context.WithCancel(n.ctx)
			from := &source{leave: leave}
			s.sources[uri] = from
			n.workers.Go(func() { n.keepListening(ctx, &s.Topic, uri, from) })
		}
	}
}

// keepListening reconnects for as long as the master lists the publisher.
func (n *Node) keepListening(ctx context.Context, topic *Topic, uri string, from *source) {
	const patience = 2 * time.Second // a publisher that is merely exiting is off the list by then
	warned := false
	for retry := 100 * time.Millisecond; ; retry = min(2*retry, maxRetry) {
		err := n.listen(ctx, topic, uri, from)
		if from.connected.Swap(false) && !errors.Is(err, errTooLarge) {
			retry = 100 * time.Millisecond
		}
		if ctx.Err() == nil && !warned && (retry > patience || errors.Is(err, errTooLarge)) {
			n.warn(fmt.Sprintf("cannot read %s from the publisher at %s: %v", topic.Name, uri, err))
			warned = true
		}
		if !sleep(ctx, retry) {
			return
		}
	}
}

func (n *Node) listen(ctx context.Context, topic *Topic, uri string, from *source) error {
	w, err := n.dial(ctx, topic.Name, uri)
	if err != nil {
		return err
	}
	defer w.close()
	err = w.writeHeader(&prototcp.HeaderSubscriber{Callerid: n.master.caller, Topic: topic.Name, Type: "*", Md5sum: "*", TcpNodelay: 1})
	if err != nil {
		return err
	}
	header, err := w.readHeader()
	if err != nil {
		return err
	}
	if refusal, refused := header["error"]; refused {
		return errors.New(refusal)
	}
	link := &Link{Publisher: header["callerid"], Type: Type{header["type"], header["md5sum"], header["message_definition"]}, topic: topic}
	from.connected.Store(true)
	for {
		frame, err := w.readFrame(MaxMessageBytes)
		if err != nil {
			return err
		}
		n.inbox.push(frame[lengthSize:], entry{link: link, serial: link.newest.Add(1), arrival: time.Now()})
	}
}

func (n *Node) dial(ctx context.Context, topic, uri string) (*wire, error) {
	peer, err := url.Parse(uri)
	if err != nil {
		return nil, err
	}
	offer, err := apislave.NewClient(peer.Host, n.master.caller, httpClient(ctx)).RequestTopic(topic, [][]any{{tcpros}})
	if err != nil {
		return nil, err
	}
	if len(offer) != 3 || offer[0] != tcpros {
		return nil, fmt.Errorf("it offers %v, not TCPROS", offer)
	}
	dialer := net.Dialer{Timeout: callTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(fmt.Sprint(offer[1]), fmt.Sprint(offer[2])))
	if err != nil {
		return nil, err
	}
	return newWire(ctx, conn.(*net.TCPConn)), nil
}
