package params_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

const gate = "sensors.landmarks.gate"

func gateOf(set *params.Set) *float64 {
	return &set.Setup.Sensors[2].Model.(*localization.LandmarkConfig).Gate
}

func TestALiveParameterChangesInANewSetup(t *testing.T) {
	set := mustLoad(t, "")
	before := gateOf(set)
	set, err := set.Changed([]params.Change{
		{Name: gate, Value: params.Value{Type: params.Integer, Integer: 1}},
		{Name: "map_frame", Value: params.Value{Type: params.String, String: "map"}}, // as ros2 param load sends it
	})
	if p, _ := set.Get(gate); err != nil || p.Value.Double != 1 || *gateOf(set) != 1 || *before == 1 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestARefusedChangeSaysWhyAndChangesNothing(t *testing.T) {
	set := mustLoad(t, "")
	for want, change := range map[string]params.Change{
		"history cannot change while running": {Name: "history", Value: params.Number(1)},
		"did you mean " + gate:                {Name: gate + "s", Value: params.Number(1)},
		"must be from 0.5 to 1, not 2":        {Name: gate, Value: params.Number(2)},
		`must be a number, not "NaN"`:         {Name: gate, Value: params.Number(math.NaN())},
		"gate must be a number":               {Name: gate, Value: params.Value{Type: params.Bool}},
		"cannot be unset":                     {Name: gate},
	} {
		_, err := set.Changed([]params.Change{{Name: gate, Value: params.Number(0.6)}, change})
		if err == nil || !strings.Contains(err.Error(), want) || *gateOf(set) == 0.6 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func running(t *testing.T, text string) *params.Set {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "a.csv", "id,x,y\n1,2,3\n")
	write(t, "p.yaml", text)
	set, err := loadFlags("--params-file", "p.yaml")
	if err != nil {
		t.Fatal(err)
	}
	set.GoLive()
	return set
}

func TestTheMapIsReadAgainOrRefused(t *testing.T) {
	set := running(t, "landmark_map: a.csv")
	write(t, "a.csv", "id,x,y\n1,2,3\n2,4,5\n")
	write(t, "bad.csv", "id,x,y\n1,2,three\n")
	change := func(set *params.Set, path string) (*params.Set, error) {
		return set.Changed([]params.Change{{Name: params.LandmarkMap, Value: params.Text(path)}})
	}
	if next, err := change(set, "a.csv"); err != nil || len(next.Setup.Estimator.Map.Landmarks()) != 2 || len(set.Setup.Estimator.Map.Landmarks()) != 1 {
		t.Errorf("got %+v, %v", next, err)
	}
	for path, want := range map[string]string{"bad.csv": "bad.csv:2", "none.csv": "the old map stays in use", "": "cannot be emptied"} {
		if _, err := change(set, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := change(running(t, "history: 2"), "a.csv"); err == nil || !strings.Contains(err.Error(), "started with a map") {
		t.Errorf("got %v", err)
	}
}

func TestSensorsKeepTheirPlacesWhenTheyAreSwitched(t *testing.T) {
	set := running(t, "sensors: {wheels: {kind: odometry, topic: odom}, imu: {enabled: false}, gnss: {enabled: false}}")
	enable := func(sensor string, on bool) params.Change {
		return params.Change{Name: params.SensorParameter(sensor, "enabled"), Value: params.Truth(on)}
	}
	next, err := set.Changed([]params.Change{enable("imu", true), enable("wheels", false)})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range slices.Concat(set.Setup.Sensors, next.Setup.Sensors) {
		got = append(got, fmt.Sprint(s.Name, " ", !s.Disabled))
	}
	// The default odom, which gave way to wheels, must not take over its topic.
	if want := []string{"landmarks true", "wheels true", "imu false", "landmarks true", "wheels false", "imu true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if _, err := set.Changed([]params.Change{enable("gnss", true)}); err == nil || !strings.Contains(err.Error(), "sensor gnss cannot be enabled") {
		t.Errorf("got %v", err)
	}
}
