package truth

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"landmark_ekf/localization"
)

var closely = cmpopts.EquateApprox(0, 1e-6)

func at(seconds float64) localization.Time { return localization.Time(math.Round(seconds * 1e9)) }

func TestTrackInterpolatesOnlyBetweenCloseSamples(t *testing.T) {
	track := Track{{at(1), localization.Pose{Yaw: 3.1}}, {at(1.4), localization.Pose{X: 4, Yaw: -3.1}}, {at(2), localization.Pose{}}}
	got, known := track.At(at(1.2))
	if want := (localization.Pose{X: 2, Yaw: math.Pi}); !known || !cmp.Equal(got, want, closely) {
		t.Errorf("halfway across ±π: got %v, want %v", got, want)
	}
	for _, seconds := range []float64{0.9, 1.7, 2} {
		if _, known := track.At(at(seconds)); known {
			t.Errorf("the truth at %v s should be unknown", seconds)
		}
	}
}

func TestScoreTakesTheFirstPoseOfEachTenth(t *testing.T) {
	var track Track
	for i := range 16 {
		track = append(track, Sample{Stamp: at(float64(i) / 4)})
	}
	scorer := NewScorer(track)
	for _, e := range []struct{ t, x, yaw float64 }{{0.5, 3, 0}, {0.52, 100, 0}, {1.5, 1, 0.2}, {0.51, 100, 0}, {9, 100, 0}} {
		scorer.Add(localization.Estimate{Stamp: at(e.t), Pose: localization.Pose{X: e.x, Yaw: e.yaw}, Covariance: localization.Covariance{{1}, {1: 3}, {2: 1}}})
	}
	want := Score{Position: math.Sqrt(5), Heading: math.Sqrt(0.02), Spread: 2, In95: 0.5, Coverage: 0.5, Worst: 3, Final: 1, Poses: 2}
	if diff := cmp.Diff(want, scorer.Score(), closely); diff != "" {
		t.Error(diff)
	}
}

func TestNEESMatchesADenseSolve(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.SliceOfN(rapid.Float64Range(-1, 1), 12, 12).Draw(t, "values")
		var dense mat.SymDense
		dense.SymOuterK(1, mat.NewDense(3, 3, v[:9]))
		var estimate localization.Estimate
		for i := range 3 {
			dense.SetSym(i, i, dense.At(i, i)+0.01)
			for j := range 3 {
				estimate.Covariance[i][j] = dense.At(i, j)
			}
		}
		estimate.Pose = localization.Pose{X: v[9], Y: v[10], Yaw: v[11]}
		off, solved := mat.NewVecDense(3, v[9:]), new(mat.VecDense)
		if err := solved.SolveVec(&dense, off); err != nil {
			t.Fatal(err)
		}
		if got, want := Compare(estimate, localization.Pose{}).NEES, mat.Dot(off, solved); !cmp.Equal(got, want, closely) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
	indefinite := localization.Estimate{Covariance: localization.Covariance{{1, 2}, {2, 1}, {2: 1}}}
	if nees := Compare(indefinite, localization.Pose{}).NEES; !math.IsInf(nees, 1) {
		t.Errorf("an indefinite covariance gave %v", nees)
	}
}

func read(t *testing.T, text string) (Track, error) {
	path := filepath.Join(t.TempDir(), "truth.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestReadTakesFilesAsPeopleSaveThem(t *testing.T) {
	want := Track{{1700000000_250000000, localization.Pose{X: 1.5, Y: -2}}, {1700000000_500000000, localization.Pose{X: 2, Yaw: math.Pi / 2}}}
	for name, text := range map[string]string{
		"plain":       "t,x,y,yaw\n1700000000.25,1.5,-2,0\n1700000000.5,2,0,1.5707963\n",
		"spreadsheet": "\ufeffRun 3\r\nTime;X (mm);Y (mm);Yaw (deg)\r\n1700000000,5;2000;0;90\r\n\r\n1700000000,25;1500;-2000;0\r\n",
		"dropouts":    "t,x,y,yaw\n1700000000.25,1.5,-2,0\n1700000000.3,,,\n1700000000.4,NaN,NaN,NaN\n1700000000.5,2,0,1.5707963\n",
		"TUM":         "1700000000.25 1.5 -2 0 0 0 0 1\n1700000000.5 2 0 0 0 0 0.70710678 0.70710678\n",
		"TUM, titled": "# timestamp tx ty tz qx qy qz qw\n1.70000000025e+09 1.5 -2 0 0 0 0 1\n1.7000000005e+09 2 0 0 0 0 1 1\n",
		"nanoseconds": "t_ns,x,y,qx,qy,qz,qw\n1700000000250000000,1.5,-2,0,0,0,1\n1700000000500000000,2,0,0,0,1,1\n",
	} {
		got, err := read(t, text)
		sameInstant := cmp.Comparer(func(a, b localization.Time) bool { return a.Sub(b).Abs() < 500 })
		if diff := cmp.Diff(want, got, closely, sameInstant); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestReadNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "no header",
		"t,x,y\n1,2,3\n":                         "at least two",
		"t,x,y,yaw\n1,2,3,0\n":                   "at least two",
		"t,x,y,yaw\n1,2,3,0\n2,two,3,0\n":        `truth.csv:3: x is "two"`,
		"t,x,y,yaw\n1,2,3,179\n2,2,3,-179\n":     "degrees",
		"t,x,y,yaw\n1700000000250000000,2,3,0\n": "t_ns",
		"1 0 0 0 0 0 0 0\n":                      "not a rotation",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPositionsAloneAreScoredAgainstTheirEllipse(t *testing.T) {
	for _, text := range []string{"t,x,y\n1,0,0\n1.4,4,0\n", "t,x,y,yaw\n1,0,0,\n1.4,4,0,NaN\n"} {
		path := filepath.Join(t.TempDir(), "truth.csv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		track, err := Read(path)
		if err != nil {
			t.Fatal(err)
		}
		scorer := NewScorer(track)
		for i, off := range []float64{2.4, 2.5} { // the bound is at 2.45 sigma
			stamp := localization.Time(1.1e9 + float64(i)*1e8)
			scorer.Add(localization.Estimate{Stamp: stamp, Pose: localization.Pose{X: float64(1 + i), Y: off, Yaw: 3}, Covariance: localization.Covariance{{0: 1}, {1: 1}, {2: 1e-6}}})
		}
		if got := scorer.Score(); got.In95 != 0.5 || math.Abs(got.Position-2.45) > 0.01 || !math.IsNaN(got.Heading) {
			t.Errorf("%q scores %+v", text, got)
		}
	}
}
