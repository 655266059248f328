package adapter

import (
	"math"

	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

var (
	gnssTypes      = []string{"sensor_msgs/NavSatFix"}
	gnssParameters = []string{"datum", "datum_yaw"}
)

// gnss reads sensor_msgs/NavSatFix.
type gnss struct {
	*Adapter
	fix      msgs.NavSatFix
	datum    *datum
	altitude float64 // m: the last that was known
	reading  localization.PositionFix
}

// statusUnknown is what sensor_msgs/NavSatStatus holds, from Jazzy on, if a driver sets none. A fix needs 0 or more.
const statusUnknown = -2

// newGNSS shares the first datum that is given, or else found, with the receivers that have none.
func newGNSS(a *Adapter, _ string) converter {
	g := &gnss{Adapter: a, datum: &a.env.datum}
	if given := a.config.Datum; len(given) > 0 {
		g.datum = &datum{plane: newTangentPlane(given[0], given[1]), yaw: a.config.DatumYaw, given: true}
		if len(given) > 2 {
			g.altitude = given[2]
		}
		if !a.env.datum.given {
			a.env.datum = *g.datum
		}
	}
	return g
}

func (g *gnss) bind(b *msgs.Binder) { g.fix.Bind(b) }

func (g *gnss) convert(emit Emit) error {
	fix := &g.fix
	g.header = fix.Header
	east, north := fix.Covariance[0], fix.Covariance[4]
	switch {
	case fix.Status == statusUnknown:
		return ErrNoStatus
	case fix.Status < 0 || fix.Latitude == 0 && fix.Longitude == 0 && !g.datum.given: // zeros are what some receivers send at first
		return ErrNoFix
	case !finite(fix.Latitude, fix.Longitude) || fix.CovarianceType != 0 && anyNaN(east, north):
		return ErrNotFinite
	case !onEarth(fix.Latitude, fix.Longitude):
		return ErrCoordinates
	case anyNaN(east, north):
		east, north = 0, 0
	case !usable(east, hugePositionVariance) || !usable(north, hugePositionVariance):
		return ErrAbsent
	}
	mount, err := g.bodyMount(g.frameOr(fix.Header.Frame), g.Stamp(), nil)
	if err != nil {
		return err
	}
	const maxAltitude = 20_000 // m
	if math.Abs(fix.Altitude) < maxAltitude {
		g.altitude = fix.Altitude
	}
	x, y, err := g.project()
	if err != nil {
		return err
	}
	cross := boundedCovariance(fix.Covariance[1], east, north)
	antenna := g.env.onGround(mount.Transform, g.Stamp()).Translation
	inMap := localization.Pose{Yaw: -g.datum.yaw}.Compose(localization.Pose{X: x, Y: y})
	g.reading = localization.PositionFix{
		X: inMap.X, Y: inMap.Y,
		Covariance: turned([2][2]float64{{east, cross}, {cross, north}}, -g.datum.yaw),
		Antenna:    localization.Mount{Pose: localization.Pose{X: antenna.X, Y: antenna.Y}, Z: antenna.Z},
	}
	emit(g.Stamp(), &g.reading)
	return nil
}

// datum ties the map to the Earth.
type datum struct {
	plane tangentPlane
	yaw   float64 // of the map's x axis, from east
	given bool
	// support counts the fixes near a datum that a fix gave, less those far from it, so that a wild first fix is outvoted.
	support int
}

const (
	maxDatumDistance = 200_000 // m: lengths there are 0.05 % short on the tangent plane
	maxSupport       = 600
)

// project returns the fix in metres east and north of the datum.
func (g *gnss) project() (east, north float64, err error) {
	d, fix := g.datum, &g.fix
	if !d.given && d.support == 0 {
		*d = datum{plane: newTangentPlane(fix.Latitude, fix.Longitude), yaw: g.config.DatumYaw}
		if g.once("datum") || g.said["far"] && g.once("new datum") {
			g.sayf("the map's origin is this fix: to keep it for the next run, set datum to [%.9f, %.9f]", fix.Latitude, fix.Longitude)
		}
	}
	local := d.plane.local(fix.Latitude, fix.Longitude, g.altitude)
	if distance := local.Norm(); distance > maxDatumDistance {
		if d.support--; g.once("far") {
			g.sayf("a fix at [%.6f, %.6f] is %.0f km from the datum, which is [latitude, longitude]", fix.Latitude, fix.Longitude, distance/1000)
		}
		return 0, 0, ErrFarFromDatum
	}
	d.support = min(d.support+1, maxSupport)
	return local.X, local.Y, nil
}
