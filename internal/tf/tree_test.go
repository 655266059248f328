package tf

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"landmark_ekf/localization"
)

const second = localization.Time(time.Second)

func along(x float64) Transform { return Transform{Vector{X: x}, NoRotation} }

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// robot drives along x at 1 m/s for the given seconds, with a camera that looks left.
func robot(t testing.TB, seconds int) *Tree {
	tree := &Tree{}
	must(t, tree.SetStatic("/base", "camera", FromPose(localization.Pose{X: 0.5, Yaw: math.Pi / 2})), tree.SetStatic("base", "/imu", along(-1)))
	for i := range 10*seconds + 1 {
		must(t, tree.Set("odom", "base", localization.Time(i)*second/10, along(float64(i)/10)))
	}
	return tree
}

func expectX(t *testing.T, tree *Tree, stamp localization.Time, x float64, gap time.Duration) {
	t.Helper()
	if found, ok := tree.Lookup("odom", "base", stamp); !ok || found.Static || !same(found.Transform, along(x)) || found.Gap != gap {
		t.Errorf("at %d: %+v, %v; want x %v and gap %v", stamp, found, ok, x, gap)
	}
}

func TestLookupInterpolatesAndSaysWhenItCannot(t *testing.T) {
	tree := robot(t, 60)
	expectX(t, tree, 55*second+second/40, 55.025, 0)
	expectX(t, tree, 60*second, 60, 0)
	expectX(t, tree, 62*second, 60, 2*time.Second)
	expectX(t, tree, 40*second, 49.9, -9900*time.Millisecond)
}

func TestLookupJoinsBranchesBelowTheirAncestor(t *testing.T) {
	tree := robot(t, 1)
	found, ok := tree.Lookup("/camera", "imu", 99*second)
	if !ok || !found.Static || found.Gap != 0 || !near(found.Translation, Vector{Y: 1.5}) {
		t.Errorf("%+v, %v", found, ok)
	}
	if found, _ := tree.Lookup("camera", "odom", second); !near(found.Translation, Vector{Y: 1.5}) {
		t.Errorf("%+v", found)
	}
	if _, ok := tree.Lookup("map", "base", 0); ok {
		t.Error("map is joined to nothing")
	}
	if edge, _ := tree.Parent("/base"); edge != (Edge{Parent: "odom", Child: "base", Stamp: second}) {
		t.Errorf("%+v", edge)
	}
}

func TestLateAndRepeatedStampsTakeTheirPlace(t *testing.T) {
	tree := &Tree{}
	for _, s := range []struct{ stamp, x float64 }{{3, 30}, {1, 10}, {2, 0}, {2, 22}} {
		must(t, tree.Set("odom", "base", localization.Time(s.stamp)*second, along(s.x)))
	}
	expectX(t, tree, 3*second/2, 16, 0)
}

func TestAStrayStampCostsNothingAndAJumpIsFollowed(t *testing.T) {
	for _, jump := range []localization.Time{1e8 * second, -1e8 * second, math.MaxInt64 - 2*second, math.MinInt64} {
		tree := robot(t, 20)
		must(t, tree.Set("odom", "base", jump, along(-1)))
		expectX(t, tree, 15*second, 15, 0)
		expectX(t, tree, 21*second, 20, time.Second)
		must(t, tree.Set("odom", "base", 21*second, along(21)), tree.Set("odom", "base", 22*second, along(22)))
		expectX(t, tree, 15*second, 15, 0)

		must(t, tree.Set("odom", "base", jump, along(0)), tree.Set("odom", "base", jump+2*second, along(2)))
		expectX(t, tree, jump+second, 1, 0)
	}
}

func TestBadTransformsAreRefusedAndChangeNothing(t *testing.T) {
	tree := robot(t, 1)
	for _, test := range []struct {
		parent, child string
		transform     Transform
		want          error
	}{
		{"odom", "base", Transform{}, ErrTransform},
		{"odom", "base", along(math.NaN()), ErrTransform},
		{"odom", "base", along(1e300), ErrTransform},
		{"odom", "base", Transform{Rotation: Rotation{W: math.Inf(1)}}, ErrTransform},
		{"/", "base", Identity, ErrFrameName},
		{"odom", strings.Repeat("x", MaxNameLength+1), Identity, ErrFrameName},
		{"base", "/base", Identity, ErrCycle},
		{"camera", "odom", Identity, ErrCycle},
	} {
		if err := tree.Set(test.parent, test.child, second, test.transform); !errors.Is(err, test.want) {
			t.Errorf("%+v: %v", test, err)
		}
		expectX(t, tree, second, 1, 0)
	}
}

func TestAWrongEdgeThatFellSilentGivesWay(t *testing.T) {
	tree := &Tree{}
	must(t, tree.Set("base", "odom", 0, Identity), tree.Set("odom", "base", 11*second, along(1)))
	expectX(t, tree, 11*second, 1, 0)
}

func TestResetKeepsTheMounts(t *testing.T) {
	tree := robot(t, 1)
	tree.Reset()
	if edges := fmt.Sprint(tree.Edges()); edges != "[{base camera true 0} {base imu true 0}]" || tree.growth != 0 {
		t.Error(edges, tree.growth)
	}
}

func TestFloodsAreBoundedAndSpareWhatIsInUse(t *testing.T) {
	tree := robot(t, 1)
	tree.Lookup("odom", "camera", 0)
	for i := range 5 * MaxFrames {
		must(t, tree.Set("base", fmt.Sprint("tag", i), 0, Identity))
	}
	if _, ok := tree.Lookup("base", "imu", 0); !ok {
		t.Error("stamped frames displaced a mount")
	}
	for i := range 5 * MaxFrames {
		must(t, tree.SetStatic("base", fmt.Sprint("bolt", i), Identity))
	}
	for i := range 2 * maxGrowth {
		must(t, tree.Set("base", fmt.Sprint("fast", i%20), localization.Time(i), Identity))
	}
	samples := 0
	for _, e := range tree.edges {
		samples += len(e.history.ring)
	}
	if _, ok := tree.Lookup("odom", "camera", 0); !ok || len(tree.edges) > 2*MaxFrames || samples > maxGrowth+MaxFrames*minEdgeSamples {
		t.Errorf("camera found: %v, with %d frames and %d samples", ok, len(tree.edges), samples)
	}
}

func TestAnyStreamLeavesASoundTree(t *testing.T) {
	frame := rapid.SampledFrom([]string{"a", "/a", "b", "c", "d", "e"})
	stamps := rapid.OneOf(rapid.Int64(), rapid.Int64Range(0, 30e9))
	rapid.Check(t, func(t *rapid.T) {
		tree := &Tree{}
		for range 60 {
			a, b, stamp := frame.Draw(t, "a"), frame.Draw(t, "b"), localization.Time(stamps.Draw(t, "stamp"))
			transform := drawTransform(t)
			err := tree.Set(a, b, stamp, transform)
			if rapid.IntRange(0, 9).Draw(t, "static") == 9 {
				err = tree.SetStatic(a, b, transform)
			}
			if found, ok := tree.Lookup(b, a, stamp); err == nil && (!ok || found.Gap != 0 || !same(found.Inverse(), transform)) {
				t.Fatalf("set %+v, found %+v", transform, found)
			}
			found, _ := tree.Lookup(frame.Draw(t, "c"), a, localization.Time(stamps.Draw(t, "when")))
			if _, finite := found.Normalized(); !finite {
				t.Fatalf("%+v", found)
			}
		}
	})
}

func step(tree *Tree, stamp localization.Time) bool {
	err := tree.Set("/odom", "base", stamp, Transform{Rotation: FromYaw(float64(stamp) / 1e9)})
	_, ok := tree.Lookup("odom", "camera", stamp-second/25)
	return ok && err == nil
}

func TestKnownFramesAllocateNothing(t *testing.T) {
	tree, stamp := robot(t, 20), 20*second
	if allocations := testing.AllocsPerRun(1000, func() { stamp += second / 10; step(tree, stamp) }); allocations > 0 {
		t.Error(allocations)
	}
}

func BenchmarkSetAndLookup(b *testing.B) {
	tree := robot(b, 20)
	for stamp := 20 * second; b.Loop(); stamp += second / 10 {
		if !step(tree, stamp) {
			b.Fatal("lost the camera")
		}
	}
}
