// Package survey places landmarks by robust least squares over whole drives.
//
// The unknowns are the poses, the landmarks, the biases of their sightings and the calibration. The factors are the
// filter's own models. A tracker gives the first guess, in which each pass of a landmark is a place of its own. Ties
// with a heavy-tailed cost then draw the places of one landmark together, and those that close are joined.
package survey

import (
	"errors"
	"fmt"
	"slices"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/reading"
)

// MaxLandmarks is the most that one survey places.
const MaxLandmarks = 100_000

// DriveError is a fault of one drive.
type DriveError struct {
	Drive int
	Err   error
}

func (e *DriveError) Error() string { return e.Err.Error() }
func (e *DriveError) Unwrap() error { return e.Err }

var (
	errNothingPlaced = errors.New("no landmark could be placed; drive past each one, so that it is seen from several places")
	errApart         = errors.New("it shares too few landmarks with the first drive to be placed beside it: let each drive pass three that another has seen, " +
		"or six if they have no ids")
)

// Run makes one map of some drives. They are mapped freely first, so that no mistake in the given map can bend the result.
// A map that cannot be trusted is returned with an error that says why.
func Run(config filter.Config, measurements [][]reading.Measurement) (*Result, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if len(measurements) == 0 {
		return nil, errors.New("there is no drive to survey")
	}
	config = config.Copy()
	config.Observe, config.Announce = nil, nil
	var logs []*driveLog
	for i, list := range measurements {
		log, err := newDriveLog(&config, list, i == 0)
		if err != nil {
			return nil, &DriveError{i, err}
		}
		logs = append(logs, log)
	}
	s, err := mapFreely(&config, logs, nil)
	if err != nil {
		return nil, err
	}
	// Things that move have bent the map, the noise and the calibration. So it is made afresh without them.
	if moving := s.conflicts(plainlyMoving); len(moving) > 0 && s.unclosedLoop() == nil {
		if s, err = mapFreely(&config, logs, moving); err != nil {
			return nil, err
		}
	}
	distrust := s.unclosedLoop()
	if s.chooseLandmarks(); len(s.places) == 0 && distrust == nil {
		return nil, errNothingPlaced
	}
	if distrust == nil {
		if err := s.adoptGiven(); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(s.drives, func(d *drive) bool { return d.frame != s.drives[0].frame }); i >= 0 {
			return nil, &DriveError{i, errApart}
		}
	}
	s.learnFixBiases()
	s.settled, s.longViews = true, true
	g := newGraph(s)
	g.solve(sigmaEffort)
	spread := g.sample(sigmaSamples, false)
	s.longViews = false
	g = newGraph(s)
	converged := g.solve(finalEffort)
	fits := g.fits()
	if distrust == nil {
		distrust = g.distrust(fits, converged)
	}
	return g.result(fits, spread), distrust
}

// mapFreely tracks the landmarks of each drive but for some ids, and closes the loops.
func mapFreely(config *filter.Config, logs []*driveLog, excluded map[string]bool) (*scene, error) {
	s := &scene{config: config, excluded: excluded}
	for _, log := range logs {
		log.rehearse(config, excluded)
		s.follow(log, len(log.measurements))
	}
	switch s.dropShortTracks(); {
	case len(s.places) == 0:
		return nil, errNothingPlaced
	case len(s.byID()) > MaxLandmarks:
		return nil, fmt.Errorf("there are over %d landmarks: survey the site in parts", MaxLandmarks)
	}
	g := newGraph(s)
	g.solve(firstEffort)
	s.closeLoops(g)
	return s, nil
}
