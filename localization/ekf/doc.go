// Package ekf is an extended Kalman filter for a large state whose models each read only a few of its entries.
// It knows no robots. Start with [Gaussian.Predict] and [Gaussian.Update]; package kalman has the same on dense matrices.
//
// The covariance is stored as its lower triangle, so it is symmetric by construction. No operation allocates
// once the state has stopped growing.
package ekf
