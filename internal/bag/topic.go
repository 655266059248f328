package bag

import (
	"fmt"
	"regexp"

	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Topic is the messages of one name, type and encoding, over all files and publishers.
type Topic struct {
	Name       string
	Type       string // as recorded: "nav_msgs/msg/Odometry", or in ROS 1 "nav_msgs/Odometry"
	Encoding   string // "cdr", "ros1", or whatever else an MCAP file holds
	Definition string // the type's text with its dependencies; empty where the bag has none
	Latched    bool   // a publisher was transient local, or latching
	Count      int64
	Index      int // place in Reader.Topics
}

// Message is one recorded message.
type Message struct {
	Topic *Topic
	Time  localization.Time // when it was recorded, not its stamp
	Data  []byte
}

const (
	encodingCDR  = "cdr"
	encodingROS1 = "ros1"
)

// WireEncoding returns how the topic's messages are serialized, or an error if not as ROS does it.
func (t *Topic) WireEncoding() (msgs.Encoding, error) {
	switch t.Encoding {
	case encodingCDR:
		return msgs.CDR, nil
	case encodingROS1:
		return msgs.ROS1, nil
	}
	return 0, fmt.Errorf("the messages on %s are encoded as %q; only ROS 2 (cdr) and ROS 1 (ros1) messages can be read", t.Name, t.Encoding)
}

// Resolve returns the topic's type, from its recorded definition if it has one.
func (t *Topic) Resolve() (*msgs.Type, error) {
	encoding, err := t.WireEncoding()
	if err != nil {
		return nil, err
	}
	return msgs.Resolve(t.Type, t.Definition, encoding)
}

// transientLocal matches rosbag2's offered_qos_profiles, which hold numbers up to Iron and words from Jazzy.
var transientLocal = regexp.MustCompile(`durability: *(1|transient_local)\b`)
