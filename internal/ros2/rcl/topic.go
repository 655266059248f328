package rcl

import "fmt"

var (
	publisherInit    = require("rcl_publisher_init")
	publisherFini    = require("rcl_publisher_fini")
	publish          = require("rcl_publish_serialized_message")
	countSubscribers = require("rcl_publisher_get_subscription_count")
	subscriptionInit = require("rcl_subscription_init")
	subscriptionFini = require("rcl_subscription_fini")
	take             = require("rcl_take_serialized_message")
	countPublishers  = require("rcl_subscription_get_publisher_count")
	publishersInfo   = require("rcl_get_publishers_info_by_topic")
	endpointsFini    = require("rmw_topic_endpoint_info_array_fini")
)

// QoS keeps the last Depth messages. It is reliable and volatile unless it says otherwise.
type QoS struct {
	Depth      int
	BestEffort bool
	Latched    bool // transient local
}

// qosProfile is the start of rmw_qos_profile_t, with which the options of publishers, subscriptions and services start.
type qosProfile struct {
	history                 int32
	depth                   int
	reliability, durability int32
}

func (q QoS) profile() qosProfile {
	const keepLast, reliable, bestEffort, transientLocal, volatile = 1, 1, 2, 1, 2
	profile := qosProfile{keepLast, q.Depth, reliable, volatile}
	if q.BestEffort {
		profile.reliability = bestEffort
	}
	if q.Latched {
		profile.durability = transientLocal
	}
	return profile
}

// An endpoint is what publishers, subscriptions and services have in common.
type endpoint struct {
	arena
	self  address
	count address // size_t, for results
}

// An endpointKind holds the functions that make and end one kind of endpoint.
type endpointKind struct {
	typeKind   string
	defaults   func() options
	init, fini function
}

// start makes the endpoint, which ends with the node at the latest.
func (e *endpoint) start(n *Node, kind endpointKind, name, typeName string, qos QoS) error {
	support, err := n.typeSupport(kind.typeKind, typeName)
	if err != nil {
		return err
	}
	e.reserve(n)
	options := e.options(kind.defaults)
	*at[qosProfile](options, 0) = qos.profile()
	if err := e.c.check(kind.init, e.self, n.node, support, e.text(name), options); err != nil {
		e.release()
		return fmt.Errorf("%s: %w", name, err)
	}
	e.finalize(kind.fini, e.self, n.node)
	return nil
}

func (e *endpoint) reserve(n *Node) {
	e.c = n.c
	n.onRelease(e.release)
	e.self, e.count = e.handle(), e.pointers(0)
}

// matched reports whether a counting function finds anyone at the other end.
func (e *endpoint) matched(count function) bool {
	return e.c.check(count, e.self, e.count) == nil && *at[int](e.count, 0) > 0
}

// A Publisher sends serialized messages on a topic.
type Publisher struct {
	endpoint
	outgoing buffer
}

// Advertise starts publishing a type such as nav_msgs/msg/Odometry.
func (n *Node) Advertise(topic, typeName string, qos QoS) (*Publisher, error) {
	p := &Publisher{outgoing: n.outgoing}
	return p, p.start(n, endpointKind{"message", publisherDefaults, publisherInit, publisherFini}, topic, typeName, qos)
}

// Publish sends a copy of the message.
func (p *Publisher) Publish(message []byte) error {
	if err := p.outgoing.set(message); err != nil {
		return err
	}
	return p.c.check(publish, p.self, p.outgoing.array, 0)
}

// Heard reports whether anyone subscribes.
func (p *Publisher) Heard() bool { return p.matched(countSubscribers) }

// A Subscription queues the serialized messages of a topic.
type Subscription struct {
	endpoint
	incoming buffer
	info     address // rmw_message_info_t
}

// Subscribe starts listening to a type such as nav_msgs/msg/Odometry.
func (n *Node) Subscribe(topic, typeName string, qos QoS) (*Subscription, error) {
	s := new(Subscription)
	err := s.start(n, endpointKind{"message", subscriptionDefaults, subscriptionInit, subscriptionFini}, topic, typeName, qos)
	if err != nil {
		return nil, err
	}
	s.info = s.handle()
	s.incoming, err = s.buffer()
	return s, err
}

// A Message is valid until its subscription's next Take or Close.
type Message struct {
	Data []byte
	Sent int64 // ns, on the publisher's system clock
}

// Take returns the oldest queued message, if there is one.
func (s *Subscription) Take() (m Message, taken bool, err error) {
	code := s.c.code(take, s.self, s.incoming.array, s.info, 0)
	if code == codeNoMessage {
		return m, false, nil
	}
	if err := s.c.failure(code); err != nil {
		return m, false, err
	}
	return Message{s.incoming.bytes(), *at[int64](s.info, 0)}, true, nil
}

// Connected reports whether any publisher fits the subscription.
func (s *Subscription) Connected() bool { return s.matched(countPublishers) }

// Close ends the subscription, which no WaitSet may hold any more.
func (s *Subscription) Close() { s.release() }

// PublishedType returns the type that a publisher sends on a resolved topic, or "" where there is no publisher.
// Subscribers don't count: they may be as wrong about the type as a first guess.
func (n *Node) PublishedType(topic string) (string, error) {
	// rmw_topic_endpoint_info_t differs in size between distributions, so only the first of the array is read.
	type endpoints struct {
		size  int
		first address
	}
	const topicType = 16 // offset in rmw_topic_endpoint_info_t
	scratch := arena{c: n.c}
	defer scratch.release()
	array := scratch.handle()
	if err := n.c.check(publishersInfo, n.node, defaultAllocator, scratch.text(topic), 0, array); err != nil {
		return "", err
	}
	scratch.finalize(endpointsFini, array, defaultAllocator)
	found := at[endpoints](array, 0)
	if found.size == 0 {
		return "", nil
	}
	return goString(*at[address](found.first, topicType)), nil
}
