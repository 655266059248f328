package poses_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/internal/node/poses"
	"landmark_ekf/localization"
)

func TestSanitize(t *testing.T) {
	for name, covariance := range map[string]localization.Covariance{
		"zero": {}, "singular": {{1, 1}, {1, 1}, {2: 1}}, "indefinite": {{1, 5, 5}, {5, 1, 5}, {5, 5, 1}},
	} {
		e := localization.Estimate{State: localization.Tracking, Covariance: covariance}
		ok, c := poses.Sanitize(&e), &e.Covariance
		if !ok || !new(mat.Cholesky).Factorize(mat.NewSymDense(3, slices.Concat(c[0][:], c[1][:], c[2][:]))) {
			t.Errorf("%s became %v", name, *c)
		}
	}
	if poses.Sanitize(&localization.Estimate{State: localization.Tracking, Pose: localization.Pose{X: math.NaN()}}) {
		t.Error("NaN passed")
	}
}
