package adapter

import (
	"cmp"
	"errors"
	"math"
	"strconv"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// MaxSightings is the most that one message may hold.
const MaxSightings = 4096

var detectorParameters = []string{"fields", "axes", "length_unit", "angle_unit", "clockwise", "max_range", "only_frame", "id_prefix", "ignore_ids", "find"}

var detectorParts = []Part{Range, Bearing, Yaw}

func detectorTypes() []string {
	names := make([]string, len(presets))
	for i, p := range presets {
		names[i] = p.name
	}
	return append(names, laserScan)
}

// landmarks reads sightings of any type.
type landmarks struct {
	*Adapter
	preset
	onTF                            bool
	usesRange, usesBearing, usesYaw bool
	variables                       detections
	scanner                         *scanner // in place of the variables, for a laser
	identities                      identities
	slotIDs                         []string

	axesCases  map[string]*axesCase // by frame
	lastView   lastView
	detections []detection
	groups     []group
	reading    localization.Sightings
	sighted    bool   // a reading has held a sighting
	sightedIn  string // the frame of the last such
}

// group is a run of detections with one stamp and one frame. It becomes one reading.
type group struct {
	stamp      localization.Time
	detections []detection
	view       view
	withheld   bool // its axes are undecided
}

func newLandmarks(a *Adapter, typeName string) converter {
	p := presetFor(typeName, a.config.Fields)
	l := &landmarks{
		Adapter: a, preset: p, onTF: p.fields.ID == tagFrames.ID,
		usesRange: a.config.Uses(Range), usesBearing: a.config.Uses(Bearing), usesYaw: a.config.Uses(Yaw),
		identities: identities{prefix: a.config.IDPrefix}, axesCases: map[string]*axesCase{},
	}
	if msgs.Canonical(typeName) == laserScan && a.config.Fields == (Fields{}) {
		l.scanner, l.fields = new(scanner), Fields{Range: "ranges", Bearing: "angle_min"}
	}
	return l
}

func (l *landmarks) bind(b *msgs.Binder) {
	if l.scanner != nil {
		l.scanner.message.Bind(b)
		return
	}
	l.variables.bind(b, &l.fields)
	if f := &l.fields; f.isPolar() && (f.Range == "" || !l.usesRange) && (f.Bearing == "" || !l.usesBearing) {
		b.Fail(errNothingToUse(l.config.Use[0]))
	}
}

func (l *landmarks) convert(emit Emit) (err error) {
	if l.scanner != nil {
		return l.convertScan(emit)
	}
	l.header.Stamp = int64(l.stampOf(&l.variables.message))
	if l.detections, err = l.variables.collect(l.detections[:0]); err != nil {
		return err
	}
	if len(l.detections) == 0 {
		l.emitEmpty(emit)
		return nil
	}
	if l.variables.byIndex {
		if err := l.numberSlots(); err != nil {
			return err
		}
	}
	l.keepOurs()
	if len(l.detections) > MaxSightings {
		return ErrTooLarge
	}
	// Every mount is found before anything is emitted, so that a message which must wait can be read again.
	if err := l.findGroups(); err != nil {
		return err
	}
	var fault error
	emitted := false
	for i := range l.groups {
		g := &l.groups[i]
		if g.withheld {
			fault = cmp.Or[error](fault, ErrAxesUndecided)
			continue
		}
		if err := l.setReading(g); err != nil {
			fault = err
		}
		if len(l.reading.List) > 0 {
			emitted, l.sighted, l.sightedIn = true, true, g.detections[0].frame
			emit(g.stamp, &l.reading)
		}
	}
	if !emitted {
		return fault
	}
	if fault != nil && !errors.Is(fault, ErrAxesUndecided) && l.once("partial") {
		l.sayf("a message has a sighting that cannot be used (%v): such sightings are left out", fault)
	}
	return nil
}

// emitEmpty passes on a message without detections, if it is from where the last sightings were. It takes their mount.
func (l *landmarks) emitEmpty(emit Emit) {
	frame := l.variables.message.frame
	if l.sighted && !l.onTF && l.Stamp() != 0 && (frame == "" || l.frameOr(frame) == l.sightedIn) {
		l.reading.List = l.reading.List[:0]
		emit(l.Stamp(), &l.reading)
	}
}

// numberSlots gives each detection the id of its place in the list, and drops the slots that are empty.
func (l *landmarks) numberSlots() error {
	if len(l.detections) > MaxSightings {
		return ErrTooLarge
	}
	filled := l.detections[:0]
	for i, d := range l.detections {
		if i == len(l.slotIDs) {
			l.slotIDs = append(l.slotIDs, strconv.Itoa(l.variables.firstID+i))
		}
		if d.id = l.slotIDs[i]; d.rng > 0 && finite(d.rng) || d.bearing != 0 || d.position != (msgs.Vector3{}) {
			filled = append(filled, d)
		}
	}
	if len(filled) == 0 && len(l.detections) > 0 {
		return ErrNoRange
	}
	l.detections = filled
	return nil
}

// keepOurs drops what belongs to another sensor or is no landmark, and spells ids and frames as we know them.
func (l *landmarks) keepOurs() {
	kept := 0
	for i := range l.detections {
		d := &l.detections[i]
		identity, frame := l.identities.of(d.id, l.env.Landmarks), tf.Name(d.frame)
		if l.config.OnlyFrame != "" && frame != tf.Name(l.config.OnlyFrame) || l.onTF && (!identity.isTag || frame == l.env.Map) {
			continue
		}
		if d.id, d.label, d.frame, d.stamp = identity.id, identity.id, l.frameOr(frame), int64(l.stampOf(d)); l.config.IgnoreIDs {
			d.id = ""
		}
		if kept != i {
			l.detections[kept] = *d
		}
		kept++
	}
	l.detections = l.detections[:kept]
}

func (l *landmarks) stampOf(d *detection) localization.Time {
	const latest = math.MaxInt64 / 1e9 // s
	switch {
	case !l.variables.isStamped:
		if l.once("unstamped") {
			l.sayf("its messages have no stamp, so each takes that of the last odometry: if they hold the time, name it as fields.stamp")
		}
		return l.env.now
	case d.seconds > 0 && d.seconds < latest:
		whole, fraction := math.Modf(d.seconds)
		return localization.Time(int64(whole)*1e9 + int64(math.Round(fraction*1e9)))
	}
	return localization.Time(d.stamp)
}

func (l *landmarks) findGroups() error {
	l.groups = l.groups[:0]
	for rest := l.detections; len(rest) > 0; {
		first, count := &rest[0], 1
		for count < len(rest) && rest[count].stamp == first.stamp && rest[count].frame == first.frame {
			count++
		}
		l.header.Stamp = first.stamp
		l.groups, rest = append(l.groups, group{stamp: l.Stamp(), detections: rest[:count]}), rest[count:]
		if err := l.setView(&l.groups[len(l.groups)-1], first.frame); err != nil {
			return err
		}
	}
	return nil
}

// setReading returns why a detection was left out, if one was at fault.
func (l *landmarks) setReading(g *group) (fault error) {
	r := &l.reading
	r.Mount, r.Range, r.List = g.view.mount, l.rangeKind(g.detections), r.List[:0]
	for i := range g.detections {
		d := &g.detections[i]
		r.List = append(r.List, localization.Sighting{ID: d.id})
		s := &r.List[len(r.List)-1]
		var err error
		if l.fields.isCartesian() {
			err = l.fromPosition(s, d, &g.view)
		} else {
			err = l.fromAngles(s, d, &g.view, r.Range == localization.RangePlanar)
		}
		if err == nil && d.delay != 0 {
			l.deskew(s, g, d.delay)
		}
		tooFar := l.config.MaxRange > 0 && s.Range > l.config.MaxRange
		if err == nil && !tooFar {
			err = l.keepWanted(s)
		}
		if err != nil || tooFar {
			r.List, fault = r.List[:len(r.List)-1], cmp.Or(err, fault)
		}
	}
	return fault
}

func (l *landmarks) rangeKind(detections []detection) localization.RangeKind {
	if l.fields.isCartesian() || l.scanner != nil {
		return localization.RangePlanar
	}
	if l.fields.Bearing == "" {
		return localization.RangeSlant
	}
	for i := range detections {
		if detections[i].elevation != 0 {
			return localization.RangePlanar
		}
	}
	return localization.RangeUnstated
}

// keepWanted leaves out the parts of a sighting that the user or its variances say not to use.
func (l *landmarks) keepWanted(s *localization.Sighting) error {
	if anyNaN(s.RangeVariance, s.BearingVariance) {
		return ErrNotFinite
	}
	if !s.HasRange || !l.usesRange || !usable(s.RangeVariance, hugePositionVariance) {
		s.HasRange, s.Range, s.RangeVariance = false, 0, 0
	}
	if !s.HasBearing || !l.usesBearing || !usable(s.BearingVariance, hugeVariance) {
		s.HasBearing, s.Bearing, s.BearingVariance = false, 0, 0
	}
	if !s.HasRange && !s.HasBearing {
		return ErrAbsent
	}
	return nil
}
