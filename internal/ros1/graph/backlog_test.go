package graph

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func numbered(number, size int) []byte {
	return append(binary.LittleEndian.AppendUint32(nil, uint32(number)), make([]byte, size)...)
}

func receiver(limit int) *Node { return &Node{ctx: context.Background(), inbox: newBacklog(limit)} }

func (n *Node) arrive(link *Link, message []byte, age time.Duration) {
	n.inbox.push(message, entry{link: link, serial: link.newest.Add(1), arrival: time.Now().Add(-age)})
}

func (n *Node) receiveNumbers() (numbers []int, dropped int) {
	dropped = n.Receive(func(m Message) { numbers = append(numbers, int(binary.LittleEndian.Uint32(m.Data))) })
	return numbers, dropped
}

func TestAFloodDropsOnlyTheOldestReplaceableMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const limit = 1000
		n := receiver(limit)
		n.arrive(&Link{topic: &Topic{Irreplaceable: true}}, numbered(0, 100), -time.Hour)
		sensor := &Link{topic: &Topic{}}
		sizes := rapid.SliceOfN(rapid.IntRange(0, 240), 1, 200).Draw(t, "sizes")
		for i, size := range sizes {
			n.arrive(sensor, numbered(i+1, size), -time.Hour)
			if held := len(n.inbox.waiting.frames); held > limit {
				t.Fatalf("%d bytes wait", held)
			}
		}
		got, dropped := n.receiveNumbers()
		want := []int{0}
		for number := dropped + 1; number <= len(sizes); number++ {
			want = append(want, number)
		}
		if !slices.Equal(got, want) || len(got) < 2 {
			t.Fatalf("received %v with %d dropped, want %v", got, dropped, want)
		}
	})
}

func TestAStaleMessageGivesWayToANewerOneFromItsPublisher(t *testing.T) {
	n := receiver(inboxBytes)
	fast, slow, static := &Link{topic: &Topic{}}, &Link{topic: &Topic{}}, &Link{topic: &Topic{Irreplaceable: true}}
	for number, link := range []*Link{fast, static, slow, fast, static} {
		n.arrive(link, numbered(number, 0), 2*staleAfter)
	}
	n.arrive(fast, numbered(5, 0), -time.Hour)
	n.arrive(fast, numbered(6, 0), -time.Hour)
	if got, dropped := n.receiveNumbers(); !slices.Equal(got, []int{1, 2, 4, 5, 6}) || dropped != 2 {
		t.Errorf("received %v with %d dropped", got, dropped)
	}
}

func TestAStalledSubscriberMissesOldMessagesAndGetsWholeNewOnes(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	near, errNear := net.Dial("tcp", listener.Addr().String())
	far, errFar := listener.Accept()
	if err := errors.Join(errNear, errFar); err != nil {
		t.Fatal(err)
	}
	defer near.Close()
	p, o := new(Publisher), newOutbox("/stalled", near.(*net.TCPConn))
	p.attach(o)
	if err := o.flush(); err != nil {
		t.Fatal(err)
	}
	const count, size = 5000, 9973
	for number := range count {
		p.Publish(numbered(number, size))
	}
	if held := len(o.backlog.waiting.frames); held > outboxBytes {
		t.Errorf("%d bytes wait", held)
	}

	go func() { _ = o.flush() }() // a failure shows as a short read
	subscriber := newWire(t.Context(), far.(*net.TCPConn))
	_ = far.SetReadDeadline(time.Now().Add(time.Minute))
	heard := 0
	for last := -1; last < count-1; heard++ {
		frame, err := subscriber.readFrame(MaxMessageBytes)
		if err != nil {
			t.Fatalf("after message %d: %v", last, err)
		}
		number := int(binary.LittleEndian.Uint32(frame[lengthSize:]))
		if number <= last || !bytes.Equal(frame[lengthSize:], numbered(number, size)) {
			t.Fatalf("message %d is followed by %d, of %d bytes", last, number, len(frame))
		}
		last = number
	}
	if heard == count {
		t.Error("the subscriber never fell behind")
	}
}

func TestSteadyTrafficAllocatesNothing(t *testing.T) {
	n, link, message := receiver(inboxBytes), &Link{topic: &Topic{}}, numbered(1, 700)
	step := func() {
		n.arrive(link, message, 0)
		n.Receive(func(Message) {})
	}
	step()
	if allocations := testing.AllocsPerRun(100, step); allocations != 0 {
		t.Errorf("%v allocations for each message", allocations)
	}
}
