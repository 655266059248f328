// Package filter is one Kalman filter of the robot: predict, associate, update, learn noise. A [Filter] holds everything
// that a reading can change, and [Filter.CopyFrom] copies all of it.
//
// A filter does not judge itself. Whether it has a pose, and which readings to believe, is up to its [Monitor].
package filter
