package integrity

import (
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/sensor"
)

// probation is for how long after its first correction a given pose is still judged, once nothing else doubts it.
const probation = 3 * time.Second

// givenPose is the standing of a pose that was set from outside. It is only a hypothesis.
type givenPose struct {
	// It is audited by searches until one of them, or two landmarks, bear it out. Ranges or fixes alone would bend to a wrong one.
	audited, fittedOne bool
	fitted             int // the landmark that fitted it

	// While it is judged, the estimate is held against the pose as it stood before its first correction.
	judged                        bool
	since                         geometry.Time
	pose                          geometry.Pose
	from                          motion.Reckoning
	positionVariance, yawVariance float64
}

func (g *givenPose) note(f *filter.Filter) {
	b := &f.Belief
	g.judged, g.since, g.pose, g.from = g.audited, f.Time(), b.Pose(), *f.Motion.Reckoning()
	g.positionVariance, g.yawVariance = max(b.Variance(belief.X), b.Variance(belief.Y)), b.Variance(belief.Yaw)
}

// bearOut takes an observation that fitted.
func (g *givenPose) bearOut(o *sensor.Observation) {
	if o.Fix.HasYaw || o.Sighting.IsPoint() && g.fittedOne && g.fitted != o.Landmark {
		g.audited = false
	} else if o.Sighting.IsPoint() {
		g.fittedOne, g.fitted = true, o.Landmark
	}
}

// judgeGivenPose watches the corrections to a given pose. If they go far beyond its covariance, it was wrong.
func (w *watchdog) judgeGivenPose(f *filter.Filter) {
	given, now := &w.given, f.Motion.Reckoning()
	if given.judged = given.judged && (given.audited || f.Time().Sub(given.since) < probation); !given.judged {
		return
	}
	driven := given.from.Pose.Between(now.Pose)
	miss := given.pose.Compose(driven).Between(f.Belief.Pose())
	positionDrift, yawDrift := now.DriftSince(&given.from)
	positionDrift += given.yawVariance * (num.Square(driven.X) + num.Square(driven.Y))
	position, yaw := num.Square(miss.X)+num.Square(miss.Y), num.Square(miss.Yaw)
	if position/(given.positionVariance+positionDrift)+yaw/(given.yawVariance+yawDrift) < samePoseGate {
		return
	}
	f.Belief.Forget()
	f.Belief.AddPoseNoise(mat3.Diagonal(position, position, yaw))
	if given.audited {
		w.state, w.disproved = Lost, true
	}
	w.given = givenPose{}
}
