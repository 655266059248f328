package localization

import "landmark_ekf/localization/offline"

// Smooth returns the best estimate in hindsight at each of the stamps, which must ascend. The measurements may be in any order.
// Stamps at which the robot cannot be placed get a state without a pose. Time and memory are linear in the recording.
func Smooth(config Config, measurements []Measurement, stamps []Time) ([]Estimate, error) {
	return offline.Smooth(config, measurements, stamps)
}

// Survey places every landmark that was sighted. The frame is that of a source of fixes, else of config.Map,
// else of config.InitialPose, else of the odometry. Landmarks of config.Map that were not seen are returned unchanged.
// Things that moved about are left out. A new Sigma is that of a landmark's place among the others: an error of frame or
// scale that they all share does no harm to a robot that localizes against them.
func Survey(config Config, measurements []Measurement) ([]Surveyed, error) {
	return offline.Survey(config, measurements)
}
