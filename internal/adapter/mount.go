package adapter

import (
	"cmp"
	"math"
	"path"
	"time"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// origin says where a mount came from.
type origin uint8

const (
	byTF origin = iota
	byParameter
	byMessage
	byAssumption
	inWorld // the frame is fixed to the world, so the transform is no mount: it changes as the robot drives
)

// placed is baseFromSensor with its origin.
type placed struct {
	tf.Transform
	origin origin
}

// isGuess reports whether nothing gave the mount of a frame. A reading that names no part of the robot, by the usual
// names of REP 105, is of the base.
func (p *placed) isGuess(frame string) bool {
	switch path.Base(frame) {
	case "base_link", "base_footprint", "odom", "map", "world":
		return false
	}
	return p.origin == byAssumption
}

// mounts is what an adapter remembers of where its sensor sits.
type mounts struct {
	given         *placed
	impatient     bool // the wait for a frame to appear in TF is over
	hurried       bool // so is the wait for a transform of the very instant, until one is on time again
	wasLate       bool // the message in hand had no such transform
	sought        string
	last          *placed
	found, stated placed           // what last may point to
	joints        map[string]joint // by frame, for those that TF gives with stamps
}

// joint tells a mount that moves, for which the transform of the very instant is worth waiting for,
// from a fixed one that is merely published again and again.
type joint struct {
	first tf.Transform
	moves bool
}

const (
	maxJoints  = 64
	staleAfter = time.Second // beyond this, an old place of a moving mount says nothing
)

func newMounts(parameter []float64) mounts {
	m := mounts{last: &onBase, joints: map[string]joint{}}
	if len(parameter) > 0 {
		var v [6]float64
		copy(v[:], parameter)
		m.given = &placed{tf.Transform{Translation: tf.Vector{X: v[0], Y: v[1], Z: v[2]}, Rotation: tf.FromRPY(v[3], v[4], v[5])}, byParameter}
	}
	return m
}

// The places that need no memory of their own. A place is passed by address, since copying it cost a third of a message.
var (
	onBase        = placed{tf.Identity, byTF}
	assumedOnBase = placed{tf.Identity, byAssumption}
)

// mount places a frame on the base: by the parameter, else TF at the stamp, else the message's own word, which may be nil.
// The result is valid until the next call.
func (a *Adapter) mount(frame string, stamp localization.Time, stated *msgs.Pose) (place *placed, err error) {
	m := &a.mounts
	m.sought = frame
	switch {
	case m.given != nil:
		place = m.given
	case frame == "" || frame == a.env.Base:
		place = cmp.Or(m.read(stated), &onBase)
	default:
		if place, err = a.lookUp(frame, stamp, stated); err != nil {
			return nil, err
		}
	}
	m.last = place
	return place, nil
}

func (a *Adapter) lookUp(frame string, stamp localization.Time, pose *msgs.Pose) (*placed, error) {
	m := &a.mounts
	found, ok := a.env.Tree.Lookup(a.env.Base, frame, stamp)
	m.found.Transform, m.found.origin = found.Transform, byTF
	switch {
	case ok && found.Static:
		// A frame over the base may be another name for the robot's body, as base_link is beside base_footprint.
		if pose != nil && isCentred(&m.found.Transform) && m.read(pose) != nil && !isCentred(&m.stated.Transform) {
			m.found = placed{found.Compose(m.stated.Transform), byMessage}
		}
		return &m.found, nil
	case frame == a.env.Map || a.env.isOdomFrame(frame) || ok && a.env.isAboveBase(frame):
		m.found.origin = inWorld
		return cmp.Or(m.read(pose), &m.found), nil
	case ok:
		return &m.found, m.awaitJoint(frame, found)
	case m.read(pose) != nil:
		return &m.stated, nil
	case !m.impatient:
		return nil, ErrNoMount
	}
	if a.env.Base != "" && a.once("assumed") {
		outcome := "the sensor is taken to be on the base"
		if assumedOnBase.isGuess(frame) {
			outcome = "the sensor's mount is unknown"
		}
		a.sayf("TF does not join %q to %q, so %s: publish that transform, or set the sensor's mount", frame, a.env.Base, outcome)
	}
	return &assumedOnBase, nil
}

// bodyMount is mount for a sensor whose readings can only be in its own axes, so that a frame fixed to the world is a wrong label.
func (a *Adapter) bodyMount(frame string, stamp localization.Time, stated *msgs.Pose) (*placed, error) {
	place, err := a.mount(frame, stamp, stated)
	if err == nil && place.origin == inWorld {
		if a.once("mislabelled") {
			a.sayf("its messages are labelled %q, which is not on the robot, so the sensor is taken to be on the base: set its frame or its mount", frame)
		}
		place, a.mounts.last = &assumedOnBase, &assumedOnBase
	}
	return place, err
}

// read returns a message's own mount, or nil. An identity states nothing, since that is what an unfilled pose holds.
func (m *mounts) read(pose *msgs.Pose) *placed {
	if pose == nil {
		return nil
	}
	stated := transformOf(pose)
	if stated.Rotation == (tf.Rotation{}) {
		stated.Rotation = tf.NoRotation
	}
	stated, ok := stated.Normalized()
	if !ok || stated == tf.Identity {
		return nil
	}
	m.stated = placed{stated, byMessage}
	return &m.stated
}

// isCentred reports whether a transform at most changes the height.
func isCentred(t *tf.Transform) bool {
	const tolerance = 1e-6
	return math.Abs(t.Translation.X)+math.Abs(t.Translation.Y) < tolerance && math.Abs(t.Rotation.W) > 1-tolerance*tolerance
}

// awaitJoint judges a transform that is not static.
func (m *mounts) awaitJoint(frame string, found tf.Found) error {
	j, known := m.joints[frame]
	if !known {
		if len(m.joints) >= maxJoints {
			clear(m.joints)
		}
		m.joints[frame] = joint{first: found.Transform}
	} else if !j.moves && !alike(j.first, found.Transform) {
		j.moves = true
		m.joints[frame] = j
	}
	switch {
	case !j.moves || found.Gap == 0:
	case found.Gap > 0 && m.mayWait():
		return ErrNoMount
	case found.Gap.Abs() > staleAfter:
		return ErrStaleMount
	}
	return nil
}

// mayWait notes that TF has not reached a message's stamp, and reports whether to wait for it.
func (m *mounts) mayWait() bool {
	m.wasLate = true
	return !m.hurried
}

// alike reports whether two transforms differ by no more than rounding does.
func alike(a, b tf.Transform) bool {
	between := a.Inverse().Compose(b)
	return isCentred(&between) && math.Abs(between.Translation.Z) < 1e-6
}

func transformOf(pose *msgs.Pose) tf.Transform {
	return tf.Transform{Translation: tf.Vector(pose.Position), Rotation: tf.Rotation(pose.Orientation)}
}
