package truth

import (
	"fmt"
	"math"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// ReadTopic reads the truth from a topic of Odometry, PoseStamped, PoseWithCovarianceStamped or TransformStamped.
// A message that is unreadable, not finite or without a rotation is a gap. One without a stamp counts from when it was recorded.
func ReadTopic(reader *bag.Reader, topic *bag.Topic) (Track, error) {
	var message msgs.PoseStamped
	plan, err := compile(topic, &message)
	if err != nil {
		return nil, fmt.Errorf("the truth topic %s has the type %s, and needs a stamped pose such as nav_msgs/Odometry or geometry_msgs/PoseStamped: %w",
			topic.Name, topic.Type, err)
	}
	var track Track
	err = reader.Read([]*bag.Topic{topic}, func(recorded bag.Message) error {
		readable := plan.Read(recorded.Data) == nil
		rotation, valid := tf.Rotation(message.Pose.Orientation).Normalized()
		at, stamp := message.Pose.Position, localization.Time(message.Header.Stamp)
		if stamp == 0 {
			stamp = recorded.Time
		}
		if readable && valid && math.Hypot(at.X, at.Y) < math.MaxFloat64 {
			track = append(track, Sample{stamp, localization.Pose{X: at.X, Y: at.Y, Yaw: rotation.Yaw()}})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ordered(track, "the topic "+topic.Name)
}

func compile(topic *bag.Topic, message *msgs.PoseStamped) (*msgs.Plan, error) {
	messageType, err := topic.Resolve()
	if err != nil {
		return nil, err
	}
	return msgs.Compile(messageType, func(b *msgs.Binder) {
		message.Header.Bind(b.At("header"))
		switch {
		case b.Has("transform"):
			message.Pose.Position.Bind(b.At("transform.translation"))
			message.Pose.Orientation.Bind(b.At("transform.rotation"))
		case b.Has("pose.pose"):
			message.Pose.Bind(b.At("pose.pose"))
		default:
			message.Pose.Bind(b.At("pose"))
		}
	})
}
