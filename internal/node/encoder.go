package node

import (
	"fmt"

	"landmark_ekf/msgs"
)

// encoder serializes the messages that the node's parts fill in, and hands them to the driver.
type encoder struct {
	publisher Publisher // nil: nothing is wanted
	active    bool
	plans     [OutputCount]*msgs.Plan
	buffer    []byte
}

// compile ties each output's plan to its message.
func (e *encoder) compile(options *Options, binders [OutputCount]func(*msgs.Binder)) error {
	if e.publisher == nil {
		return nil
	}
	types := options.Types
	if types == nil {
		types = msgs.Builtin
	}
	for output, publication := range Publications() {
		t, err := types(publication.Type, options.Encoding)
		if err == nil {
			e.plans[output], err = msgs.Compile(t, binders[output])
		}
		if err != nil {
			return fmt.Errorf("cannot publish %s: %w", publication.Topic, err)
		}
	}
	return nil
}

// topic is one output, as the part that fills in its message sees it.
type topic struct {
	encoder *encoder
	output  Output
}

func (e *encoder) topic(output Output) *topic { return &topic{e, output} }

// Wanted reports whether to compute the message now.
func (t *topic) Wanted() bool {
	e := t.encoder
	return e.publisher != nil && (e.active || !t.output.isPose()) && e.publisher.Wants(t.output)
}

// Send publishes the message as it stands.
func (t *topic) Send() {
	e := t.encoder
	e.buffer = e.plans[t.output].Append(e.buffer[:0])
	e.publisher.Publish(t.output, e.buffer)
}
