package survey

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/sensor"
)

// drive is one recording. Each has its own calibration, since a gyro's bias or a payload may differ from one to the next.
type drive struct {
	// belief has the layout of states that the filter's models expect. Its mean is the calibration as it stands,
	// and its variances stay those of the priors.
	belief           belief.Belief
	priors           []float64 // the mean of each state's prior
	landmarkSensors  []sensor.LandmarkSensor
	fixSensors       []sensor.FixSensor
	levels           levels
	slip, speedScale int // states

	commanded bool // the odometry is only the command

	declared   int // states at the end of the reckoning. A rehearsal has the same ones, as far as it goes.
	first, end int // its poses
	// frame is the drive whose first pose fixes the frame of this one, or inMap.
	frame int
	// start is where initial_pose puts the first pose, if that is what places the drive in the given map.
	start               *geometry.Pose
	hasFixes, hasYawFix bool
}

// inMap is the frame of the fixes and of the given map.
const inMap = -1

func (d *drive) setPose(p geometry.Pose) {
	d.belief.SetValue(belief.X, p.X)
	d.belief.SetValue(belief.Y, p.Y)
	d.belief.SetValue(belief.Yaw, p.Yaw)
}

// notePriors keeps the means of the states that have been declared since the last call.
func (d *drive) notePriors() { d.priors = append(d.priors, d.belief.Mean()[len(d.priors):]...) }

// resume starts the calibration from that of a rehearsal. The priors stay.
func (d *drive) resume(rehearsed *drive) {
	for _, state := range d.belief.CalibrationStates() {
		if state < rehearsed.declared && d.belief.Variance(state) > 0 && rehearsed.belief.Prior(state).Sigma == d.belief.Prior(state).Sigma {
			d.belief.SetValue(state, rehearsed.belief.Value(state))
		}
	}
}

// levels are the learnt variances of a drive's noise components, over those in its belief. The index is the noise.ID.
type levels []float64

func (l levels) of(id noise.ID) float64 {
	if int(id) < len(l) {
		return l[id]
	}
	return 1
}

func (l levels) variance(n *noise.Sum) float64 {
	return n.Variance + n.Parts[0]*(l.of(n.IDs[0])-1) + n.Parts[1]*(l.of(n.IDs[1])-1)
}
