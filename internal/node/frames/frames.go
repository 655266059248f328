// Package frames names the map, odometry and base frames of REP 105: by the parameters, else as the odometry
// messages name them, else by the defaults.
package frames

import "cmp"

// Names are the names of the frames that the node relates.
type Names struct{ Map, Odom, Base string }

// renameAfter is the number of odometry messages in a row that change the names, so that one corrupt message does not.
const renameAfter = 10

// Resolver holds the names in use. It knows each odometry by its rank, where 0 is the most preferred.
type Resolver struct {
	configured, names Names
	global            bool

	hasSource bool
	source    int // the rank of the odometry that the names come from

	proposed Names // what the source's latest messages say
	repeats  int   // how many in a row have said so
}

// NewResolver takes the names that the parameters give, where Odom and Base may be empty, and whether poses are in the map.
func NewResolver(configured Names, global bool) *Resolver {
	r := &Resolver{configured: configured, global: global}
	r.adoptProposed()
	return r
}

// Map returns the name of the map frame.
func (r *Resolver) Map() string { return r.names.Map }

// Odom returns the name of the odometry frame.
func (r *Resolver) Odom() string { return r.names.Odom }

// Base returns the name of the base frame.
func (r *Resolver) Base() string { return r.names.Base }

// Names returns all three.
func (r *Resolver) Names() Names { return r.names }

// ConfiguredBase returns the base frame that the parameters give, or "".
func (r *Resolver) ConfiguredBase() string { return r.configured.Base }

// ConfiguredOdom returns the odometry frame that the parameters give, or "".
func (r *Resolver) ConfiguredOdom() string { return r.configured.Odom }

// PoseFrame returns the frame of the published poses.
func (r *Resolver) PoseFrame() string {
	if r.global {
		return r.names.Map
	}
	return r.names.Odom
}

// AreDistinct reports whether the names allow a chain of transforms. Odometry may be labelled with the map frame,
// or with one name twice.
func (r *Resolver) AreDistinct() bool {
	n := &r.names
	return n.Odom != n.Base && (!r.global || n.Map != n.Odom && n.Map != n.Base)
}

// WouldPrefer reports whether an odometry would become the source of the names if it named a base.
func (r *Resolver) WouldPrefer(rank int) bool { return !r.hasSource || rank < r.source }

// Observe takes the frames that an odometry message names. It reports whether that odometry is the source of the names,
// and whether they have just been taken from it.
func (r *Resolver) Observe(rank int, odom, base string) (isSource, renamed bool) {
	switch {
	case r.WouldPrefer(rank) && base != "":
		r.hasSource, r.source = true, rank
		r.proposed, r.repeats, renamed = Names{Odom: odom, Base: base}, renameAfter, true
	case !r.hasSource || rank != r.source:
		return false, false
	case odom != r.proposed.Odom || base != r.proposed.Base:
		r.proposed, r.repeats = Names{Odom: odom, Base: base}, 1
	case r.repeats < renameAfter:
		r.repeats++
		renamed = r.repeats == renameAfter
	}
	if renamed {
		r.adoptProposed()
	}
	return true, renamed
}

func (r *Resolver) adoptProposed() {
	r.names = Names{
		Map:  r.configured.Map,
		Odom: cmp.Or(r.configured.Odom, r.proposed.Odom, "odom"),
		Base: cmp.Or(r.configured.Base, r.proposed.Base, "base_link"),
	}
}
