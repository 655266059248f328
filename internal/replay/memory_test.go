package replay

import (
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/localization"
)

// Blocks that are read ahead come and go, so the least late heap is held against the greatest early one.
func TestMemoryDoesNotGrowWithTheBag(t *testing.T) {
	scenario, folder := sim.Named("room"), filepath.Join(t.TempDir(), "run")
	scenario.Duration, scenario.Step = 1800, 0.05
	must(0, simbag.Write(folder, scenario))
	var outcome Outcome
	var live []uint64
	var options Options
	options.Estimate = func(estimate *localization.Estimate) {
		if outcome.Add(estimate); outcome.Poses%3000 == 0 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			live = append(live, memory.HeapAlloc)
		}
	}
	must(Run(filepath.Join(folder, simbag.BagFolder), load("--params-file", filepath.Join(folder, simbag.ParamsFile)).Setup, options))
	if early, late := slices.Max(live[:len(live)/2]), slices.Min(live[len(live)*3/4:]); late > early+500e3 {
		t.Errorf("the live heap grew: %v", live)
	}
}
