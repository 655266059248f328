package adapter

import (
	"cmp"
	"math"

	"landmark_ekf/internal/mapfile"
	"landmark_ekf/localization"
)

// GeoPoint is a place on the WGS 84 ellipsoid.
type GeoPoint struct {
	Latitude, Longitude float64 // degrees
	Altitude            float64 // m
}

// Datum ties the map to the Earth. The map is the tangent plane at its origin, turned by its yaw.
type Datum struct {
	origin GeoPoint // its altitude is 0 until a parameter or a fix gives one
	plane  tangentPlane
	yaw    float64 // of the map's x axis, from east
	given  bool
	// support counts the fixes near a datum that a fix gave, less those far from it, so that a wild first fix is outvoted.
	support int
}

const (
	maxDatumDistance = 200_000 // m: lengths there are 0.05 % short on the tangent plane
	maxSupport       = 600
	// restoredSupport lets an earlier run's datum outlast a few wild fixes, but not a move to another region.
	restoredSupport = 20
)

func newDatum(origin GeoPoint, yaw float64) Datum {
	return Datum{origin: origin, plane: newTangentPlane(origin.Latitude, origin.Longitude), yaw: yaw}
}

// givenDatum returns the datum that a sensor's parameters state, if they do.
func (c *Config) givenDatum() (d Datum, stated bool) {
	if len(c.Datum) == 0 {
		return d, false
	}
	origin := GeoPoint{Latitude: c.Datum[0], Longitude: c.Datum[1]}
	if len(c.Datum) > 2 {
		origin.Altitude = c.Datum[2]
	}
	d = newDatum(origin, c.DatumYaw)
	d.given = true
	return d, true
}

// ShareDatum makes a sensor's datum the robot's, unless it states none or another sensor came first.
func (e *Environment) ShareDatum(c *Config) {
	if d, stated := c.givenDatum(); stated && !e.datum.given {
		e.datum = d
	}
}

// RestoreDatum takes the datum that a fix gave in an earlier run, unless the parameters state one.
func (e *Environment) RestoreDatum(origin GeoPoint, yaw float64) {
	if !e.datum.given && onEarth(origin.Latitude, origin.Longitude) && math.Abs(origin.Altitude) < maxAltitude {
		e.datum = newDatum(origin, yaw)
		e.datum.support = restoredSupport
	}
}

// Datum returns the robot's datum, or nil while there is none. The caller must not keep it.
func (e *Environment) Datum() *Datum {
	if !e.datum.isKnown() {
		return nil
	}
	return &e.datum
}

// Altitude returns that of the last fix, in m, else that of the datum.
func (e *Environment) Altitude() float64 { return cmp.Or(e.altitude, e.datum.origin.Altitude) }

func (d *Datum) isKnown() bool { return d.given || d.support > 0 }

// Origin returns the map's origin.
func (d *Datum) Origin() GeoPoint { return d.origin }

// Yaw returns the direction of the map's x axis, in rad counter-clockwise from east.
func (d *Datum) Yaw() float64 { return d.yaw }

// ToMap projects a point into the map. It reports false for one that is not on Earth, or too far from the origin.
func (d *Datum) ToMap(p GeoPoint) (x, y float64, ok bool) {
	local := d.plane.local(p.Latitude, p.Longitude, p.Altitude)
	inMap := localization.Pose{Yaw: -d.yaw}.Compose(localization.Pose{X: local.X, Y: local.Y})
	return inMap.X, inMap.Y, onEarth(p.Latitude, p.Longitude) && local.Norm() <= maxDatumDistance
}

// ToEarth is the inverse of ToMap, for a point at a known altitude.
func (d *Datum) ToEarth(x, y, altitude float64) (p GeoPoint, ok bool) {
	local := localization.Pose{Yaw: d.yaw}.Compose(localization.Pose{X: x, Y: y})
	latitude, longitude := d.plane.geodetic(local.X, local.Y, altitude)
	return GeoPoint{latitude, longitude, altitude}, math.Hypot(x, y) <= maxDatumDistance
}

// EastNorth turns the covariance of a position in the map into one along east and north.
func (d *Datum) EastNorth(c *localization.Covariance) [2][2]float64 {
	return turned([2][2]float64{{c[0][0], c[0][1]}, {c[1][0], c[1][1]}}, d.yaw)
}

// Projection returns what places a map's landmarks about the sensor's datum, or nil if it states none.
// A landmark has a height only if both it and the datum have an altitude.
func (c *Config) Projection() mapfile.Projection {
	d, stated := c.givenDatum()
	if !stated {
		return nil
	}
	return func(latitude, longitude, altitude float64) (x, y, z float64, near bool) {
		if math.IsNaN(altitude) {
			altitude = d.origin.Altitude
		} else if len(c.Datum) > 2 {
			z = altitude - d.origin.Altitude
		}
		x, y, near = d.ToMap(GeoPoint{latitude, longitude, altitude})
		return x, y, z, near
	}
}
