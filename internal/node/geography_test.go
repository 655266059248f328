package node_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/msgs"
)

// At 45° north on the ellipsoid, a degree of latitude and one of longitude are this long, in m.
const degreeNorth, degreeEast = 111131.78, 78846.84

// withReceiver adds a GNSS receiver on the base. The map's x axis points north.
func withReceiver(datum ...float64) func(*rig) {
	return func(r *rig) {
		receiver := must(node.NewSensor("gnss", adapter.GNSS))
		receiver.Adapter.Datum, receiver.Adapter.DatumYaw, receiver.Adapter.Mount = datum, math.Pi/2, []float64{0, 0, 0}
		r.setup.Sensors = append(r.setup.Sensors, receiver)
	}
}

// sendFix sends where the robot is, if the map's origin is at 45° north and 7° east.
func (r *rig) sendFix() {
	if at := r.truth(); r.driven%(20*beat) == 0 {
		r.satellites = msgs.NavSatFix{
			Header: r.header("gnss", "base_link"), Latitude: 45 + at.X/degreeNorth, Longitude: 7 - at.Y/degreeEast,
			Covariance: [9]float64{0: 1e-3, 4: 1e-3}, CovarianceType: 2,
		}
		r.send("gnss")
	}
}

func bindGeoPoint(p *adapter.GeoPoint) func(*msgs.Binder) {
	return func(b *msgs.Binder) {
		b.Float("ll_point.latitude", &p.Latitude)
		b.Float("ll_point.longitude", &p.Longitude)
		b.Float("ll_point.altitude", &p.Altitude)
	}
}

func (r *rig) fromLL(p adapter.GeoPoint) (inMap msgs.Vector3, err error) {
	err = r.ask("fromLL", bindGeoPoint(&p), func(b *msgs.Binder) { inMap.Bind(b.At("map_point")) })
	return inMap, err
}

func TestPointsAreConvertedBetweenTheMapAndTheEarth(t *testing.T) {
	r := newRig(t, withReceiver(45, 7))
	given := adapter.GeoPoint{Latitude: 45 + 100/degreeNorth, Longitude: 7 + 20/degreeEast, Altitude: 3}
	inMap, err := r.fromLL(given)
	if err != nil || math.Hypot(inMap.X-100, inMap.Y+20) > 1e-3 || inMap.Z != 3 {
		t.Fatalf("got %+v, %v", inMap, err)
	}
	var back adapter.GeoPoint
	err = r.ask("toLL", func(b *msgs.Binder) { inMap.Bind(b.At("map_point")) }, bindGeoPoint(&back))
	if miss := math.Hypot((back.Latitude-given.Latitude)*degreeNorth, (back.Longitude-given.Longitude)*degreeEast); err != nil || !(miss < 1e-6) || back.Altitude != 3 {
		t.Errorf("got %+v, %v", back, err)
	}
}

func TestAPointThatCannotBeConvertedIsNotTheOrigin(t *testing.T) {
	for _, c := range []struct {
		datum []float64
		point adapter.GeoPoint
		why   string
	}{
		{nil, adapter.GeoPoint{Latitude: 45, Longitude: 7}, "before the first fix"},
		{[]float64{45, 7}, adapter.GeoPoint{Latitude: 7, Longitude: 45}, "too far from the datum"},
		{[]float64{45, 7}, adapter.GeoPoint{Latitude: math.NaN()}, "too far from the datum"},
	} {
		r := newRig(t, withReceiver(c.datum...))
		if inMap, err := r.fromLL(c.point); err == nil || !math.IsNaN(inMap.X) {
			t.Errorf("%+v gave %+v, %v", c.point, inMap, err)
		}
		r.expectLoggedOnce("fromLL", c.why)
	}
}

func TestWithoutAReceiverTheConversionsAreLeftToOtherNodes(t *testing.T) {
	if services := newRig(t).Services(); slices.ContainsFunc(services, func(s node.Service) bool { return s.Name == "fromLL" }) {
		t.Error("fromLL is offered")
	}
}

func TestThePoseIsPublishedAsAFix(t *testing.T) {
	r := newRig(t, withoutMap, withReceiver(45, 7))
	r.run(10*time.Second, r.sendFix)
	var fix msgs.NavSatFix
	r.decode(node.OutputFix, fix.Bind)
	pose := r.lastPose()
	miss := math.Hypot((fix.Latitude-r.satellites.Latitude)*degreeNorth, (fix.Longitude-r.satellites.Longitude)*degreeEast)
	if miss > 0.05 || fix.Header.Stamp != pose.Header.Stamp || fix.Header.Frame != "base_link" || math.Abs(fix.Covariance[4]/pose.Covariance[0]-1) > 1e-9 {
		t.Errorf("the fix %+v is %.3f m off; the pose is %+v", fix, miss, pose)
	}
}
