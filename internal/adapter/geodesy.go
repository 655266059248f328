package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
)

// The WGS 84 ellipsoid.
const (
	equatorialRadius    = 6378137.0 // m
	flattening          = 1 / 298.257223563
	eccentricitySquared = flattening * (2 - flattening)
)

// onEarth allows longitudes from 0 to 360 too.
func onEarth(latitude, longitude float64) bool {
	return math.Abs(latitude) <= 90 && longitude >= -180 && longitude <= 360
}

// tangentPlane is a frame with axes east, north and up at a point of the ellipsoid. Unlike UTM it has no zones,
// its north is true north, and its scale is 1 at the origin.
type tangentPlane struct{ origin, east, north, up tf.Vector }

func newTangentPlane(latitude, longitude float64) tangentPlane {
	sinLat, cosLat := math.Sincos(latitude * degree)
	sinLon, cosLon := math.Sincos(longitude * degree)
	east, up := tf.Vector{X: -sinLon, Y: cosLon}, tf.Vector{X: cosLat * cosLon, Y: cosLat * sinLon, Z: sinLat}
	return tangentPlane{earthCentred(latitude, longitude, 0), east, up.Cross(east), up}
}

// local returns a point in the plane's frame.
func (p *tangentPlane) local(latitude, longitude, altitude float64) tf.Vector {
	offset := earthCentred(latitude, longitude, altitude).Sub(p.origin)
	return tf.Vector{X: p.east.Dot(offset), Y: p.north.Dot(offset), Z: p.up.Dot(offset)}
}

func earthCentred(latitude, longitude, altitude float64) tf.Vector {
	sinLat, cosLat := math.Sincos(latitude * degree)
	sinLon, cosLon := math.Sincos(longitude * degree)
	normal := equatorialRadius / math.Sqrt(1-eccentricitySquared*sinLat*sinLat) // from the surface to the polar axis
	fromAxis := (normal + altitude) * cosLat
	return tf.Vector{X: fromAxis * cosLon, Y: fromAxis * sinLon, Z: (normal*(1-eccentricitySquared) + altitude) * sinLat}
}
