package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"

	"landmark_ekf/internal/testenv"
)

func TestAGoalBoundsTheRatioOrElseTheValue(t *testing.T) {
	got := table([]row{
		{"step", quantity{9e-7, "s"}, "dense", quantity{13.5e-6, "s"}, 0.07},
		{"replay", quantity{0.133, "s"}, "bare", quantity{0.019, "s"}, 6},
		{what: "memory", measured: quantity{120, "MB"}, goal: 100},
		{what: "empty", measured: quantity{math.NaN(), "s"}, goal: 1},
		{what: "tune", measured: quantity{12.34, "s"}, goal: noGoal},
	})
	want := `| What   | ekf_node | Baseline       | Ratio | Goal     |        |
| ------ | -------- | -------------- | ----- | -------- | ------ |
| step   | 0.900 µs | 13.5 µs, dense | 0.067 | ≤ 0.07   | met    |
| replay | 133 ms   | 19.0 ms, bare  | 7.00  | ≤ 6      | missed |
| memory | 120 MB   |                |       | ≤ 100 MB | missed |
| empty  | NaN s    |                |       | ≤ 1 s    | missed |
| tune   | 12.3 s   |                |       |          |        |
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachPartRewritesItsOwnBlockOfThePage(t *testing.T) {
	page, err := os.ReadFile(testenv.Root("docs", "speed.md"))
	path := filepath.Join(t.TempDir(), "speed.md")
	if err != nil || os.WriteFile(path, page, 0o644) != nil {
		t.Fatal(err)
	}
	for _, name := range append(partNames(), partNames()...) {
		if err := rewritePage(path, map[string]string{name: "table of " + name + "\n"}); err != nil {
			t.Fatal(err)
		}
	}
	page, _ = os.ReadFile(path)
	for _, name := range partNames() {
		if strings.Count(string(page), "table of "+name+"\n") != 1 || !strings.Contains(string(page), "### `"+name+"`") {
			t.Errorf("%s has lost its table or its heading, or has two tables", name)
		}
	}
}

func TestTheBaselineIsAWorkingFilter(t *testing.T) {
	filter := newDenseEKF()
	filter.x.SetVec(0, 0.3) // the robot stands at the origin
	for range 50 {
		for _, landmark := range [][2]float64{{0, 2}, {3, 0}} {
			filter.predict(0, 0)
			if err := filter.sight(landmark[0], landmark[1], landmark[0]+landmark[1], math.Atan2(landmark[1], landmark[0])); err != nil {
				t.Fatal(err)
			}
		}
	}
	if miss := mat.Norm(filter.x.SliceVec(0, 3), 2); miss > 0.005 || filter.p.At(0, 0) > 0.01 {
		t.Errorf("%.4f from the truth, with variance %.4f", miss, filter.p.At(0, 0))
	}
}

func TestADriveThatEndsElsewhereIsNotTimed(t *testing.T) {
	run, err := record(room(3))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := run.costs(); err != nil {
		t.Error(err)
	}
	run.end.X++
	if _, err := run.costs(); err == nil {
		t.Error("a wrong estimate was timed")
	}
}
