package adapter

import (
	"math"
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

// mounts is what an adapter remembers of where its sensor sits.
type mounts struct {
	given     *tf.Transform
	impatient bool // the wait for a frame to appear in TF is over
	hurried   bool // so is the wait for a transform of the very instant, until one is on time again
	wasLate   bool // the message in hand had no such transform
	sought    string
	last      placed
	joints    map[string]joint // by frame, for those that TF gives with stamps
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
	m := mounts{last: placed{Transform: tf.Identity}, joints: map[string]joint{}}
	if len(parameter) > 0 {
		var v [6]float64
		copy(v[:], parameter)
		m.given = &tf.Transform{Translation: tf.Vector{X: v[0], Y: v[1], Z: v[2]}, Rotation: tf.FromRPY(v[3], v[4], v[5])}
	}
	return m
}

// mount places a frame on the base: by the parameter, else TF at the stamp, else the message's own word, which may be nil.
func (a *Adapter) mount(frame string, stamp localization.Time, stated *msgs.Pose) (placed, error) {
	a.mounts.sought = frame
	place, err := a.findMount(frame, stamp, stated)
	if err == nil {
		a.mounts.last = place
	}
	return place, err
}

func (a *Adapter) findMount(frame string, stamp localization.Time, stated *msgs.Pose) (placed, error) {
	if a.mounts.given != nil {
		return placed{*a.mounts.given, byParameter}, nil
	}
	fallback, isStated := statedMount(stated)
	if frame == "" || frame == a.env.Base {
		return fallback, nil
	}
	found, ok := a.env.Tree.Lookup(a.env.Base, frame, stamp)
	switch {
	case ok && found.Static:
		if isStated && isCentred(found.Transform) && !isCentred(fallback.Transform) {
			// The frame is another name for the robot's body, as base_link is beside base_footprint.
			return placed{found.Compose(fallback.Transform), byMessage}, nil
		}
		return placed{found.Transform, byTF}, nil
	case frame == a.env.Map || a.env.isOdomFrame(frame) || ok && a.env.isAboveBase(frame):
		if isStated {
			return fallback, nil
		}
		return placed{found.Transform, inWorld}, nil
	case ok:
		return placed{found.Transform, byTF}, a.mounts.awaitJoint(frame, found)
	case isStated:
		return fallback, nil
	case !a.mounts.impatient:
		return fallback, ErrNoMount
	}
	if a.env.Base != "" && a.once("assumed") {
		a.sayf("TF does not join %q to %q, so the sensor is taken to be on the base: publish that transform, or set the sensor's mount", frame, a.env.Base)
	}
	return placed{tf.Identity, byAssumption}, nil
}

// bodyMount is mount for a sensor whose readings can only be in its own axes, so that a frame fixed to the world is a wrong label.
func (a *Adapter) bodyMount(frame string, stamp localization.Time, stated *msgs.Pose) (placed, error) {
	place, err := a.mount(frame, stamp, stated)
	if place.origin == inWorld {
		if a.once("mislabelled") {
			a.sayf("its messages are labelled %q, which is not on the robot, so the sensor is taken to be on the base: set its frame or its mount", frame)
		}
		place = placed{tf.Identity, byAssumption}
		a.mounts.last = place
	}
	return place, err
}

// statedMount reads a message's own mount. An identity states nothing, since that is what an unfilled pose holds.
func statedMount(pose *msgs.Pose) (mount placed, isStated bool) {
	if pose != nil {
		stated := transformOf(pose)
		if stated.Rotation == (tf.Rotation{}) {
			stated.Rotation = tf.NoRotation
		}
		if stated != tf.Identity {
			if stated, ok := stated.Normalized(); ok {
				return placed{stated, byMessage}, true
			}
		}
	}
	return placed{tf.Identity, byTF}, false
}

// isCentred reports whether a transform at most changes the height.
func isCentred(t tf.Transform) bool {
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
	return isCentred(between) && math.Abs(between.Translation.Z) < 1e-6
}

func transformOf(pose *msgs.Pose) tf.Transform {
	return tf.Transform{Translation: tf.Vector(pose.Position), Rotation: tf.Rotation(pose.Orientation)}
}
