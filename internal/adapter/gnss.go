package adapter

import (
	"cmp"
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
	datum    *Datum
	altitude float64 // m: the last that was known
	reading  localization.PositionFix
}

// statusUnknown is what sensor_msgs/NavSatStatus holds, from Jazzy on, if a driver sets none. A fix needs 0 or more.
const statusUnknown = -2

const covarianceUnknown = 0

// maxAltitude is the greatest that is believed, in m.
const maxAltitude = 20_000

// newGNSS shares the first datum that is given, or else found, with the receivers that have none.
func newGNSS(a *Adapter, _ string) converter {
	g := &gnss{Adapter: a, datum: &a.env.datum}
	a.env.ground.inclinometer.outdoors = true
	if own, stated := a.config.givenDatum(); stated {
		a.env.ShareDatum(&a.config)
		if g.altitude = own.origin.Altitude; own.plane != g.datum.plane || own.yaw != g.datum.yaw {
			g.datum = &own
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
	case !finite(fix.Latitude, fix.Longitude) || fix.CovarianceType != covarianceUnknown && anyNaN(east, north):
		return ErrNotFinite
	case !onEarth(fix.Latitude, fix.Longitude):
		return ErrCoordinates
	case usable(east, hugePositionVariance) && usable(north, hugePositionVariance):
	case fix.CovarianceType == covarianceUnknown && !(east >= 0 && north >= 0): // mavros sends -1
		east, north = 0, 0
	default:
		return ErrAbsent
	}
	frame := g.frameOr(fix.Header.Frame)
	mount, err := g.bodyMount(frame, g.Stamp(), nil)
	if err != nil {
		return err
	}
	if math.Abs(fix.Altitude) < maxAltitude {
		g.altitude = fix.Altitude
	}
	x, y, err := g.project()
	if err != nil {
		return err
	}
	cross := boundedCovariance(fix.Covariance[1], east, north)
	antenna := g.env.ground.place(mount.Transform, g.Stamp()).Translation
	if east > 0 && north > 0 { // the antenna leans by as much as the tilt is in doubt
		lean := mount.Translation.Z * mount.Translation.Z * g.env.ground.doubt()
		east, north = east+lean, north+lean
	}
	g.reading = localization.PositionFix{
		X: x, Y: y,
		Covariance: turned([2][2]float64{{east, cross}, {cross, north}}, -g.datum.yaw),
		Antenna:    localization.Mount{Pose: localization.Pose{X: antenna.X, Y: antenna.Y}, Z: antenna.Z, Unstated: mount.isGuess(frame)},
	}
	emit(g.Stamp(), &g.reading)
	return nil
}

// project returns the fix in the map.
func (g *gnss) project() (x, y float64, err error) {
	d, point := g.datum, GeoPoint{g.fix.Latitude, g.fix.Longitude, g.altitude}
	if !d.isKnown() {
		*d = newDatum(point, g.config.DatumYaw)
		if g.once("datum") || g.said["far"] && g.once("new datum") {
			g.sayf("the map's origin is this fix: to keep it for the next run, set datum to [%.9f, %.9f]", point.Latitude, point.Longitude)
		}
	}
	x, y, near := d.ToMap(point)
	if !near {
		if d.support--; g.once("far") {
			distance := d.plane.local(point.Latitude, point.Longitude, point.Altitude).Norm()
			g.sayf("a fix at [%.6f, %.6f] is %.0f km from the datum, which is [latitude, longitude]", point.Latitude, point.Longitude, distance/1000)
		}
		return 0, 0, ErrFarFromDatum
	}
	d.support = min(d.support+1, maxSupport)
	d.origin.Altitude, g.env.altitude = cmp.Or(d.origin.Altitude, point.Altitude), point.Altitude
	return x, y, nil
}
