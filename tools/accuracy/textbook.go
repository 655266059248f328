package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

// settings are all that the textbook EKF can be told.
type settings struct {
	kalman.UnicycleNoise
	gate float64 // share of good sightings to let through; 0 lets all through
}

// textbookInput is what the node's estimator was given on a recording, in order of stamps.
type textbookInput struct {
	config       localization.Config
	measurements []localization.Measurement
	recording
}

func readTextbookInputs(recordings []recording) ([]textbookInput, error) {
	inputs, jobs := make([]textbookInput, len(recordings)), onEveryCore()
	for i, from := range recordings {
		jobs.Go(func() error {
			setup, err := from.setup()
			if err != nil {
				return err
			}
			measurements, _, err := replay.Measurements(from.bag(), setup, replay.Options{})
			slices.SortStableFunc(measurements, func(a, b localization.Measurement) int { return cmp.Compare(a.Stamp, b.Stamp) })
			inputs[i] = textbookInput{setup.Estimator, measurements, from}
			return err
		})
	}
	return inputs, jobs.Wait()
}

// textbookError returns the textbook EKF's position error in m: the mean of the recordings' root mean squares.
func textbookError(inputs []textbookInput, s settings) (float64, error) {
	scores, jobs := make([]truth.Score, len(inputs)), onEveryCore()
	for i, input := range inputs {
		jobs.Go(func() (err error) { scores[i], err = input.score(s); return err })
	}
	err, sum := jobs.Wait(), 0.0
	for _, score := range scores {
		sum += score.Position
	}
	return sum / float64(len(scores)), err
}

// score runs kalman.Unicycle, and scores its pose at each odometry stamp.
func (in textbookInput) score(s settings) (truth.Score, error) {
	if !slices.ContainsFunc(in.measurements, func(m localization.Measurement) bool { _, is := m.Reading.(*localization.Odometry); return is }) {
		return in.scoreWithoutOdometry(s)
	}
	start, position, yaw := in.config.InitialPose, in.config.InitialSigmaXY, in.config.InitialSigmaYaw
	ekf := kalman.NewUnicycle(kalman.Gaussian{
		Mean: []float64{start.X, start.Y, start.Yaw}, Covariance: kalman.Diagonal(position*position, position*position, yaw*yaw),
	}, s.UnicycleNoise)
	ekf.Gate = s.gate
	scorer, last := truth.NewScorer(in.track), -1
	for i, m := range in.measurements {
		if _, isOdometry := m.Reading.(*localization.Odometry); !isOdometry || last >= 0 && m.Stamp == in.measurements[last].Stamp {
			continue
		}
		if last >= 0 {
			if err := in.step(ekf, last, i); err != nil {
				return truth.Score{}, fmt.Errorf("the textbook EKF at stamp %d: %w", m.Stamp, err)
			}
		}
		last = i
		scorer.Add(in.atPoint(localization.Estimate{Stamp: m.Stamp, Pose: localization.Pose{X: ekf.Mean[0], Y: ekf.Mean[1], Yaw: ekf.Mean[2]}}))
	}
	return scorer.Score(), nil
}

// step drives from one odometry message to the next at a constant velocity. It fuses each sighting after
// the first stamp and up to the second, at the sighting's own stamp.
func (in textbookInput) step(ekf *kalman.Unicycle, first, second int) error {
	from, to := in.measurements[first], in.measurements[second]
	moved := from.Reading.(*localization.Odometry).Pose.Between(to.Reading.(*localization.Odometry).Pose)
	dt := to.Stamp.Sub(from.Stamp).Seconds()
	speed, turnRate := math.Copysign(math.Hypot(moved.X, moved.Y), moved.X)/dt, moved.Yaw/dt

	now := from.Stamp
	for _, m := range in.measurements[first+1:] {
		if m.Stamp > to.Stamp {
			break
		}
		if m.Stamp == from.Stamp {
			continue
		}
		if m.Stamp > now {
			if err := ekf.Drive(speed, turnRate, m.Stamp.Sub(now).Seconds()); err != nil {
				return err
			}
			now = m.Stamp
		}
		var err error
		switch r := m.Reading.(type) {
		case *localization.Sightings:
			err = in.observe(ekf, r)
		case *localization.PositionFix:
			err = observeFix(ekf, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// observe fuses the sightings of mapped landmarks, one after another.
func (in textbookInput) observe(ekf *kalman.Unicycle, scan *localization.Sightings) (err error) {
	ekf.Mount = kalman.Mount{X: scan.Mount.X, Y: scan.Mount.Y, Yaw: scan.Mount.Yaw}
	for _, sighting := range scan.List {
		landmark, mapped := in.match(ekf, scan.Mount.Pose, &sighting)
		if !mapped || !sighting.HasRange {
			continue
		}
		if sighting.HasBearing {
			_, err = ekf.Observe(landmark.X, landmark.Y, sighting.Range, sighting.Bearing)
		} else {
			_, err = ekf.ObserveRange(landmark.X, landmark.Y, alongFloor(scan, &landmark, sighting.Range))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
