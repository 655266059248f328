package simbag

import (
	"math"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// The map's origin on the Earth, in degrees. Its x axis points east.
const (
	datumLatitude  = 45
	datumLongitude = 10
	maxOrigin      = 100_000 // m
)

func (s *Stream) gnss(g *sim.GNSS) publishFunc {
	m := msgs.NavSatFix{Header: msgs.Header{Frame: s.mount("gnss", g.Antenna, true)}}
	if g.StatesVariance {
		const diagonalKnown = 2
		m.CovarianceType = diagonalKnown
	}
	send := s.advertise("/gnss", "sensor_msgs/NavSatFix", m.Bind)
	return func(stamp int64, reading localization.Reading) {
		r := reading.(*localization.PositionFix)
		m.Header.Stamp, m.Covariance = stamp, isotropic(r.Covariance[0][0])
		m.Latitude, m.Longitude, m.Altitude = geodetic(r.X, r.Y, r.Antenna.Z)
		send()
	}
}

// geodetic returns the WGS 84 coordinates of a point east, north and up from the datum.
func geodetic(east, north, up float64) (latitude, longitude, altitude float64) {
	const radius, eccentricitySquared, degree = 6378137, 6.69437999014e-3, math.Pi / 180
	normal := func(latitude float64) float64 {
		return radius / math.Sqrt(1-eccentricitySquared*math.Pow(math.Sin(latitude), 2))
	}
	// In the plane of the datum's meridian: out from the polar axis, and along it.
	latitude = datumLatitude * degree
	sin, cos := math.Sincos(latitude)
	out := (normal(latitude)+up)*cos - north*sin
	polar := (normal(latitude)*(1-eccentricitySquared)+up)*sin + north*cos
	fromAxis := math.Hypot(out, east)
	for range 6 { // each pass gains two digits
		latitude = math.Atan2(polar+eccentricitySquared*normal(latitude)*math.Sin(latitude), fromAxis)
	}
	tenthOfAMillimetre := func(degrees float64) float64 { return math.Round(degrees*1e9) / 1e9 }
	return tenthOfAMillimetre(latitude / degree), tenthOfAMillimetre(datumLongitude + math.Atan2(east, out)/degree),
		math.Round((fromAxis/math.Cos(latitude)-normal(latitude))*1e3) / 1e3
}
