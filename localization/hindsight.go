package localization

import (
	"time"

	"landmark_ekf/localization/offline"
	"landmark_ekf/localization/offline/survey"
)

// Smooth returns the best estimate in hindsight at each of the stamps, which must ascend. The measurements may be in any order,
// and a *GivenPose among them stands for a call of SetPose.
// Stamps at which the robot cannot be placed get a state without a pose. Time and memory are linear in the recording.
func Smooth(config Config, measurements []Measurement, stamps []Time) ([]Estimate, error) {
	return offline.Smooth(config, measurements, stamps)
}

// Survey places every landmark that was sighted. The frame is that of a source of fixes, else of config.Map,
// else of config.InitialPose, else of the odometry. Landmarks of config.Map that were not seen are returned unchanged.
// Things that moved about are left out, and a map that cannot be trusted is an error.
// A new Sigma is that of a landmark's place among the others: an error of frame or
// scale that they all share does no harm to a robot that localizes against them.
func Survey(config Config, measurements []Measurement) ([]Surveyed, error) {
	result, err := SurveyDrives(config, measurements)
	if err != nil {
		return nil, err
	}
	return result.Landmarks, nil
}

// SurveyDrives is Survey for one drive or several, which must overlap unless fixes place them. config.InitialPose is that of the first.
// A fault of one drive is a *DriveError. A map that cannot be trusted is returned too, with an error that says why.
func SurveyDrives(config Config, drives ...[]Measurement) (*SurveyResult, error) {
	return survey.Run(config, drives)
}

// ClockOffset returns how far ahead of the motion sensors' clock that of a sensor has turned out to be. Only the order in which
// measurements arrive can show that, so take it off their stamps before Smooth.
func (e *Estimator) ClockOffset(sensor int) time.Duration { return e.engine.ClockOffset(sensor) }
