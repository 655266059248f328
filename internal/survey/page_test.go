package survey_test

import (
	"errors"
	"strings"
	"testing"

	"landmark_ekf/internal/survey"
	"landmark_ekf/localization"
)

func TestIDsStayTextInThePage(t *testing.T) {
	const id = `</text><script>alert("x")</script>`
	var result survey.Result
	result.Paths = [][]localization.Pose{{{}, {X: 1}}}
	result.Landmarks = []localization.Surveyed{{Landmark: localization.Landmark{ID: id, X: 2, HasYaw: true, Yaw: 1}, Sightings: 5, Covariance: [2][2]float64{{1e-4}, {0, 1e-4}}}}
	result.LeftOut = []localization.Omission{{ID: id, Seen: []localization.Pose{{Y: 1}}}}
	var page strings.Builder
	if err := result.WritePage(&page, errors.New(id)); err != nil {
		t.Fatal(err)
	}
	// In the verdict, on the map with its tooltip, on the points left out, and in both tables.
	if text := page.String(); strings.Count(text, "&lt;script&gt;alert") != 6 || strings.Count(text, "<script>") != 1 || strings.Contains(text, "ZgotmplZ") {
		t.Errorf("the page is\n%s", text)
	}
}
