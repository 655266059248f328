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
// The estimator allocates a hypothesis when it first needs one. That is one step, where a leak grows in both halves of the run.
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
	quarter := len(live) / 4
	grows := func(from, to int) bool {
		return slices.Min(live[to*quarter:][:quarter]) > slices.Max(live[from*quarter:][:quarter])+100e3
	}
	if grows(0, 1) && grows(2, 3) {
		t.Errorf("the live heap grew: %v", live)
	}
}
