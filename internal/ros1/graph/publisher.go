package graph

import (
	"fmt"
	"io"
	"sync"

	"github.com/bluenviron/goroslib/v2/pkg/protocommon"
	"github.com/bluenviron/goroslib/v2/pkg/prototcp"
)

// outboxBytes is how far one subscriber may fall behind before it misses the oldest messages.
const outboxBytes = 1 << 20

// Publisher sends messages on one topic.
type Publisher struct {
	topic   string
	kind    Type
	latched bool

	mutex    sync.Mutex
	last     []byte              // nil until something is latched
	outboxes map[*backlog]string // to the subscriber's name
}

// Advertise offers a topic. A latched topic gives each new subscriber the last message.
func (n *Node) Advertise(topic string, kind Type, latched bool) (*Publisher, error) {
	p := &Publisher{topic: topic, kind: kind, latched: latched, outboxes: map[*backlog]string{}}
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

// Publish copies a serialized message to every subscriber's outbox.
func (p *Publisher) Publish(message []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.latched {
		p.last = append(p.last[:0], message...)
	}
	for outbox := range p.outboxes {
		outbox.push(message, entry{})
	}
}

func (p *Publisher) attach(subscriber string) *backlog {
	outbox := newBacklog(outboxBytes)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.outboxes[outbox] = subscriber
	if p.last != nil {
		outbox.push(p.last, entry{})
	}
	return outbox
}

func (p *Publisher) detach(outbox *backlog) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.outboxes, outbox)
}

// serveSubscriber feeds one subscriber until it leaves. An error is a refusal.
func (n *Node) serveSubscriber(w *wire, p *Publisher, request protocommon.HeaderRaw) error {
	if err := p.kind.check(p.topic, request["md5sum"]); err != nil {
		return err
	}
	// Attached before the reply, so that a subscriber that has its header misses nothing.
	outbox := p.attach(request["callerid"])
	defer p.detach(outbox)
	reply := prototcp.HeaderPublisher{
		Topic: p.topic, Type: p.kind.Name, Md5sum: p.kind.MD5, Callerid: n.master.caller, MessageDefinition: p.kind.Definition,
	}
	if p.latched {
		reply.Latching = 1
	}
	gone := make(chan struct{})
	n.workers.Go(func() { _, _ = io.Copy(io.Discard, w.reader); close(gone) })
	var sending batch
	for connected := w.writeHeader(&reply) == nil; connected; {
		select {
		case <-gone:
			connected = false
		case <-outbox.ready:
			sending, _ = outbox.take(sending)
			_, err := w.conn.Write(sending.frames)
			connected = err == nil
		}
	}
	return nil
}
