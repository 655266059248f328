package main

import (
	"fmt"
	"path/filepath"
	"time"

	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

const (
	slipSpeed, slipLength = 0.25, 6 * time.Second // m/s
	// informs is for how long a sighting counts as being able to show the slip.
	informs = time.Second
)

var slipStarts = []time.Duration{200 * time.Second, 350 * time.Second, 500 * time.Second}

// slip plants wheel spin in a recording, and adds up the time in which the truth is outside the 99.9 % ellipse after it.
type slip struct {
	start   time.Duration
	first   localization.Time
	last    localization.Time
	raw     localization.Pose // the odometry's last pose as recorded, and as altered
	altered localization.Pose

	seen      [2]localization.Time // the last two different landmarks, newest first
	newest    string
	published localization.Time
	outside   float64 // s
}

func (s *slip) alter(m localization.Measurement, landmarks *localization.Map) {
	switch r := m.Reading.(type) {
	case *localization.Odometry:
		if s.first == 0 {
			s.first, s.last, s.raw, s.altered = m.Stamp, m.Stamp, r.Pose, r.Pose
		}
		step := s.raw.Between(r.Pose)
		if since := m.Stamp.Sub(s.first) - s.start; since >= 0 && since < slipLength {
			step.X += slipSpeed * m.Stamp.Sub(s.last).Seconds()
			r.Twist.Forward += slipSpeed
		}
		if s.last, s.raw = m.Stamp, r.Pose; step != (localization.Pose{}) {
			s.altered = s.altered.Compose(step)
		}
		r.Pose = s.altered
	case *localization.Sightings:
		for _, sighting := range r.List {
			if _, mapped := landmarks.Find(sighting.ID); !mapped {
				continue
			}
			if sighting.ID != s.newest {
				s.seen[1], s.newest = s.seen[0], sighting.ID
			}
			s.seen[0] = m.Stamp
		}
	}
}

func (s *slip) measure(from recording) error {
	setup, err := from.setup()
	if err != nil {
		return err
	}
	gate := kalman.ChiSquareGate(0.999, 2)
	var options replay.Options
	options.Measurement = func(m localization.Measurement) { s.alter(m, setup.Estimator.Map) }
	options.Estimate = func(e *localization.Estimate) {
		elapsed := min(e.Stamp.Sub(s.published).Seconds(), 1)
		s.published = e.Stamp
		truth, known := from.track.At(e.Stamp)
		if since := e.Stamp.Sub(s.first) - s.start; !known || since < 0 || since > slipStarts[1]-slipStarts[0] || e.Stamp.Sub(s.seen[1]) > informs {
			return
		}
		c, x, y := &e.Covariance, e.Pose.X-truth.X, e.Pose.Y-truth.Y
		if (c[1][1]*x*x-2*c[0][1]*x*y+c[0][0]*y*y)/(c[0][0]*c[1][1]-c[0][1]*c[0][1]) > gate {
			s.outside += elapsed
		}
	}
	playback, err := replay.Open(from.bag(), setup, options)
	if err != nil {
		return err
	}
	return playback.Play()
}

// slipTable has a run for each recording and each start of the slip.
func slipTable(folder string) (table, error) {
	recordings, err := findRecordings(folder, withPoses)
	if err != nil {
		return table{}, err
	}
	slips, jobs := make([][]slip, len(recordings)), onEveryCore()
	for i, from := range recordings {
		slips[i] = make([]slip, len(slipStarts))
		for j, start := range slipStarts {
			slips[i][j].start = start
			jobs.Go(func() error { return slips[i][j].measure(from) })
		}
	}
	err = jobs.Wait()
	t, header := table{name: "Wheel spin"}, "recording"
	for _, start := range slipStarts {
		header += fmt.Sprintf("|at %.0f s", start.Seconds())
	}
	t.add("%s", header)
	for i, from := range recordings {
		row := filepath.Base(from.folder)
		for _, s := range slips[i] {
			row += fmt.Sprintf("|%.1f", s.outside)
		}
		t.add("%s", row)
	}
	return t, err
}
