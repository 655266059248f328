package tf

import (
	"flag"
	"math"
	"testing"

	"pgregory.net/rapid"

	"landmark_ekf/localization"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line can still override it
		panic(err)
	}
	m.Run()
}

func near(a, b Vector) bool { return a.Sub(b).Norm() < 1e-6 }

// same compares what two transforms do, since q and -q are one rotation.
func same(a, b Transform) bool {
	for _, point := range []Vector{{}, {X: 1}, {Y: 1}, {Z: 1}} {
		if !near(a.Apply(point), b.Apply(point)) {
			return false
		}
	}
	return true
}

func drawTransform(t *rapid.T) Transform {
	metres := rapid.Float64Range(-100, 100)
	angle := rapid.OneOf(rapid.Float64Range(-math.Pi, math.Pi), rapid.SampledFrom([]float64{math.Pi / 2, -math.Pi / 2, math.Pi}))
	return Transform{
		Vector{metres.Draw(t, "x"), metres.Draw(t, "y"), metres.Draw(t, "z")},
		FromRPY(angle.Draw(t, "roll"), angle.Draw(t, "pitch"), angle.Draw(t, "yaw")),
	}
}

func TestAnOpticalFrameLooksAlongZ(t *testing.T) {
	bodyFromOptical := FromRPY(-math.Pi/2, 0, -math.Pi/2) // REP 103: z forward, x right, y down
	if got := bodyFromOptical.Apply(Vector{X: 1, Y: 2, Z: 3}); !near(got, Vector{X: 3, Y: -1, Z: -2}) {
		t.Error(got)
	}
}

func TestTransformsObeyTheirAlgebra(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawTransform(t), drawTransform(t)
		v, m := b.Translation, a.Rotation.Matrix()
		row := func(i int) float64 { return Vector{m[i][0], m[i][1], m[i][2]}.Dot(v) }
		for law, holds := range map[string]bool{
			"compose":  near(a.Compose(b).Apply(v), a.Apply(b.Apply(v))),
			"inverse":  same(a.Compose(a.Inverse()), Identity),
			"matrix":   near(Vector{row(0), row(1), row(2)}, a.Rotation.Apply(v)),
			"rpy":      same(Transform{a.Translation, FromRPY(a.Rotation.RPY())}, a),
			"end of a": same(a.Interpolate(b, 0), a),
			"end of b": same(a.Interpolate(b, 1), b),
		} {
			if !holds {
				t.Errorf("%s fails", law)
			}
		}
	})
}

func TestPlanarKeepsTheHeadingOnARamp(t *testing.T) {
	got := Transform{Vector{1, 2, 3}, FromRPY(0.1, -0.09, 2.5)}.Planar()
	if !same(FromPose(got), FromPose(localization.Pose{X: 1, Y: 2, Yaw: 2.5})) {
		t.Error(got)
	}
}

func TestSlerpTakesTheShortWayAtAConstantRate(t *testing.T) {
	if yaw := FromYaw(2).Slerp(FromYaw(4-2*math.Pi), 0.25).Yaw(); math.Abs(yaw-2.5) > 1e-12 {
		t.Error(yaw)
	}
}
