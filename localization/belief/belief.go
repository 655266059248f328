// Package belief is what one filter believes: a Gaussian over the pose and the sensors' calibration, and the noise levels.
// A sensor declares its states when it first speaks, so a silent one costs nothing.
package belief

import (
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/internal/reuse"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/noise"
)

// The pose comes first in the state. Yaw is the direction in which the wheels roll; see motion.Model.Base.
const (
	X = iota
	Y
	Yaw
	PoseStates
)

// Options say what a belief may learn, and from where it starts.
type Options struct {
	SelfCalibration, AdaptiveNoise bool
	NoiseFloors                    noise.Floors
	// Start holds values that are known better than their parameters. Learning begins there.
	Start []Learnt
	// Resume holds values from an earlier run, with the sigmas that it had reached.
	Resume []Learnt
	// OptimalGain rules out consider updates, for a filter whose operations must all be those of a plain Kalman filter.
	OptimalGain bool
}

// Belief is the Gaussian with the meaning of its states, and the noise levels.
type Belief struct {
	ekf.Gaussian
	Noise noise.Components

	options      *Options
	calibrations []calibration
	calibrating  []int        // the state of each of calibrations
	noiseNames   []*parameter // by noise.ID
}

// A robot with wheels, an IMU and one more sensor needs no more than these, and then no copy of its belief allocates.
const usualStates, usualParameters = 48, 32

// New returns a belief that has only a pose, at the origin and with no variance.
func New(options Options) Belief {
	b := Belief{options: &options, Noise: noise.Components{Adaptive: options.AdaptiveNoise}}
	b.Reserve(usualStates)
	b.Noise.Reserve(usualParameters)
	b.calibrations, b.calibrating, b.noiseNames = make([]calibration, 0, usualParameters), make([]int, 0, usualParameters), make([]*parameter, 0, usualParameters)
	for range PoseStates {
		b.Append(0, 0)
	}
	return b
}

// CopyFrom makes b equal to other, in b's own memory.
func (b *Belief) CopyFrom(other *Belief) {
	b.Gaussian.CopyFrom(&other.Gaussian)
	b.Noise.CopyFrom(&other.Noise)
	b.options, b.noiseNames = other.options, reuse.Copy(b.noiseNames, other.noiseNames)
	b.calibrations, b.calibrating = reuse.Copy(b.calibrations, other.calibrations), reuse.Copy(b.calibrating, other.calibrating)
}

// MayConsider reports whether an update may leave some states as they are.
func (b *Belief) MayConsider() bool { return !b.options.OptimalGain }

// Pose returns the mean of the pose states.
func (b *Belief) Pose() geometry.Pose {
	return geometry.Pose{X: b.Value(X), Y: b.Value(Y), Yaw: b.Value(Yaw)}
}

// PoseCovariance returns the covariance of the pose states.
func (b *Belief) PoseCovariance() (P mat3.Matrix) {
	for i := range PoseStates {
		for j := range PoseStates {
			P[i][j] = b.Covariance(i, j)
		}
	}
	return P
}

// PositionVariance returns the sum of the variances of x and y.
func (b *Belief) PositionVariance() float64 { return b.Variance(X) + b.Variance(Y) }

// AddPoseNoise adds Q to the covariance of the pose.
func (b *Belief) AddPoseNoise(Q *mat3.Matrix) { b.AddNoise(X, PoseStates, Q) }

// ResetPose replaces the pose by one that is independent of the other states.
func (b *Belief) ResetPose(pose geometry.Pose, covariance *mat3.Matrix) {
	for i, mean := range [...]float64{pose.X, pose.Y, pose.Yaw} {
		b.Reset(i, mean, 0)
	}
	b.AddPoseNoise(covariance)
}

// WrapYaw brings the heading back into [−π, π].
func (b *Belief) WrapYaw() { b.SetValue(Yaw, kalman.WrapAngle(b.Value(Yaw))) }

// Realign follows updates that have moved the pose from before, as the invariant EKF does (Barrau and Bonnabel, 2017).
// An error of heading swings the position about the landmarks. Unless the covariance's lever moves with the position,
// the filter learns a heading that one landmark cannot show. The same holds for the scale of ranges, whose state is
// given unless it is 0. J is working memory.
func (b *Belief) Realign(before geometry.Pose, rangeScale int, J *ekf.Jacobian) {
	// A correction that turns the pose moves it along an arc, not along the tangent.
	d := geometry.Difference(b.Pose(), before)
	arc := geometry.Exp(d[X], d[Y], d[Yaw])
	b.SetValue(X, before.X+arc.X)
	b.SetValue(Y, before.Y+arc.Y)
	J.Clear(2)
	J.Add(Yaw, -arc.Y, arc.X, 0)
	if rangeScale != 0 {
		J.Add(rangeScale, -arc.X/b.Value(rangeScale), -arc.Y/b.Value(rangeScale), 0)
	}
	b.Transform(X, J)
}

// Evidence reads what the updates have shown of a state whose prior had zero mean and the given variance.
func (b *Belief) Evidence(state int, prior, weight float64) noise.Evidence {
	return noise.Evidence{Squared: num.Square(b.Value(state)) / prior, Explained: 1 - b.Variance(state)/prior, Weight: weight}
}
