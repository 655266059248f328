package main

import (
	"math"
	"testing"
	"time"

	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// The robot reverses along x, and exact sightings come at and between the odometry's stamps. One that is
// fused at the wrong moment pulls the pose away, and one that is left out leaves the wrong start in place.
func TestTheTextbookEKFFusesEachSightingAtItsStamp(t *testing.T) {
	for name, lag := range map[string]time.Duration{"at": 0, "between": 200 * time.Millisecond} {
		in := textbookInput{config: localization.DefaultConfig()}
		in.config.InitialPose = &localization.Pose{X: 0.2}
		var err error
		if in.config.Map, err = localization.NewMap([]localization.Landmark{{ID: "1", X: 5}}); err != nil {
			t.Fatal(err)
		}
		for elapsed := time.Duration(0); elapsed < 10*time.Second; elapsed += 400 * time.Millisecond {
			stamp, pose := localization.Time(elapsed), localization.Pose{X: -elapsed.Seconds()}
			scan := &localization.Sightings{List: []localization.Sighting{{ID: "1", HasRange: true, Range: 5 + (elapsed + lag).Seconds()}}}
			in.track = append(in.track, truth.Sample{Stamp: stamp, Pose: pose})
			in.measurements = append(in.measurements,
				localization.Measurement{Stamp: stamp, Reading: &localization.Odometry{HasPose: true, Pose: pose}},
				localization.Measurement{Stamp: stamp.Add(lag), Reading: scan})
		}
		if score, err := in.score(guessed); err != nil || score.Poses == 0 || score.Final > 0.005 {
			t.Errorf("with sightings %s the odometry's stamps: %+v, %v", name, score, err)
		}
	}
}

func TestTuningFindsTheLeastCost(t *testing.T) {
	best, _, err := descend(guessed, func(s settings) (float64, error) {
		return 1 + math.Abs(math.Log(s.Range/7)) + math.Abs(math.Log(s.Turn/0.001)) + math.Abs(s.gate-0.99), nil
	})
	if err != nil || math.Abs(best.Range/7-1) > 0.2 || math.Abs(best.Turn/0.001-1) > 0.2 || best.gate != 0.99 {
		t.Errorf("found %+v, %v", best, err)
	}
}
