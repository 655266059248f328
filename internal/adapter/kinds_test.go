package adapter_test

import (
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

func TestEveryKindIsComplete(t *testing.T) {
	for _, kind := range adapter.Kinds() {
		config := localization.DefaultConfig()
		config.Sensors = []localization.Sensor{{Name: "sensor", Model: kind.DefaultModel()}}
		if _, err := localization.New(config); err != nil || kind.Role() == 0 {
			t.Errorf("%s has role %d, and its model gives %v", kind, kind.Role(), err)
		}
		if first, second := kind.DefaultModel(), kind.DefaultModel(); first == second {
			t.Errorf("two sensors of kind %s would share a model", kind)
		}
		best := adapter.Types(kind, adapter.DefaultConfig())[0]
		if _, err := adapter.New(kind, adapter.DefaultConfig(), msgs.MustBuiltin(best, msgs.CDR), newEnvironment(), nil); err != nil {
			t.Errorf("%s cannot read %s: %v", kind, best, err)
		}
	}
	if unknown := adapter.Kind("lidar"); unknown.Known() || unknown.Role() != 0 {
		t.Error("lidar is a kind")
	}
}

func TestAKindHasItsOwnParametersAndTheCommonOnes(t *testing.T) {
	for name, want := range map[string]bool{"mount": true, "fields.id": true, "clockwise": true, "datum": false, "yaw_offset": false} {
		if adapter.Landmarks.HasParameter(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
