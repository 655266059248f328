package replay

import (
	"fmt"

	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
)

// Hindsight replays a bag and smooths it. It returns a function for Options.Revise, with which a second replay
// of the same bag publishes the smoothed poses in place of its own. Of the options, it uses neither taps nor outputs.
func Hindsight(path string, setup node.Setup, options Options) (revise func(*localization.Estimate), err error) {
	h := hindsight{config: setup.EstimatorConfig()}
	options.Publisher, options.Log, options.Revise = nil, nil, h.note
	options.Taps = node.Taps{Measurement: h.keep, Restart: h.smoothRun}
	if _, err := Run(path, setup, options); err != nil {
		return nil, err
	}
	if h.smoothRun(); h.err != nil {
		return nil, fmt.Errorf("smoothing %s: %w", path, h.err)
	}
	return h.revise, nil
}

// hindsight smooths each run of a bag on its own. A run ends where the clock jumps back.
type hindsight struct {
	config       localization.Config
	measurements []localization.Measurement // of the present run
	stamps       []localization.Time        // of the present run: where the node had an estimate to publish
	smoothed     []localization.Estimate    // one for each stamp of the finished runs
	err          error
}

func (h *hindsight) keep(m localization.Measurement) {
	m.Reading = m.Reading.Clone()
	h.measurements = append(h.measurements, m)
}

func (h *hindsight) note(estimate *localization.Estimate) {
	if n := len(h.stamps); n == 0 || estimate.Stamp > h.stamps[n-1] {
		h.stamps = append(h.stamps, estimate.Stamp)
	}
}

func (h *hindsight) smoothRun() {
	if len(h.stamps) > 0 && h.err == nil {
		var run []localization.Estimate
		if run, h.err = localization.Smooth(h.config, h.measurements, h.stamps); h.smoothed == nil {
			h.smoothed = run
		} else {
			h.smoothed = append(h.smoothed, run...)
		}
	}
	h.measurements, h.stamps = nil, nil
}

// revise relies on the node asking about the same stamps in the same order as the first time.
func (h *hindsight) revise(estimate *localization.Estimate) {
	if len(h.smoothed) == 0 || h.smoothed[0].Stamp != estimate.Stamp {
		return
	}
	if better := &h.smoothed[0]; better.State.HasPose() {
		estimate.Pose, estimate.Covariance = better.Pose, better.Covariance
		if !estimate.State.HasPose() {
			estimate.State = better.State
		}
	}
	h.smoothed = h.smoothed[1:]
}
