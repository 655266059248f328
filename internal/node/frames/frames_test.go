package frames_test

import (
	"testing"

	"landmark_ekf/internal/node/frames"
)

func TestTheBestOdometryNamesTheFrames(t *testing.T) {
	r := frames.NewResolver(frames.Names{Map: "map"}, true)
	for _, step := range []struct {
		rank, times int
		base, want  string
	}{
		{0, 1, "", "base_link"}, // a twist names no frame
		{1, 1, "camera", "camera"},
		{0, 1, "body", "body"},
		{1, 20, "camera", "body"},
		{0, 9, "renamed", "body"},
		{0, 1, "renamed", "renamed"},
	} {
		for range step.times {
			r.Observe(step.rank, "odom", step.base)
		}
		if r.Base() != step.want {
			t.Errorf("after %+v the base is %s", step, r.Base())
		}
	}
}

func TestParametersWinAndClashesAreFound(t *testing.T) {
	for _, global := range []bool{true, false} {
		r := frames.NewResolver(frames.Names{Map: "map", Base: "mine"}, global)
		r.Observe(0, "map", "body") // odometry that is labelled with the map frame
		if r.Base() != "mine" || r.AreDistinct() == global {
			t.Errorf("global %t: %+v", global, r.Names())
		}
	}
}
