package replay

import (
	"fmt"
	"math"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
)

// Hindsight replays a bag and smooths it. It returns a function for Options.Revise, with which a second replay
// of the same bag publishes the smoothed poses in place of its own. Of the options, it uses neither taps nor outputs.
func Hindsight(path string, setup node.Setup, options Options) (revise func(*localization.Estimate), err error) {
	h := hindsight{config: setup.EstimatorConfig()}
	options.Publisher, options.Log, options.Revise = nil, nil, h.note
	options.Taps = node.Taps{Measurement: h.keep, GivenPose: h.keep, Restart: h.smoothRun}
	playback, err := Open(path, setup, options)
	if err != nil {
		return nil, err
	}
	h.node, h.clockOffsets = playback.Node, make([]time.Duration, len(h.config.Sensors))
	if err := playback.Play(); err != nil {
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
	node         *node.Node
	clockOffsets []time.Duration            // by sensor, as the node last had them
	measurements []localization.Measurement // of the present run
	stamps       []localization.Time        // of the present run: where the node had an estimate to publish
	live         []livePose                 // one for each
	smoothed     []localization.Estimate    // one for each stamp of the finished runs
	err          error
}

func (h *hindsight) keep(m localization.Measurement) {
	m.Reading = m.Reading.Clone()
	h.measurements = append(h.measurements, m)
}

func (h *hindsight) note(estimate *localization.Estimate) {
	if n := len(h.stamps); n == 0 || estimate.Stamp > h.stamps[n-1] {
		for sensor := range h.clockOffsets {
			h.clockOffsets[sensor] = h.node.Estimator().ClockOffset(sensor)
		}
		c := &estimate.Covariance
		h.stamps, h.live = append(h.stamps, estimate.Stamp), append(h.live, livePose{estimate.State, estimate.Pose, c[0][0] + c[1][1]})
	}
}

func (h *hindsight) smoothRun() {
	if len(h.stamps) > 0 && h.err == nil {
		for i := range h.measurements {
			m := &h.measurements[i]
			if _, given := m.Reading.(*localization.GivenPose); !given {
				m.Stamp = m.Stamp.Add(-h.clockOffsets[m.Sensor])
			}
		}
		var run []localization.Estimate
		run, h.err = localization.Smooth(h.config, h.measurements, h.stamps)
		if withdrawDisputed(run, h.live); h.smoothed == nil {
			h.smoothed = run
		} else {
			h.smoothed = append(h.smoothed, run...)
		}
	}
	h.measurements, h.stamps, h.live = nil, nil, nil
}

type livePose struct {
	state    localization.State
	pose     localization.Pose
	variance float64 // of its position
}

// withdrawDisputed takes the pose from smoothed estimates that the live node's must stand for. Hindsight follows one history,
// without the node's competing hypotheses. So it yields where the two differ for longer
// than the node stays wrong, and where the node is lost for good.
func withdrawDisputed(smoothed []localization.Estimate, live []livePose) {
	const sigmas, least, longest = 5, 0.3, 15 * time.Second // m
	withdraw := func(from, to int) {
		for i := from; i < to; i++ {
			smoothed[i].State = localization.Waiting
		}
	}
	// Apart rises while the two differ, and falls while they agree, as paths that differ may cross. It was last 0 at from.
	var apart, most time.Duration
	from, lastTracked := 0, 0
	for i := 1; i < len(smoothed); i++ {
		e, l, elapsed := &smoothed[i], &live[i], smoothed[i].Stamp.Sub(smoothed[i-1].Stamp)
		if l.state != localization.Tracking {
			continue
		}
		reach := least + sigmas*math.Sqrt(l.variance+e.Covariance[0][0]+e.Covariance[1][1])
		if lastTracked = i; !e.State.HasPose() || math.Hypot(e.Pose.X-l.pose.X, e.Pose.Y-l.pose.Y) < reach {
			elapsed = -elapsed
		}
		if apart = min(apart+elapsed, longest); apart <= 0 {
			if most == longest {
				withdraw(from, i)
			}
			from, apart, most = i, 0, 0
		}
		most = max(most, apart)
	}
	if most == longest {
		withdraw(from, len(smoothed))
	} else if len(smoothed) > 0 && live[len(live)-1].state == localization.Lost {
		withdraw(lastTracked, len(smoothed))
	}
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
