// Package survey builds a landmark map from recorded drives.
//
// It chooses the map's frame and presents the result; localization.SurveyDrives places the landmarks. The frame is the first of:
// a pose or GNSS sensor's, the map frame of a transform that another localizer published, the given map's,
// that of the initial pose, and the odometry's. A result never mixes two frames.
package survey

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// Options adapt a survey.
type Options struct {
	Replay replay.Options
	// IgnoreTransform leaves out the map transform that a bag holds.
	IgnoreTransform bool
}

// Survey is some bags that are ready to be surveyed.
type Survey struct {
	paths  []string
	bags   []*recorder
	drives []*drive
	notes  []string
}

// Result is a surveyed map.
type Result struct {
	localization.SurveyResult
	Frame string   // in words
	Notes []string // on what was not used

	paths []string
	given *localization.Map
}

// Open connects each bag to the set-up's sensors.
func Open(paths []string, setup node.Setup, options Options) (*Survey, error) {
	s := &Survey{paths: paths}
	for _, path := range paths {
		bag, err := openBag(path, setup, options)
		if err != nil {
			return nil, err
		}
		for _, earlier := range s.bags {
			if sameFile(earlier.playback.Inputs()[0], bag.playback.Inputs()[0]) {
				return nil, fmt.Errorf("%s and %s are the same bag; give it once", earlier.playback.Path, path)
			}
		}
		s.bags = append(s.bags, bag)
	}
	return s, nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// Inputs lists the files that the survey reads.
func (s *Survey) Inputs() (paths []string) {
	for _, bag := range s.bags {
		paths = append(paths, bag.playback.Inputs()...)
	}
	return paths
}

func (s *Survey) setup() *node.Setup { return &s.bags[0].playback.Setup }

// Run plays the bags and places the landmarks. Call it once. A map that cannot be trusted comes with an error that says why.
func (s *Survey) Run() (*Result, error) {
	for _, bag := range s.bags {
		drives, err := bag.play()
		if err != nil {
			return nil, err
		}
		s.drives = append(s.drives, drives...)
	}
	if sensor := s.fixSensor(); sensor != nil && len(s.bags) > 1 && sensor.Kind.HasParameter("datum") && len(sensor.Adapter.Datum) == 0 {
		return nil, fmt.Errorf("each bag's first fix would be the origin of a frame of its own; set sensors.%s.datum", sensor.Name)
	}
	result, err := s.place()
	var fault *localization.DriveError
	for ; err != nil || result.displaced(); result, err = s.place() {
		withTransform := slices.DeleteFunc(slices.Clone(s.drives), func(d *drive) bool { return !d.transform.changes() })
		switch {
		case errors.As(err, &fault) && s.drives[fault.Drive].minor:
			s.notes = append(s.notes, fmt.Sprintf("The clock of %s restarts, and one of its shorter runs was left out: %v.", s.drives[fault.Drive].path, err))
			s.drives = slices.Delete(s.drives, fault.Drive, fault.Drive+1)
		case fault != nil:
			return nil, fmt.Errorf("%s: %w", s.drives[fault.Drive].path, err)
		case s.fixSensor() == nil && len(withTransform) > 1: // each run of a SLAM node has a map frame of its own
			for _, d := range withTransform[1:] {
				d.transform = mapTransform{}
			}
		case err != nil:
			return result, fmt.Errorf("%s: %w", strings.Join(s.paths, ", "), err)
		case s.fixSensor() != nil:
			return nil, fmt.Errorf("%s: most of the given landmarks are over %g m from where sensor %s puts them, so their frames differ; "+
				"leave out landmark_map, or turn that sensor off", strings.Join(s.paths, ", "), otherFrame, s.fixSensor().Name)
		case len(withTransform) == 1: // it is of another map than the given one
			withTransform[0].transform = mapTransform{}
		default:
			return result, nil
		}
		fault = nil
	}
	return result, nil
}

func (s *Survey) place() (*Result, error) {
	config := s.setup().EstimatorConfig()
	frame, byTransform := s.chooseFrame(&config)
	var drives [][]localization.Measurement
	for _, d := range s.drives {
		if drives = append(drives, d.measurements); byTransform && d.transform.changes() {
			drives[len(drives)-1] = slices.Concat(d.measurements, d.transform.fixes)
		}
	}
	result, err := localization.SurveyDrives(config, drives...)
	if result == nil {
		return nil, err
	}
	return &Result{SurveyResult: *result, Frame: frame, Notes: s.notes, paths: s.paths, given: config.Map}, err
}

// otherFrame is how far, in m, most given landmarks must move for their map to be in another frame, and not just rough.
const otherFrame = 0.5

// displaced reports whether the survey's frame is not that of the given map, whose unseen landmarks would then be wrong.
func (r *Result) displaced() bool {
	far, near := 0, 0
	for _, l := range r.Landmarks {
		if r.moved(l) > otherFrame {
			far++
		} else if l.Sightings > 0 && !l.Added {
			near++
		}
	}
	return far > max(near, 1)
}

// fixSensor returns a sensor that gave a position in the map, or nil.
func (s *Survey) fixSensor() *node.Sensor {
	for _, d := range s.drives {
		for _, m := range d.measurements {
			if sensor := &s.setup().Sensors[m.Sensor]; sensor.Kind.Role() == adapter.RolePosition {
				return sensor
			}
		}
	}
	return nil
}

// chooseFrame names the frame, and adapts config where a recorded transform sets it.
func (s *Survey) chooseFrame(config *localization.Config) (frame string, byTransform bool) {
	first, frames := &s.drives[0].transform, s.bags[0].playback.Node.Frames()
	switch sensor := s.fixSensor(); {
	case sensor != nil:
		return "that of sensor " + sensor.Name, false
	case slices.ContainsFunc(s.drives, func(d *drive) bool { return d.transform.changes() }):
		addTransformSensor(config, s.drives)
		return frames.Map + ", by the transform in the bag", true
	case config.Map != nil:
		return "that of the given map", false
	case config.InitialPose != nil:
		return "that of initial_pose", false
	case len(first.fixes) == 1:
		config.InitialPose = &first.start
		return frames.Map + ", by the fixed transform in the bag", false
	}
	return frames.Odom + ", as it lay at the start of the drive", false
}

// Map returns the landmarks to write.
func (r *Result) Map() []localization.Landmark {
	landmarks := make([]localization.Landmark, len(r.Landmarks))
	for i, surveyed := range r.Landmarks {
		landmarks[i] = surveyed.Landmark
	}
	return landmarks
}
