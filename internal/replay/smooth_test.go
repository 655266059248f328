package replay

import (
	"testing"

	"landmark_ekf/localization"
)

func TestHindsightYieldsOnlyToALiveNodeThatLongDisagrees(t *testing.T) {
	for name, c := range map[string]struct {
		wrongFrom, wrongTo, lostFrom int // s
		firstWithdrawn, withdrawn    int
	}{
		"a slip that the node sees late": {20, 25, 100, 0, 0},
		"another row until the end":      {20, 100, 100, 19, 81},
		"another row for a while":        {20, 40, 100, 19, 35},
		"lost for good":                  {0, 0, 70, 69, 31},
	} {
		smoothed, live := make([]localization.Estimate, 100), make([]livePose, 100)
		for i := range smoothed {
			smoothed[i].Stamp, smoothed[i].State, live[i].state = localization.Time(i)*1e9, localization.Tracking, localization.Tracking
			if i >= c.wrongFrom && i < c.wrongTo {
				smoothed[i].Pose.X = 4
			}
			if i >= c.lostFrom {
				live[i].state = localization.Lost
			}
		}
		withdrawDisputed(smoothed, live)
		for i, e := range smoothed {
			if want := i >= c.firstWithdrawn && i < c.firstWithdrawn+c.withdrawn; e.State.HasPose() == want {
				t.Errorf("%s: the state at %d s is %v", name, i, e.State)
				break
			}
		}
	}
}
