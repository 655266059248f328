package poses

import (
	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// covarianceKnown is sensor_msgs/NavSatFix's COVARIANCE_TYPE_KNOWN.
const covarianceKnown = 3

// Fix publishes the position of the base as a latitude and a longitude.
type Fix struct {
	frames      *frames.Resolver
	environment *adapter.Environment
	topic       Topic
	message     msgs.NavSatFix
}

// NewFix returns a publisher that is silent while the environment has no datum.
func NewFix(names *frames.Resolver, environment *adapter.Environment, topic Topic) *Fix {
	return &Fix{frames: names, environment: environment, topic: topic}
}

// Bind ties the message to a sensor_msgs/NavSatFix.
func (f *Fix) Bind(b *msgs.Binder) { f.message.Bind(b) }

// Send publishes an estimate. The altitude is the receiver's, and no estimate, so its variance says that it is unknown.
func (f *Fix) Send(e *localization.Estimate) {
	datum := f.environment.Datum()
	if datum == nil || !f.topic.Wanted() {
		return
	}
	point, ok := datum.ToEarth(e.Pose.X, e.Pose.Y, f.environment.Altitude())
	if !ok {
		return
	}
	c := datum.EastNorth(&e.Covariance)
	f.message = msgs.NavSatFix{
		Header:   msgs.Header{Stamp: int64(e.Stamp), Frame: f.frames.Base()},
		Latitude: point.Latitude, Longitude: point.Longitude, Altitude: point.Altitude,
		Covariance: [9]float64{c[0][0], c[0][1], 0, c[0][1], c[1][1], 0, 0, 0, unknownVariance}, CovarianceType: covarianceKnown,
	}
	f.topic.Send()
}
