package offline

import (
	"cmp"
	"strings"
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/engine"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/offline/recording"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/relocalization"
)

// hindsight is what a live run has learnt.
type hindsight struct {
	learnt []belief.Learnt
	start  startPose
	// patchedStart is set if the first readings fitted the start only once its covariance was widened.
	patchedStart bool
	slips        []reading.Event
	suspects     []integrity.Suspect
	unaided      bool // the robot has no odometry
	// lasting is how large the slowest part of the sightings' biases is taken to be, as a share of their parameters.
	lasting float64
}

// A slip may begin some time before it shows, and turn the robot unseen: ranges and positions show that only once it drives on.
const slipLead, minSlipTurn = 1500 * time.Millisecond, 0.3 // rad

// settling is how long the competing explanations of a start are given.
const settling = 5 * time.Second

func runLive(config filter.Config, drive *recording.Recording) *hindsight {
	h := new(hindsight)
	noteSlip := func(slip reading.Event) {
		slip.Since, slip.Turn = slip.Since.Add(-slipLead), max(slip.Turn, minSlipTurn)
		h.slips = append(h.slips, slip)
	}
	e := engine.New(config, engine.Options{InOrder: true, Integrity: integrity.Options{Found: h.start.note, Slipped: noteSlip}})
	var firstTracked geometry.Time
	drive.Play(e, func() {
		f := e.State().Filter()
		if e.State().State(f.Time()) != integrity.Tracking {
			return
		}
		if !h.start.known { // a pose that is given on the way is not found
			h.start.note(f, relocalization.Result{Pose: f.Belief.Pose(), Covariance: f.Belief.PoseCovariance()})
		}
		if firstTracked = cmp.Or(firstTracked, f.Time()); f.Time().Sub(firstTracked) < settling {
			h.patchedStart = e.State().Patched()
		}
	})
	f := e.State().Filter()
	h.learnt, h.suspects, h.unaided = f.Learnt(), e.State().Suspects(), f.Motion.Unaided()
	h.lasting = lastingBias(&config, h.learnt)
	return h
}

// lastingBias goes by the size of the biases' quick part, which is what a filter learns.
func lastingBias(config *filter.Config, learnt []belief.Learnt) float64 {
	const slowOverQuick = 3
	sum, count := 0.0, 0.0
	for _, l := range learnt {
		if l.IsNoise && config.Sensors[l.Sensor].Model.Role() == reading.Landmarks && strings.Contains(l.Name, "wander") {
			sum, count = sum+l.Value/l.Given.Value, count+1
		}
	}
	return num.Square(min(slowOverQuick*sum/max(count, 1), 1)) // a sensor with next to none has no slow part either
}

// startPose is the start of the drive, reckoned back from the first pose that was found or given.
type startPose struct {
	known      bool
	pose       geometry.Pose
	covariance geometry.Covariance
}

func (s *startPose) note(f *filter.Filter, found relocalization.Result) {
	now := f.Motion.Reckoning()
	position, yaw := now.DriftSince(&motion.Reckoning{})
	yaw += found.Covariance[2][2]
	position += found.Covariance[0][0] + found.Covariance[1][1] + yaw*(num.Square(now.Pose.X)+num.Square(now.Pose.Y))
	if !s.known && yaw < num.Square(filter.MaxLinearYaw/2) { // else the drive until then is too vague to smooth
		*s = startPose{true, found.Pose.Compose(now.Pose.Inverse()), geometry.Covariance(*mat3.Diagonal(4*position, 4*position, 2*yaw))}
	}
}
