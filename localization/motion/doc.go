// Package motion is the prediction step: it preintegrates odometry and gyros, calibrates them, and moves the pose along
// the unicycle model. It knows no landmarks. Start with [Model.Predict].
//
// [Inputs] holds the readings, and all that follows from them alone. Every copy of a filter shares it.
// [Model] holds what depends on the filter, and is copied with it.
package motion
