package adapter

import (
	"errors"
	"fmt"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Emit receives a reading, which is valid only during the call.
type Emit = func(stamp localization.Time, reading localization.Reading)

// converter makes readings from the variables that it has tied to a message.
type converter interface {
	bind(b *msgs.Binder)
	convert(emit Emit) error
}

// Adapter reads the messages of one sensor.
type Adapter struct {
	config    Config
	env       *Environment
	say       func(string)
	said      map[string]bool // by format
	plan      *msgs.Plan
	converter converter
	header    msgs.Header // of the last message
	mounts    mounts
	seen      Seen
}

// New returns the adapter for a sensor whose messages have type t. It tells say, once each, what a user should know.
func New(kind Kind, config Config, t *msgs.Type, env *Environment, say func(string)) (*Adapter, error) {
	if err := config.Validate(kind); err != nil {
		return nil, err
	}
	if !Fits(kind, config, t.Name) {
		return nil, misfit(kind, config, t)
	}
	a := &Adapter{config: config, env: env, say: say, said: map[string]bool{}, mounts: newMounts(config.Mount)}
	a.converter = kind.spec().converter(a, t.Name)
	var err error
	if a.plan, err = msgs.Compile(t, a.converter.bind); err != nil {
		return nil, err
	}
	return a, nil
}

// Read gives emit each reading of a message: one, or none or several for a landmark sensor. Its error is a Refusal.
func (a *Adapter) Read(data []byte, emit Emit) error {
	switch err := a.plan.Read(data); {
	case err == nil:
		a.mounts.wasLate = false
		err = a.converter.convert(emit)
		a.mounts.hurried = a.mounts.hurried && a.mounts.wasLate
		return err
	case errors.Is(err, msgs.ErrTooLarge):
		return ErrTooLarge
	default:
		return ErrMalformed
	}
}

// Stamp returns the stamp of the last message, also if it gave no reading. It is zero if the message has none.
func (a *Adapter) Stamp() localization.Time { return localization.Time(a.header.Stamp) }

// Frame returns the frame whose place was last sought: after ErrNoMount, the one that is awaited.
func (a *Adapter) Frame() string { return a.mounts.sought }

// Mount returns baseFromSensor as it was last found, and whether it was only assumed.
func (a *Adapter) Mount() (baseFromSensor tf.Transform, assumed bool) {
	return a.mounts.last.Transform, a.mounts.last.origin == byAssumption
}

// AssumeOnBase ends the wait for a mount: where TF has none, the sensor is taken to be on the base, until TF has one.
// The next Read does not return ErrNoMount.
func (a *Adapter) AssumeOnBase() { a.mounts.impatient, a.mounts.hurried = true, true }

// frameOr returns the sensor's frame, given the one that its message names.
func (a *Adapter) frameOr(stated string) string {
	if a.config.Frame != "" {
		stated = a.config.Frame
	}
	return tf.Name(stated)
}

// once reports whether a notice is still to be given. Asking first keeps its arguments from being built for each message.
func (a *Adapter) once(notice string) bool {
	if a.say == nil || a.said[notice] {
		return false
	}
	a.said[notice] = true
	return true
}

func (a *Adapter) sayf(format string, args ...any) { a.say(fmt.Sprintf(format, args...)) }
