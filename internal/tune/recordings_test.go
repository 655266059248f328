package tune_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// Each run is tuned on its first half. The second half is then replayed on its own, from its true start.
func TestTuningHelpsOnTheOtherHalfOfRealRuns(t *testing.T) {
	t.Parallel()
	var meanBefore, meanAfter float64
	for robot := 1; robot <= 5; robot++ {
		name := fmt.Sprint("mrclam6-robot", robot)
		folder := testenv.Data(t, "truth", name)
		given := load(t, "landmark_map:="+folder+"/landmarks.csv", "initial_pose:="+string(must(os.ReadFile(folder+"/start.json"))))
		measurements, _, err := replay.Measurements(folder+"/bag", given.Setup, replay.Options{})
		if err != nil {
			t.Fatal(err)
		}
		track := must(truth.Read(folder + "/truth.csv"))
		middle := (measurements[0].Stamp + measurements[len(measurements)-1].Stamp) / 2
		half := slices.IndexFunc(measurements, func(m localization.Measurement) bool {
			_, known := track.At(m.Stamp)
			return m.Stamp >= middle && known
		})
		tuned := run(t, given, measurements[:half]).Set
		before, after := score(given, measurements[half:], track), score(tuned, measurements[half:], track)
		t.Logf("%s: position %.4f to %.4f m, heading %.4f to %.4f rad, in95 %.2f to %.2f",
			name, before.Position, after.Position, before.Heading, after.Heading, before.In95, after.In95)
		if after.Position > 1.1*before.Position {
			t.Errorf("%s is more than 10 %% worse", name)
		}
		meanBefore, meanAfter = meanBefore+before.Position/5, meanAfter+after.Position/5
	}
	if t.Logf("mean: %.4f to %.4f m", meanBefore, meanAfter); meanAfter >= meanBefore {
		t.Error("tuning is no better on average")
	}
}
