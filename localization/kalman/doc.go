// Package kalman holds Gaussians and general filters: linear, extended and unscented, with a smoother.
// Unicycle, the three-state EKF for a robot among landmarks, is the place to start. The package knows nothing of ekf_node's estimator.
//
// Every covariance that it returns is symmetric, and stays positive definite when its inputs are: updates use
// the Joseph form, and sigma points have no negative weight in a covariance. Entries declared as angles are wrapped
// in residuals and means. A step that fails leaves its filter unchanged. Sizes that do not fit
// are a mistake in the program, and panic as they do in gonum.
//
// The filters use gonum matrices and allocate. WrapAngle and Linearizer do not, and suit a hot path.
package kalman
