package node

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/msgs"
)

// A conversion takes the request of fromLL or toLL to its response.
//
// Both work at the datum's altitude, whatever the point's, since waypoints seldom state a real one. z is the height above it.
type conversion struct {
	node    *Node
	onEarth adapter.GeoPoint
	inMap   msgs.Vector3
}

var errNoDatum = errors.New("the map has no place on Earth before the first fix: set the receiver's datum")

// geographyServices returns robot_localization's services. Without a receiver they are left to navsat_transform_node.
func (n *Node) geographyServices() []Service {
	if !slices.ContainsFunc(n.setup.Sensors, func(s Sensor) bool { return s.Kind.HasParameter("datum") && !s.Disabled }) {
		return nil
	}
	from, to := &conversion{node: n}, &conversion{node: n}
	return []Service{
		{Name: "fromLL", Type: "robot_localization/FromLL", Optional: true, Request: from.bindOnEarth, Response: from.bindInMap, Call: n.logFailure("fromLL", from.toMap)},
		{Name: "toLL", Type: "robot_localization/ToLL", Optional: true, Request: to.bindInMap, Response: to.bindOnEarth, Call: n.logFailure("toLL", to.toEarth)},
	}
}

func (c *conversion) bindInMap(b *msgs.Binder) { c.inMap.Bind(b.At("map_point")) }

func (c *conversion) bindOnEarth(b *msgs.Binder) {
	b.Float("ll_point.latitude", &c.onEarth.Latitude)
	b.Float("ll_point.longitude", &c.onEarth.Longitude)
	b.Float("ll_point.altitude", &c.onEarth.Altitude)
}

// toMap answers NaN where it fails, since zeros would send a robot to the map's origin.
func (c *conversion) toMap() error {
	c.inMap = msgs.Vector3{X: math.NaN(), Y: math.NaN(), Z: math.NaN()}
	datum, point := c.node.intake.Environment().Datum(), c.onEarth
	if datum == nil {
		return errNoDatum
	}
	point.Altitude = datum.Origin().Altitude
	x, y, ok := datum.ToMap(point)
	if !ok {
		return fmt.Errorf("latitude %g and longitude %g are %w", point.Latitude, point.Longitude, adapter.ErrFarFromDatum)
	}
	c.inMap = msgs.Vector3{X: x, Y: y, Z: c.onEarth.Altitude - point.Altitude}
	return nil
}

func (c *conversion) toEarth() error {
	c.onEarth = adapter.GeoPoint{Latitude: math.NaN(), Longitude: math.NaN(), Altitude: math.NaN()}
	datum := c.node.intake.Environment().Datum()
	if datum == nil {
		return errNoDatum
	}
	point, ok := datum.ToEarth(c.inMap.X, c.inMap.Y, datum.Origin().Altitude)
	if !ok {
		return fmt.Errorf("x %g and y %g are %w", c.inMap.X, c.inMap.Y, adapter.ErrFarFromDatum)
	}
	c.onEarth = point
	c.onEarth.Altitude += c.inMap.Z
	return nil
}
