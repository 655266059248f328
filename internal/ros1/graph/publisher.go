package graph

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/bluenviron/goroslib/v2/pkg/protocommon"
	"github.com/bluenviron/goroslib/v2/pkg/prototcp"
)

// Publisher sends messages on one topic.
type Publisher struct {
	topic   string
	kind    Type
	latched bool

	mutex    sync.Mutex
	last     []byte // the last frame
	outboxes []*outbox
}

// Advertise offers a topic. A latched topic gives each new subscriber the last message.
func (n *Node) Advertise(topic string, kind Type, latched bool) (*Publisher, error) {
	p := &Publisher{topic: topic, kind: kind, latched: latched}
	if err := claim(n, n.publishers, topic, p); err != nil {
		return nil, err
	}
	if _, err := n.master.api(n.ctx).RegisterPublisher(topic, kind.Name, n.uri); err != nil {
		return nil, fmt.Errorf("advertising %s: %w", topic, err)
	}
	return p, nil
}

// Latched reports whether a new subscriber gets the last message.
func (p *Publisher) Latched() bool { return p.latched }

// Subscribers counts the connected subscribers.
func (p *Publisher) Subscribers() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return len(p.outboxes)
}

// Publish sends a serialized message to every subscriber. It does not keep the bytes.
func (p *Publisher) Publish(message []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.last = appendFrame(p.last[:0], message)
	for _, o := range p.outboxes {
		o.send(p.last)
	}
}

func (p *Publisher) attach(o *outbox) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.outboxes = append(p.outboxes, o)
	if p.latched && p.last != nil {
		o.send(p.last)
	}
}

func (p *Publisher) detach(o *outbox) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.outboxes = slices.DeleteFunc(p.outboxes, func(other *outbox) bool { return other == o })
}

// serveSubscriber feeds one subscriber until it leaves. An error is a refusal.
func (n *Node) serveSubscriber(w *wire, p *Publisher, request protocommon.HeaderRaw) error {
	if err := p.kind.check(p.topic, request["md5sum"]); err != nil {
		return err
	}
	// Attached before the reply, so that a subscriber that has its header misses nothing.
	o := newOutbox(request["callerid"], w.conn)
	p.attach(o)
	defer p.detach(o)
	reply := prototcp.HeaderPublisher{
		Topic: p.topic, Type: p.kind.Name, Md5sum: p.kind.MD5, Callerid: n.master.caller, MessageDefinition: p.kind.Definition,
	}
	if p.latched {
		reply.Latching = 1
	}
	gone := make(chan struct{})
	n.workers.Go(func() { _, _ = io.Copy(io.Discard, w.reader); close(gone) })
	for connected := w.writeHeader(&reply) == nil; connected && o.flush() == nil; {
		select {
		case <-gone:
			connected = false
		case <-o.backlog.ready:
		}
	}
	return nil
}
