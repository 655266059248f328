package survey_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/survey"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/localization"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pairs returns the places of the landmarks that both maps have, as x + iy.
func pairs(surveyed []localization.Landmark, truth *localization.Map) (found, actual []complex128) {
	for _, l := range surveyed {
		if i, known := truth.Find(l.ID); known {
			found, actual = append(found, complex(l.X, l.Y)), append(actual, complex(truth.Landmarks()[i].X, truth.Landmarks()[i].Y))
		}
	}
	return found, actual
}

func mean(points []complex128) (sum complex128) {
	for _, p := range points {
		sum += p / complex(float64(len(points)), 0)
	}
	return sum
}

// aligned returns found, moved onto actual by least squares.
func aligned(found, actual []complex128, withScale bool) (moved []complex128) {
	from, to := mean(found), mean(actual)
	var turn, size complex128
	for i := range found {
		turn, size = turn+(actual[i]-to)*cmplx.Conj(found[i]-from), size+(found[i]-from)*cmplx.Conj(found[i]-from)
	}
	if !withScale {
		size = complex(cmplx.Abs(turn), 0)
	}
	for _, p := range found {
		moved = append(moved, to+(p-from)*turn/size)
	}
	return moved
}

func rms(found, actual []complex128) float64 {
	sum := 0.0
	for i := range found {
		sum += math.Pow(cmplx.Abs(found[i]-actual[i]), 2)
	}
	return math.Sqrt(sum / float64(len(found)))
}

func TestRealRecordingsAreSurveyedWithNoMap(t *testing.T) {
	limits := map[string]float64{"woods": 0.012}
	for robot := 1; robot <= 5; robot++ {
		limits[fmt.Sprint("mrclam6-robot", robot)] = 0.02
	}
	for name, limit := range limits {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := testenv.Data(t, "truth", name)
			truth := must(mapfile.Read(folder + "/landmarks.csv"))
			result := must(must(survey.Open([]string{folder + "/bag"}, node.DefaultSetup(), survey.Options{})).Run())
			found, actual := pairs(result.Map(), truth)
			miss := rms(aligned(found, actual, name != "woods"), actual) // a camera's range has an unknown scale
			t.Logf("%s: %d of %d landmarks and %d others, %.4f m RMS", name, len(found), len(truth.Landmarks()), len(result.Landmarks)-len(found), miss)
			if name != "woods" && len(result.LeftOut) < 3 {
				t.Errorf("left out %v, want the other robots", result.LeftOut)
			}
			if !(miss <= limit) || len(found) < len(truth.Landmarks()) {
				t.Errorf("want every landmark, within %g m RMS", limit)
			}
		})
	}
}
