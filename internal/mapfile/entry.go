package mapfile

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
)

// This file finds the nodes that describe one landmark. Other tools nest them, as in pose.position or geometry.coordinates.

// maxKeys bounds a mapping, which aliases could otherwise make us read a million times.
const maxKeys = 100

// maxNesting is how deep in a landmark its position may lie.
const maxNesting = 3

// entry holds the value of each of a landmark's keys, or nil. In parallel lists, each is a list.
type entry struct {
	values [fieldCount]*yaml.Node // if geographic, x is the longitude and y the latitude
	yawKey *yaml.Node             // it may name a unit

	geographic bool
	altitude   *yaml.Node

	nested      bool       // the position is not in the landmark's own mapping
	orientation *yaml.Node // a mapping with a quaternion or a rotation vector
}

// at takes one landmark out of parallel lists.
func (e entry) at(i int) entry {
	item := func(list *yaml.Node) *yaml.Node {
		if list == nil || i >= len(list.Content) {
			return nil
		}
		return yamlfile.Resolve(list.Content[i])
	}
	for field, list := range e.values {
		e.values[field] = item(list)
	}
	e.altitude, e.orientation = item(e.altitude), nil
	return e
}

func (e *entry) hasPosition() bool { return e.values[fieldX] != nil && e.values[fieldY] != nil }

// entryOf picks a landmark's keys out of a mapping. Other keys, such as a tag's size, are the user's own.
func (l *landmarkList) entryOf(mapping *yaml.Node) (entry, error) {
	e, err := l.keysOf(mapping, 0)
	if err != nil {
		return e, err
	}
	for field, column := range columns[:fieldZ] {
		if e.values[field] == nil {
			return e, l.errorf(mapping.Line, "%s is missing; %s", column.Name, yamlForms)
		}
	}
	return e, nil
}

func (l *landmarkList) keysOf(mapping *yaml.Node, depth int) (e entry, err error) {
	var aliased [fieldCount]*yaml.Node
	var latitude, longitude *yaml.Node
	count := 0
	for key, value := range yamlfile.Pairs(mapping) {
		name := strings.ToLower(key.Value)
		if count++; count > maxKeys {
			return e, l.errorf(key.Line, "more than the limit of %d keys; %s", maxKeys, yamlForms)
		}
		switch {
		case strings.HasPrefix(name, "yaw"):
			l.noteYaw(&e, key, value)
		case name == "qw":
			e.orientation = mapping
		case slices.Contains(rotationKeys, name):
			e.orientation = value
		case isNamed(geographicColumns[fieldX], name):
			longitude = value
		case isNamed(geographicColumns[fieldY], name):
			latitude = value
		case isNamed(geographicColumns[fieldAltitude], name):
			e.altitude = value
		}
		for field, column := range columns[:fieldYaw] {
			switch {
			case name == column.Name && e.values[field] != nil:
				return e, l.errorf(key.Line, "the key %s appears twice; start each landmark of a list with a dash", name)
			case name == column.Name:
				e.values[field] = value
			case slices.Contains(column.Aliases, name) && aliased[field] == nil:
				aliased[field] = value
			case strings.HasPrefix(name, column.Name+":"):
				return e, l.errorf(key.Line, "%s needs a space after its colon", table.Excerpt(key.Value))
			}
		}
		if !yamlfile.IsNull(value) {
			continue
		}
		if _, isNumber := yamlfile.Number(key); isNumber {
			return e, l.errorf(key.Line, "%s stands alone after a comma; write decimals with a point", key.Value)
		}
	}
	for field, value := range e.values {
		if value == nil || yamlfile.IsNull(value) {
			e.values[field] = cmp.Or(aliased[field], value)
		}
	}
	if !e.hasPosition() && latitude != nil && longitude != nil {
		e.values[fieldX], e.values[fieldY], e.geographic = longitude, latitude, true
	}
	if !e.hasPosition() && depth < maxNesting {
		err = l.lookInside(&e, mapping, depth)
	}
	return e, err
}

func isNamed(column table.Column, name string) bool {
	return name == column.Name || slices.Contains(column.Aliases, name)
}

// The keys under which other tools keep a position and a rotation.
var (
	positionKeys = []string{"pose", "transform", "position", "pos", "translation", "location", "center", "centre", "point", "xyz", "geometry", "coordinates"}
	rotationKeys = []string{"rotation", "orientation", "quaternion", "rotvec"}
)

// lookInside completes an entry from the mappings and the lists of coordinates within its own.
func (l *landmarkList) lookInside(e *entry, mapping *yaml.Node, depth int) error {
	for key, value := range yamlfile.Pairs(mapping) {
		var inner entry
		switch name := strings.ToLower(key.Value); {
		case name == "properties": // of a GeoJSON feature, whose own id is often only a row number
			properties, err := l.keysOf(value, maxNesting)
			if err != nil {
				return err
			}
			if id := properties.values[fieldID]; id != nil && !yamlfile.IsNull(id) {
				e.values[fieldID] = id
			}
			inner.yawKey = properties.yawKey
			copy(inner.values[fieldZ:], properties.values[fieldZ:])
		case !slices.Contains(positionKeys, name) || e.hasPosition():
			continue
		case value.Kind == yaml.MappingNode:
			var err error
			if inner, err = l.keysOf(value, depth+1); err != nil {
				return err
			}
		case value.Kind == yaml.SequenceNode && (len(value.Content) == 2 || len(value.Content) == 3) && value.Content[0].Kind != yaml.SequenceNode:
			for i, number := range value.Content {
				inner.values[fieldX+i] = yamlfile.Resolve(number)
			}
			if inner.geographic = name == "coordinates" && isGeoJSON(mapping, "Point"); inner.geographic {
				inner.altitude, inner.values[fieldZ] = inner.values[fieldZ], nil
			}
		}
		if inner.hasPosition() {
			e.values[fieldX], e.values[fieldY], e.geographic, e.nested = inner.values[fieldX], inner.values[fieldY], inner.geographic, true
		}
		for field := fieldZ; field < fieldCount; field++ {
			e.values[field] = cmp.Or(e.values[field], inner.values[field])
		}
		e.yawKey, e.altitude, e.orientation = cmp.Or(e.yawKey, inner.yawKey), cmp.Or(e.altitude, inner.altitude), cmp.Or(e.orientation, inner.orientation)
	}
	return nil
}

// child returns the value of a key in any case, or nil.
func child(mapping *yaml.Node, name string) *yaml.Node {
	if mapping != nil {
		for key, value := range yamlfile.Pairs(mapping) {
			if strings.EqualFold(key.Value, name) {
				return value
			}
		}
	}
	return nil
}

func isGeoJSON(mapping *yaml.Node, kind string) bool {
	value := child(mapping, "type")
	return value != nil && strings.EqualFold(value.Value, kind)
}

// noteYaw takes a key that may be the yaw's.
func (l *landmarkList) noteYaw(e *entry, key, value *yaml.Node) {
	switch scale, named := columns[fieldYaw].Titled(key.Value); {
	case strings.HasPrefix(strings.ToLower(key.Value), "yaw:"):
		l.yawFault = cmp.Or(l.yawFault, l.errorf(key.Line, "%s needs a space after its colon", table.Excerpt(key.Value)))
	case !named:
	case scale == 0:
		l.yawFault = cmp.Or(l.yawFault, l.errorf(key.Line, "the unit of %s is not known; give it in rad or deg", table.Excerpt(key.Value)))
	case e.values[fieldYaw] != nil:
		l.yawFault = cmp.Or(l.yawFault, l.errorf(key.Line, "the yaw is given twice; remove one"))
	default:
		e.values[fieldYaw], e.yawKey = value, key
	}
}
