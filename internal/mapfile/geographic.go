package mapfile

import (
	"math"
	"slices"

	"landmark_ekf/internal/table"
)

// Projection takes a place on WGS 84, in degrees, into the map. An altitude that is not known is NaN.
// It reports false for a place that is too far from the map's origin.
type Projection func(latitude, longitude, altitude float64) (x, y, z float64, near bool)

// fieldAltitude is the column that only a geographic map has.
const fieldAltitude = fieldCount

// geographicColumns are those of a map that has no x and y.
var geographicColumns = slices.Concat(
	columns[:fieldX],
	[]table.Column{
		{Name: "longitude", Aliases: []string{"lon", "long", "lng"}, Unit: "deg"},
		{Name: "latitude", Aliases: []string{"lat"}, Unit: "deg"},
	},
	columns[fieldZ:],
	[]table.Column{{Name: "altitude", Aliases: []string{"alt"}, Unit: "m", Optional: true}},
)

// project turns a longitude in x and a latitude in y into metres.
func (l *landmarkList) project(line int, v *values, altitude float64) error {
	latitude, longitude := v.numbers[fieldY], v.numbers[fieldX]
	if math.Abs(latitude) > 90 || longitude < -180 || longitude > 360 {
		return l.errorf(line, "latitude %g and longitude %g are not on Earth; give them in degrees, and check their order", latitude, longitude)
	}
	if l.earth == nil {
		return l.errorf(line, "a map in latitude and longitude needs an origin; add the parameter sensors.gnss.datum: [%.7f, %.7f], and sensors.gnss.enabled: false if the robot has no receiver",
			latitude, longitude)
	}
	x, y, z, near := l.earth(latitude, longitude, altitude)
	if !near {
		return l.errorf(line, "latitude %g and longitude %g are too far from the datum, which is [latitude, longitude]; check the order of both", latitude, longitude)
	}
	if v.numbers[fieldX], v.numbers[fieldY] = x, y; v.numbers[fieldZ] == 0 {
		v.numbers[fieldZ] = z
	}
	return nil
}
