package engine

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
)

// Exact is the variance of a pose that defines its own frame.
const Exact = 1e-8

// SetPose queues a pose of the base, at the clock. A zero variance takes the configured initial sigma.
func (e *Engine) SetPose(pose geometry.Pose, covariance geometry.Covariance) {
	xy := num.Square(e.config.InitialSigmaXY)
	assumed, stated := mat3.Diagonal(xy, xy, num.Square(e.config.InitialSigmaYaw)), mat3.Matrix(covariance)
	for i := range stated {
		if stated[i][i] == 0 {
			stated[i][i] = assumed[i][i]
		}
	}
	if _, ok := stated.Cholesky(belief.PoseStates); !ok || !num.Within(reading.MaxVariance, stated[0][0], stated[1][1], stated[2][2]) {
		stated = *assumed
	}
	e.queuePose(e.clock, geometry.Pose{}.Compose(pose), &stated)
}

func (e *Engine) queuePose(stamp geometry.Time, pose geometry.Pose, covariance *mat3.Matrix) {
	if opened, _ := e.enqueue(stamp, setPose); opened != nil {
		opened.Fix.Pose, opened.Fix.Covariance = pose, *covariance
	}
}

// Relocalize queues the command to give up the pose, at the clock.
func (e *Engine) Relocalize() { e.enqueue(e.clock, relocalize) }

// startFrom adopts the frame of the first odometry reading. Without a global sensor or a given pose, that is the frame of every pose.
func (e *Engine) startFrom(stamp geometry.Time, r *motion.Odometry) {
	var pose geometry.Pose
	if r.HasPose {
		pose = geometry.Pose{}.Compose(r.Pose)
	}
	e.continuous.anchor(pose, e.state.Filter().Motion.Reckoning().Pose)
	if e.global || e.config.InitialPose != nil || e.state.Located() {
		return
	}
	covariance := mat3.Diagonal(Exact, Exact, Exact)
	if e.sensors.HasHeading() {
		covariance[belief.Yaw][belief.Yaw] = num.Square(math.Pi)
	}
	if e.started {
		stamp = max(stamp, e.now())
	}
	e.queuePose(stamp, pose, covariance)
}

// SetMap replaces the map from the clock on. Readings that are stamped before that are too late from then on.
func (e *Engine) SetMap(landmarks *landmark.Map) {
	e.Advance(e.clock)
	e.config.Map = landmarks
	e.state.MapChanged()
	e.forbidRewinds()
}
