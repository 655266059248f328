package integrity

import (
	"testing"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/landmark"
)

func TestTheMapMayChangeWhileTwoPosesFarApartLeaveTheRobotLost(t *testing.T) {
	config := filter.DefaultConfig()
	config.Map, _ = landmark.NewMap(nil)
	sensors := filter.NewSensors(&config)
	s := New(filter.New(&config, &sensors, filter.Options{}), Options{}, nil)
	sure := mat3.Diagonal(1e-4, 1e-4, 1e-4)
	s.SetPose(geometry.Pose{}, sure)
	s.leader().verified, s.anywhereOdds, s.startEnd = true, 0, 0
	s.spawn(s.leader(), 1).filter.ResetPose(geometry.Pose{X: 10}, sure)
	s.normalize()
	s.considerElsewhere()
	if s.conclude(); s.Located() || s.anywhere != nil {
		t.Fatal("the robot should be lost, with no search under way")
	}

	s.MapChanged()
	if state := s.State(0); state != Lost || s.anywhere == nil {
		t.Errorf("the robot is %v, and should be lost and searching the new map", state)
	}
}
