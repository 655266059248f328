package localization_test

import (
	"fmt"
	"math"
	"time"

	"landmark_ekf/localization"
)

// A robot that is not told where it starts drives along x at 0.5 m/s, on wheels that report 5 % too much.
func Example() {
	landmarks := []localization.Landmark{{ID: "door", X: 4, Y: 3}, {ID: "pillar", X: 9, Y: -2}, {ID: "shelf", X: 14, Y: 4}}
	config := localization.DefaultConfig()
	config.Map, _ = localization.NewMap(landmarks)
	config.Sensors = []localization.Sensor{
		{Name: "wheels", Model: localization.DefaultOdometry()},
		{Name: "scanner", Model: localization.DefaultLandmarks()},
	}
	estimator, _ := localization.New(config)

	for step := range 201 {
		stamp, x := localization.Time(time.Duration(step)*100*time.Millisecond), 2+0.05*float64(step)
		wheels := localization.Odometry{HasTwist: true, Twist: localization.Twist{Forward: 0.525}}
		estimator.Add(localization.Measurement{Sensor: 0, Stamp: stamp, Reading: &wheels})

		var scan localization.Sightings
		for _, l := range landmarks {
			scan.List = append(scan.List, localization.Sighting{
				ID: l.ID, HasRange: true, Range: math.Hypot(l.X-x, l.Y-1), HasBearing: true, Bearing: math.Atan2(l.Y-1, l.X-x),
			})
		}
		estimator.Add(localization.Measurement{Sensor: 1, Stamp: stamp, Reading: &scan})
	}

	estimate := estimator.Estimate()
	fmt.Printf("%v at %.1f, %.1f\n", estimate.State, estimate.Pose.X, estimate.Pose.Y)
	for _, learnt := range estimator.Calibration() {
		if learnt.Name == "speed_scale" {
			fmt.Printf("speed_scale %.2f\n", learnt.Value)
		}
	}
	// Output:
	// tracking at 12.0, 1.0
	// speed_scale 0.95
}
