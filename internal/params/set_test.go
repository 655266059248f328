package params_test

import (
	"math"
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
	err := set.Change([]params.Change{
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
		err := set.Change([]params.Change{{Name: gate, Value: params.Number(0.6)}, change})
		if err == nil || !strings.Contains(err.Error(), want) || *gateOf(set) == 0.6 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
