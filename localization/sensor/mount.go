package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
)

const (
	// The prior sigma of a mount's place, in m, and of its yaw, in rad: where the mount is stated, and where it is not.
	defaultMountSigma, unstatedMountSigma     = 0.015, 0.3
	defaultBearingSigma, unstatedBearingSigma = 0.06, 0.15
	// minLever is the height of a landmark above or below the sensor, in m, from which the sensor's tilt matters.
	minLever = 0.5
)

// motionStates lists, in ascending order, the calibration states of a sensor that only the robot's motion reveals.
type motionStates struct {
	list  [4]int
	count int
}

// ByMotion returns those states. The caller must not change the list.
func (m *motionStates) ByMotion() []int { return m.list[:m.count] }

func (m *motionStates) note(state int) int {
	m.list[m.count], m.count = state, m.count+1
	return state
}

// addMountError declares an error of the mount. Where that is unstated, a sigma that the user has left alone widens.
func (s *LandmarkSensor) addMountError(b *belief.Belief, prior *belief.Prior, mount *Mount, usual, wide float64) int {
	state := b.AddCalibration(s.owner, prior)
	if mount.Unstated && prior.Sigma == usual {
		b.Widen(s.note(state), wide)
	}
	return state
}

// declareLean adds the states for a sensor's tilt, once it sees a landmark well above or below it.
// They have taken up any steady error of the levelling, so a step in that is a step in them.
func (s *LandmarkSensor) declareLean(b *belief.Belief, sighting *Sighting, mount *Mount) {
	if step := mount.Relevelled - s.relevelled; step > 0 && s.leanX != 0 && b.Prior(s.leanX).Sigma > 0 {
		b.AddCovariance(s.leanX, s.leanX, step)
		b.AddCovariance(s.leanY, s.leanY, step)
	}
	s.lever, s.relevelled = s.steadyHeight(sighting.Height), mount.Relevelled
	if s.leanX == 0 && math.Abs(sighting.Height) > minLever {
		s.leanX, s.leanY = b.AddCalibration(s.owner, &s.config.MountLeanX), b.AddCalibration(s.owner, &s.config.MountLeanY)
	}
}

// steadyHeight is a landmark's height, or the last one's if that is about the same. Noise in a lever would seem to tell
// a tilt from an offset of the mount (errors in variables).
func (s *LandmarkSensor) steadyHeight(seen float64) float64 {
	if math.Abs(seen-s.lever) < 0.15*math.Abs(s.lever) {
		return s.lever
	}
	return seen
}

// mountAt returns the sensor's place on the base. One that leans sees a high landmark as if it stood off to that side.
func (s *landmarkStates) mountAt(x []float64, stated *geometry.Pose, height float64) (forward, left float64) {
	forward, left = stated.X+x[s.mountX], stated.Y+x[s.mountY]
	if s.leanX != 0 {
		forward, left = forward+height*x[s.leanX], left+height*x[s.leanY]
	}
	return forward, left
}

// addLean appends the derivatives by the tilt, given the columns of H that hold those by the mount's place.
func (m *rangeBearing) addLean(H *ekf.Jacobian, mountColumn int) {
	if h, byX, byY := m.sighting.Height, &H.Column[mountColumn], &H.Column[mountColumn+1]; m.leanX != 0 {
		H.Add(m.leanX, h*byX[0], h*byX[1], 0)
		H.Add(m.leanY, h*byY[0], h*byY[1], 0)
	}
}
