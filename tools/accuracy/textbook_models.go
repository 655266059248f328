package main

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

// What the textbook EKF needs beyond kalman.Unicycle: matching, fixes, and a model for a robot without odometry.

// match returns the landmark that a sighting names. For one without an id it is the nearest, if that is within reach.
func (in textbookInput) match(ekf *kalman.Unicycle, mount localization.Pose, s *localization.Sighting) (nearest localization.Landmark, found bool) {
	all := in.config.Map.Landmarks()
	if i, mapped := in.config.Map.Find(s.ID); mapped || !s.IsPoint() || s.ID != "" {
		return all[i], mapped
	}
	sin, cos := math.Sincos(s.Bearing)
	at := localization.Pose{X: ekf.Mean[0], Y: ekf.Mean[1], Yaw: ekf.Mean[2]}.Compose(mount).Compose(localization.Pose{X: s.Range * cos, Y: s.Range * sin})
	reach := 1.5 // m
	near, _ := in.config.Map.Near(at.X, at.Y, reach, nil, len(all))
	for _, i := range near {
		if apart := math.Hypot(all[i].X-at.X, all[i].Y-at.Y); apart < reach {
			nearest, reach, found = all[i], apart, true
		}
	}
	return nearest, found
}

// alongFloor takes a landmark's height out of a range.
func alongFloor(scan *localization.Sightings, l *localization.Landmark, distance float64) float64 {
	height := l.Z - scan.Mount.Z
	return math.Sqrt(max(distance*distance-height*height, 0))
}

// observeFix fuses a position. Its error is the range's setting times the stated one, or times a metre.
func observeFix(ekf *kalman.Unicycle, fix *localization.PositionFix) error {
	scale := ekf.Noise.Range * ekf.Noise.Range
	noise := kalman.Diagonal(scale*cmp.Or(fix.Covariance[0][0], 1), scale*cmp.Or(fix.Covariance[1][1], 1))
	_, err := ekf.Update(func(pose []float64) ([]float64, mat.Matrix) {
		return pose[:2], mat.NewDense(2, 3, []float64{1, 0, 0, 0, 1, 0})
	}, kalman.Reading{Value: []float64{fix.X, fix.Y}, Noise: noise, Gate: ekf.Gate})
	return err
}

// scoreWithoutOdometry runs a constant-velocity EKF of x, y and their rates on the ranges of the first sensor to speak.
// The forward setting is the noise of the velocity, in m/s after one second.
func (in textbookInput) scoreWithoutOdometry(s settings) (truth.Score, error) {
	start, sigma := in.config.InitialPose, in.config.InitialSigmaXY
	ekf := kalman.NewExtended(kalman.Gaussian{Mean: []float64{start.X, start.Y, 0, 0}, Covariance: kalman.Diagonal(sigma*sigma, sigma*sigma, 1, 1)})
	scorer, now := truth.NewScorer(in.track), in.measurements[0].Stamp
	for _, m := range in.measurements {
		scan, isScan := m.Reading.(*localization.Sightings)
		if !isScan || m.Sensor != in.measurements[0].Sensor {
			continue
		}
		dt := m.Stamp.SecondsSince(now)
		now = m.Stamp
		err := ekf.Predict(func(x []float64) ([]float64, mat.Matrix) {
			return []float64{x[0] + dt*x[2], x[1] + dt*x[3], x[2], x[3]}, mat.NewDense(4, 4, []float64{1, 0, dt, 0, 0, 1, 0, dt, 0, 0, 1, 0, 0, 0, 0, 1})
		}, kalman.Diagonal(0, 0, s.Forward*s.Forward*dt, s.Forward*s.Forward*dt))
		for i := 0; i < len(scan.List) && err == nil; i++ {
			if index, mapped := in.config.Map.Find(scan.List[i].ID); mapped {
				l := &in.config.Map.Landmarks()[index]
				_, err = ekf.Update(func(x []float64) ([]float64, mat.Matrix) {
					r := math.Hypot(x[0]-l.X, x[1]-l.Y)
					return []float64{r}, mat.NewDense(1, 4, []float64{(x[0] - l.X) / r, (x[1] - l.Y) / r, 0, 0})
				}, kalman.Reading{Value: []float64{alongFloor(scan, l, scan.List[i].Range)}, Noise: kalman.Diagonal(s.Range * s.Range), Gate: s.gate})
			}
		}
		if err != nil {
			return truth.Score{}, err
		}
		scorer.Add(localization.Estimate{Stamp: now, Pose: localization.Pose{X: ekf.Mean[0], Y: ekf.Mean[1]}})
	}
	return scorer.Score(), nil
}
