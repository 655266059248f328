// Package localization estimates a ground robot's planar pose from odometry, gyros, landmark sightings and
// absolute fixes, and learns each sensor's calibration and noise as it drives. It knows no ROS, reads no clock
// and does no I/O. docs/model.md gives the equations, and docs/architecture.md a tour of the packages below this one.
// Of those, only kalman has a stable API.
//
// Invariants:
//   - Time is integer nanoseconds from stamps. The same calls give the same results, bit for bit.
//   - All that is estimated is one value that can be copied, so a late message is fused at its stamp.
//   - No reading, however wrong, makes an Estimate non-finite or its covariance indefinite.
//   - Memory is bounded by Config.History, and a step allocates nothing once the buffers have filled.
package localization
