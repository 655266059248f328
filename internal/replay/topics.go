package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/msgs"
)

// ErrNothingToFuse says that no sensor has a topic in the bag.
var ErrNothingToFuse = errors.New("nothing to fuse")

// The subjects of a replay's own notices.
const (
	CodeTopicTaken   node.Code = "topic taken"   // a default sensor took the only topic that fits
	CodeTopicMissing node.Code = "topic missing" // a sensor's topic is absent, or several could be it
	CodeTopicType    node.Code = "topic type"    // a topic's type does not fit
	CodeDamage       node.Code = "damage"        // part of the bag could not be read
)

const maxListed = 12 // topics in a message

func (p *Playback) connect() error {
	if err := p.chooseSources(); err != nil {
		return err
	}
	for _, subscription := range p.Node.Subscriptions() {
		if err := p.subscribe(subscription); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(p.Sources, func(topic *bag.Topic) bool { return topic != nil }) {
		return p.nothingToFuse()
	}
	return nil
}

// chooseSources gives each sensor the topic that it names, and then a default sensor the only free one that fits.
func (p *Playback) chooseSources() error {
	p.Sources = make([]*bag.Topic, len(p.Setup.Sensors))
	for i, sensor := range p.Setup.Sensors {
		p.Sources[i] = p.find(sensor.Topic)
	}
	for i, sensor := range p.Setup.Sensors {
		if p.Sources[i] != nil {
			continue
		}
		fitting, name, free := p.fitting(sensor, adapter.Guessable), p.options.Resolve(sensor.Topic), p.onDefaultTopic(sensor)
		if free && len(fitting) == 1 {
			p.Sources[i] = fitting[0]
			p.log(node.Notice{Level: node.Info, Code: CodeTopicTaken, Sensor: i, Text: fmt.Sprintf(
				"the bag has no %s, so sensor %s reads %s, its only topic of a fitting type", name, sensor.Name, fitting[0].Name)})
			continue
		}
		mapped := sensor.Kind.Role() == adapter.RoleSightings && p.Setup.Estimator.Map != nil && p.countRole(sensor.Kind.Role()) == 1
		if free && sensor.Default && len(fitting) == 0 && !mapped {
			continue
		}
		text := fmt.Sprintf("sensor %s reads %s, but the bag has no messages there%s", sensor.Name, name, p.alternatives(sensor))
		// To pick one would be a guess, and to go on with none would give a trajectory of no use.
		vital := free && len(fitting) > 1 && (mapped || sensor.Kind.Role() == adapter.RoleOdometry && p.countRole(sensor.Kind.Role()) == 1)
		if err := p.fault(i, CodeTopicMissing, text, vital); err != nil {
			return err
		}
	}
	return nil
}

func (p *Playback) subscribe(subscription node.Subscription) error {
	topic, config := p.find(subscription.Topic), adapter.DefaultConfig()
	if subscription.Sensor != node.NoSensor {
		topic, config = p.Sources[subscription.Sensor], p.Setup.Sensors[subscription.Sensor].Adapter
	}
	if topic == nil {
		return nil
	}
	input, err := p.open(subscription, topic, config)
	if err == nil {
		if p.inputs[topic.Index] == nil {
			p.topics = append(p.topics, topic)
		}
		p.inputs[topic.Index] = append(p.inputs[topic.Index], input)
		return nil
	}
	return p.unreadable(subscription.Sensor, topic, config, err)
}

// unreadable reports why a topic cannot be read. For a sensor that is fatal.
func (p *Playback) unreadable(index int, topic *bag.Topic, config adapter.Config, reason error) error {
	text, fatal, fits := fmt.Sprintf("topic %s is passed over: %v", topic.Name, reason), index != node.NoSensor, true
	if fatal {
		sensor := p.Setup.Sensors[index]
		text = fmt.Sprintf("sensor %s cannot read %s: %v", sensor.Name, topic.Name, reason)
		if fits = adapter.Fits(sensor.Kind, config, topic.Type); !fits {
			text += p.alternatives(sensor)
		}
		p.Sources[index] = nil
	}
	switch damage := strings.Join(p.Bag.Warnings(), "; "); {
	case damage == "":
	case fits && topic.Definition != "" && config.Fields == adapter.DefaultConfig().Fields:
		// Decompression spreads damage, so it can garble a definition. No parameter mends that.
		return p.fault(index, CodeDamage, fmt.Sprintf("the bag is damaged where it describes %s, so use another copy of it: %s", topic.Name, damage), fatal)
	default:
		text += ". Damage may be the cause: " + damage
	}
	return p.fault(index, CodeTopicType, text, fatal)
}

func (p *Playback) open(subscription node.Subscription, topic *bag.Topic, config adapter.Config) (*node.Input, error) {
	encoding, err := topic.WireEncoding()
	if err != nil {
		return nil, err
	}
	messageType, err := config.Resolve(topic.Type, topic.Definition, encoding)
	if err != nil {
		return nil, err
	}
	p.connecting = true
	defer func() { p.connecting = false }()
	return p.Node.Connect(subscription, messageType)
}

// fault returns a fatal fault as an error, unless the replay is lenient, and logs any other.
func (p *Playback) fault(sensor int, code node.Code, text string, fatal bool) error {
	if fatal && !p.options.Lenient {
		return errors.New(text)
	}
	level := node.Warning
	if fatal {
		level = node.Error
	}
	p.log(node.Notice{Level: level, Code: code, Sensor: sensor, Text: text})
	return nil
}

// find returns the recorded topic that a topic of the set-up stands for, if it has messages.
func (p *Playback) find(name string) *bag.Topic { return FindTopic(p.Bag, p.options.Resolve(name)) }

// recordedName returns the name in the bag of a topic of the set-up, for the node's notices.
func (p *Playback) recordedName(topic string) string {
	for i, source := range p.Sources {
		if source != nil && p.Setup.Sensors[i].Topic == topic {
			return source.Name
		}
	}
	return p.options.Resolve(topic)
}

// FindTopic returns the topic of this name, or nil if the bag has no messages on it.
// Of several types under one name, it takes the commonest.
func FindTopic(reader *bag.Reader, name string) (found *bag.Topic) {
	for _, topic := range reader.Topics() {
		if rooted(topic.Name) == rooted(name) && topic.Count > 0 && (found == nil || topic.Count > found.Count) {
			found = topic
		}
	}
	return found
}

// onDefaultTopic reports whether this is one of the default sensors, and the user has left its topic alone.
func (p *Playback) onDefaultTopic(sensor node.Sensor) bool {
	namespace := strings.TrimSuffix(p.options.Resolve("_"), "_")
	return p.options.Resolve(sensor.Topic) == namespace+sensor.Topic &&
		slices.ContainsFunc(node.DefaultSetup().Sensors, func(standard node.Sensor) bool {
			return standard.Name == sensor.Name && standard.Topic == sensor.Topic
		})
}

// fitting lists the topics that a sensor could read, less those that have another use.
func (p *Playback) fitting(sensor node.Sensor, fits func(adapter.Kind, adapter.Config, string) bool) (topics []*bag.Topic) {
	taken := slices.Clone(p.Sources)
	for _, name := range p.options.Reserved {
		taken = append(taken, FindTopic(p.Bag, name))
	}
	for _, publication := range node.Publications() {
		taken = append(taken, p.find(publication.Topic))
	}
	for _, subscription := range p.Node.Subscriptions() {
		taken = append(taken, p.find(subscription.Topic))
	}
	for _, topic := range p.Bag.Topics() {
		if topic.Count > 0 && !slices.Contains(taken, topic) && fits(sensor.Kind, sensor.Adapter, topic.Type) {
			topics = append(topics, topic)
		}
	}
	return topics
}

func (p *Playback) countRole(role adapter.Role) (count int) {
	for _, sensor := range p.Setup.Sensors {
		if sensor.Kind.Role() == role {
			count++
		}
	}
	return count
}

// alternatives ends a message about a sensor with what to type.
func (p *Playback) alternatives(sensor node.Sensor) string {
	fitting := p.fitting(sensor, adapter.Guessable)
	if len(fitting) == 0 {
		fitting = p.fitting(sensor, isKnownType)
	}
	switch {
	case len(fitting) > 0:
		return "; choose a topic that fits with " + list(fitting, " or ", func(topic *bag.Topic) string {
			return fmt.Sprintf("-r %s:=%s", sensor.Topic, rooted(topic.Name))
		})
	case sensor.Kind.Role() == adapter.RoleSightings && p.find("/tf") != nil:
		return fmt.Sprintf("; if tags are frames on /tf, add -p sensors.%s.topic:=/tf, and for a type of your own set its topic and fields", sensor.Name)
	}
	return fmt.Sprintf("; no other topic has a type that it knows: to do without it, add -p sensors.%s.enabled:=false", sensor.Name)
}

func isKnownType(kind adapter.Kind, config adapter.Config, typeName string) bool {
	return slices.Contains(adapter.Types(kind, config), msgs.Canonical(typeName))
}

func (p *Playback) nothingToFuse() error {
	var total int64
	for _, topic := range p.Bag.Topics() {
		total += topic.Count
	}
	if total == 0 {
		return fmt.Errorf("%w: the bag holds no messages", ErrNothingToFuse)
	}
	return fmt.Errorf("%w: none of the bag's %d messages is odometry, an IMU reading, a sighting or a fix that a sensor reads. It holds\n  %s",
		ErrNothingToFuse, total, strings.Join(append([]string{ListTopics(p.Bag)}, p.Bag.Warnings()...), "\n"))
}

// ListTopics describes a bag's topics for a message, one to an indented line.
func ListTopics(reader *bag.Reader) string {
	return list(reader.Topics(), "\n  ", func(topic *bag.Topic) string {
		return fmt.Sprintf("%s (%s, %d messages)", topic.Name, topic.Type, topic.Count)
	})
}

func list(topics []*bag.Topic, separator string, describe func(*bag.Topic) string) string {
	var parts []string
	for _, topic := range topics[:min(len(topics), maxListed)] {
		parts = append(parts, describe(topic))
	}
	if len(topics) > maxListed {
		parts = append(parts, fmt.Sprintf("%d more", len(topics)-maxListed))
	}
	return strings.Join(parts, separator)
}
