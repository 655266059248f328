package output

import (
	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/msgs"
)

// Bags records the node's topics in any number of bags. It is a node.Publisher.
type Bags struct {
	Resolve func(topic string) string // gives a published topic its full name
	Now     func() node.Time          // the time to record a message at

	writers []*bag.Writer
	ids     [node.OutputCount][]int // by writer; a topic is added with its first message
	err     error
}

// Create starts one more bag: a bare file for a name that ends in .mcap, else a rosbag2 folder.
// The caller commits or discards it.
func (b *Bags) Create(path string) (*bag.Writer, error) {
	writer, err := bag.Create(path)
	if err == nil {
		b.writers = append(b.writers, writer)
	}
	return writer, err
}

// Wants implements node.Publisher. The other outputs only repeat these, and would be most of the bag.
func (b *Bags) Wants(output node.Output) bool {
	switch output {
	case node.OutputPose, node.OutputOdometry, node.OutputTF, node.OutputDiagnostics, node.OutputMarkers:
		return len(b.writers) > 0 && b.err == nil
	}
	return false
}

// Publish implements node.Publisher.
func (b *Bags) Publish(output node.Output, data []byte) {
	if b.ids[output] == nil {
		publication := node.Publications()[output]
		messageType := msgs.MustBuiltin(publication.Type, msgs.CDR)
		for _, writer := range b.writers {
			b.ids[output] = append(b.ids[output], writer.AddTopic(bag.Topic{
				Name: b.Resolve(publication.Topic), Type: messageType.WireName(),
				Definition: messageType.Definition(), Latched: publication.QoS.Latched,
			}))
		}
	}
	for i, writer := range b.writers {
		if b.err == nil {
			b.err = writer.Write(b.ids[output][i], b.Now(), data)
		}
	}
}

// Err returns the first failure to write.
func (b *Bags) Err() error { return b.err }
