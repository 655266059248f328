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
	normal := normalLength(sinLat)
	fromAxis := (normal + altitude) * cosLat
	return tf.Vector{X: fromAxis * cosLon, Y: fromAxis * sinLon, Z: (normal*(1-eccentricitySquared) + altitude) * sinLat}
}

// geodetic returns, in degrees, the point at an altitude that lies east and north of the origin by so many metres.
//
// The points of one altitude are very nearly an ellipsoid with both axes longer by it. That is cut with the plane's
// vertical through the point. Its normal there is within a centimetre of the latitude, and one step makes that exact.
func (p *tangentPlane) geodetic(east, north, altitude float64) (latitude, longitude float64) {
	equatorial, polar := equatorialRadius+altitude, equatorialRadius*(1-flattening)+altitude
	toUnitSphere := func(v tf.Vector) tf.Vector {
		return tf.Vector{X: v.X / equatorial, Y: v.Y / equatorial, Z: v.Z / polar}
	}
	start, up := toUnitSphere(p.origin.Add(p.east.Scale(east)).Add(p.north.Scale(north))), toUnitSphere(p.up)
	a, b, c := up.Dot(up), start.Dot(up), start.Dot(start)-1
	point := start.Add(up.Scale(-c / (b + math.Sqrt(b*b-a*c))))
	fromAxis := math.Hypot(point.X, point.Y)
	normal := normalLength(math.Sin(math.Atan2(point.Z/polar, fromAxis/equatorial)))
	latitude = math.Atan2(point.Z*polar/(normal*(1-eccentricitySquared)+altitude), fromAxis*equatorial/(normal+altitude))
	return latitude / degree, math.Atan2(point.Y, point.X) / degree
}

// normalLength returns the distance from the surface to the polar axis along the normal, in m.
func normalLength(sinLatitude float64) float64 {
	return equatorialRadius / math.Sqrt(1-eccentricitySquared*sinLatitude*sinLatitude)
}
