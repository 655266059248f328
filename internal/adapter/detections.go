package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"landmark_ekf/msgs"
)

// This file reads the fields that a Fields names into detections, as they stand in the message.

// detection is one sighting in the sensor's own units and axes. Zero is "not filled in".
type detection struct {
	id, frame                string
	label                    string // the id, also where it is not to be matched by
	stamp                    int64
	seconds                  float64 // the stamp, where it is a plain number
	position                 msgs.Vector3
	orientation              msgs.Quaternion
	rng, bearing, elevation  float64
	rangeSigma, bearingSigma float64
	score                    float64
	delay                    time.Duration // from the stamp to when it was seen
	xx, xy, xz, yy, yz, zz   float64
}

// fillFrom takes from an outer scope what d has not got.
func (d *detection) fillFrom(outer *detection) {
	fill(&d.id, outer.id)
	fill(&d.frame, outer.frame)
	fill(&d.stamp, outer.stamp)
	fill(&d.seconds, outer.seconds)
	fill(&d.position.X, outer.position.X)
	fill(&d.position.Y, outer.position.Y)
	fill(&d.position.Z, outer.position.Z)
	fill(&d.orientation, outer.orientation)
	fill(&d.rng, outer.rng)
	fill(&d.bearing, outer.bearing)
	fill(&d.elevation, outer.elevation)
	fill(&d.rangeSigma, outer.rangeSigma)
	fill(&d.bearingSigma, outer.bearingSigma)
	if d.xx == 0 {
		d.xx, d.xy, d.xz, d.yy, d.yz, d.zz = outer.xx, outer.xy, outer.xz, outer.yy, outer.yz, outer.zz
	}
}

func fill[T comparable](v *T, outer T) {
	var zero T
	if *v == zero {
		*v = outer
	}
}

type element struct {
	detection
	hypotheses []detection
}

// column is a list that holds one quantity of every sighting.
type column struct {
	cells []detection
}

// detections are the variables of a landmark message.
type detections struct {
	message detection    // what holds for every sighting
	lists   []*[]element // of those that fields.list names
	columns []*column
	mount   *msgs.Pose

	isList, isStamped bool
	byIndex           bool // a sighting's id is its place in the list, counted from firstID
	firstID           int
}

// scope is a place in which a field's name is looked for.
type scope struct {
	binder *msgs.Binder
	into   *detection
}

func (ds *detections) bind(b *msgs.Binder, f *Fields) {
	root, _ := b.Field("")
	if !f.isPolar() && !f.isCartesian() {
		if f.List != "" {
			msgs.List(b, present(b, f.List)[0], new([]element), func(b *msgs.Binder, _ *element) { root, _ = b.Field("") })
		}
		b.Fail(errUnnamedFields(root.Type))
		return
	}
	if f.Mount != "" {
		ds.mount = new(msgs.Pose)
		ds.mount.Bind(b.At(present(b, f.Mount)[0]))
	}
	message := scope{b, &ds.message}
	if ds.isList = f.List != ""; !ds.isList {
		ds.bindQuantities(f, message)
		// Ranges alone say nothing of whose they are, but in an array of fixed length each anchor has its slot.
		if ranges, _ := b.Field(present(b, f.Range)[0]); f.ID == "" && f.Bearing == "" && ranges.Length > 0 {
			ds.byIndex = true
		}
		return
	}
	for _, name := range present(b, f.List) {
		ds.lists = append(ds.lists, new([]element))
		msgs.List(b, name, ds.lists[len(ds.lists)-1], func(b *msgs.Binder, e *element) {
			if f.Hypotheses == "" {
				ds.bindQuantities(f, scope{b, &e.detection}, message)
				return
			}
			msgs.List(b, present(b, f.Hypotheses)[0], &e.hypotheses, func(inner *msgs.Binder, h *detection) {
				ds.bindQuantities(f, scope{inner, h}, scope{b, &e.detection}, message)
			})
		})
	}
}

// present returns those of the names in "a|b" that a type has. If it has none, the first is left to fail.
func present(b *msgs.Binder, names string) []string {
	all := strings.Split(strings.ReplaceAll(names, " ", ""), "|")
	if found := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !b.Has(name) }); len(found) > 0 {
		return slices.Compact(found)
	}
	return all[:1]
}

var indexName = regexp.MustCompile(`^index(?: *\+ *(\d{1,9}))?$`)

// bindQuantities takes the scopes from the innermost out.
func (ds *detections) bindQuantities(f *Fields, scopes ...scope) {
	number := func(parameter, names string, of func(*detection) *float64) {
		ds.bindNamed(scopes, parameter, names, func(b *msgs.Binder, path string, d *detection) { b.Float(path, of(d)) })
	}
	number("range", f.Range, func(d *detection) *float64 { return &d.rng })
	number("bearing", f.Bearing, func(d *detection) *float64 { return &d.bearing })
	number("elevation", f.Elevation, func(d *detection) *float64 { return &d.elevation })
	number("x", f.X, func(d *detection) *float64 { return &d.position.X })
	number("y", f.Y, func(d *detection) *float64 { return &d.position.Y })
	number("z", f.Z, func(d *detection) *float64 { return &d.position.Z })
	number("range_sigma", f.RangeSigma, func(d *detection) *float64 { return &d.rangeSigma })
	number("bearing_sigma", f.BearingSigma, func(d *detection) *float64 { return &d.bearingSigma })
	number("score", f.Score, func(d *detection) *float64 { return &d.score })
	if parts := indexName.FindStringSubmatch(f.ID); parts != nil && !slices.ContainsFunc(scopes, func(s scope) bool { return s.binder.Has(f.ID) }) {
		ds.byIndex = true
		ds.firstID, _ = strconv.Atoi(parts[1]) // 0 if there is none
	} else {
		ds.bindNamed(scopes, "id", f.ID, func(b *msgs.Binder, path string, d *detection) { b.String(path, &d.id) })
	}
	ds.bindNamed(scopes, "position", f.Position, bindPosition)
	ds.bindNamed(scopes, "covariance", f.Covariance, bindCovariance)
	ds.bindNamed(scopes, "frame", f.Frame, func(b *msgs.Binder, path string, d *detection) { b.String(path, &d.frame) })
	ds.bindNamed(scopes, "stamp", f.Stamp, bindStamp)
	ds.isStamped = f.Stamp != ""
	for _, s := range scopes { // an element's header is often left empty, and the message's then holds
		if f.Stamp == "" && s.binder.Has("header.stamp") {
			ds.isStamped = true
			s.binder.Time("header.stamp", &s.into.stamp)
		}
		if f.Frame == "" && s.binder.Has("header.frame_id") {
			s.binder.String("header.frame_id", &s.into.frame)
		}
	}
}

// bindNamed ties each of the names of a parameter in the innermost scope that has it.
func (ds *detections) bindNamed(scopes []scope, parameter, names string, bind func(*msgs.Binder, string, *detection)) {
	if names == "" {
		return
	}
	var taken []scope
	for name := range strings.SplitSeq(names, "|") {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(scopes, func(s scope) bool { return s.binder.Has(name) })
		if i < 0 || slices.Contains(taken, scopes[i]) {
			continue
		}
		s := scopes[i]
		taken = append(taken, s)
		if field, _ := s.binder.Field(name); !ds.isList && field.Length != msgs.Single && parameter != "covariance" {
			c := new(column)
			ds.columns = append(ds.columns, c)
			msgs.List(s.binder, name, &c.cells, func(b *msgs.Binder, cell *detection) { bind(b, "", cell) })
		} else {
			bind(s.binder, name, s.into)
		}
	}
	if len(taken) == 0 {
		var choices []string
		for _, s := range scopes {
			if field, _ := s.binder.Field(""); field.Kind == msgs.Message {
				choices = append(choices, field.Type.Name+" has "+strings.Join(field.Type.Paths(), ", "))
			}
		}
		scopes[0].binder.Fail(fmt.Errorf("fields.%s: there is no field %q; %s", parameter, names, strings.Join(choices, "; ")))
	}
}

func bindPosition(b *msgs.Binder, path string, d *detection) {
	if b = b.At(path); b.Has("position") && b.Has("orientation") { // a whole pose
		d.orientation.Bind(b.At("orientation"))
		b = b.At("position")
	} else if b.Has("translation") && b.Has("rotation") {
		d.orientation.Bind(b.At("rotation"))
		b = b.At("translation")
	}
	b.Float("x", &d.position.X)
	b.Float("y", &d.position.Y)
	if b.Has("z") {
		b.Float("z", &d.position.Z)
	}
}

func bindCovariance(b *msgs.Binder, path string, d *detection) {
	field, _ := b.Field(path)
	side := map[int]int{9: 3, 36: 6}[field.Length]
	if side == 0 {
		b.Fail(fmt.Errorf("fields.covariance: %q must be an array of 9 or 36 numbers", path))
		return
	}
	for index, v := range map[int]*float64{0: &d.xx, 1: &d.xy, 2: &d.xz, side + 1: &d.yy, side + 2: &d.yz, 2*side + 2: &d.zz} {
		b.Float(path+"["+strconv.Itoa(index)+"]", v)
	}
}

func bindStamp(b *msgs.Binder, path string, d *detection) {
	if field, _ := b.Field(path); field.Kind == msgs.Time || field.Kind == msgs.Duration {
		b.Time(path, &d.stamp)
	} else {
		b.Float(path, &d.seconds)
	}
}

// collect appends the message's detections, each completed from the scopes around it.
func (ds *detections) collect(all []detection) ([]detection, error) {
	var elements []element
	for _, list := range ds.lists {
		if elements = *list; len(elements) > 0 {
			break
		}
	}
	for i := range elements {
		e := &elements[i]
		all = append(all, e.detection)
		if len(e.hypotheses) > 0 {
			best := slices.MaxFunc(e.hypotheses, func(a, b detection) int { return cmp.Compare(a.score, b.score) })
			position := cmp.Or(best.position, e.position) // as a whole, since one coordinate may well be zero
			best.fillFrom(&e.detection)
			all[i], all[i].position = best, position
		}
	}
	for i, c := range ds.columns {
		if i == 0 {
			all = append(all, c.cells...)
			continue
		}
		if len(c.cells) != len(all) {
			return all, ErrUnevenLists
		}
		for row := range all {
			all[row].fillFrom(&c.cells[row])
		}
	}
	if !ds.isList && len(ds.columns) == 0 {
		all = append(all, detection{})
	}
	for i := range all {
		all[i].fillFrom(&ds.message)
	}
	return all, nil
}

func errUnnamedFields(t *msgs.Type) error {
	const advice = "name its list, id, range and bearing (or position) under the sensor's fields"
	const readable = 2000 // bytes
	if t == nil {
		return errors.New("the list holds plain values: leave fields.list out, and name that list as fields.range or fields.bearing")
	}
	text := fmt.Sprintf("%s is not a known type of sightings: %s. It has %s", t.Name, advice, strings.Join(t.Paths(), ", "))
	for _, f := range t.Fields {
		if f.Length != msgs.Single && f.Kind == msgs.Message && len(text) < readable {
			text += fmt.Sprintf("; each of %s has %s", f.Name, strings.Join(f.Type.Paths(), ", "))
		}
	}
	return errors.New(text)
}
