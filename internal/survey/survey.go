// Package survey builds a landmark map from one recorded drive.
//
// It chooses the map's frame and words the result; localization.Survey places the landmarks. The frame is the first of:
// a pose or GNSS sensor's, the map frame of a transform that another localizer published, the given map's,
// that of the initial pose, and the odometry's. A result never mixes two frames.
package survey

import (
	"errors"
	"fmt"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// Options adapt a survey.
type Options struct {
	Replay replay.Options
	// IgnoreTransform leaves out the map transform that the bag holds.
	IgnoreTransform bool
}

// Survey is a bag that is ready to be surveyed.
type Survey struct {
	Playback *replay.Playback

	options Options
	run     drive // the one being recorded
	longest drive
	runs    int
	sighted bool
}

// drive is what was recorded between two restarts of the clock.
type drive struct {
	measurements []localization.Measurement
	transform    mapTransform
}

// Result is a surveyed map.
type Result struct {
	Landmarks []localization.Surveyed
	LeftOut   []string // ids that were sighted, and are not in the map
	Frame     string   // in words
	Runs      int      // in the bag, whose clock may restart; the longest was surveyed

	given *localization.Map
}

// Open connects the bag at path to the set-up's sensors.
func Open(path string, setup node.Setup, options Options) (*Survey, error) {
	s := &Survey{options: options}
	options.Replay.Measurement, options.Replay.Restart, options.Replay.Log = s.keep, s.endRun, s.log
	var err error
	s.Playback, err = replay.Open(path, setup, options.Replay)
	return s, err
}

// log passes on what concerns the survey. That the node cannot localize on a map that is missing or wrong does not.
func (s *Survey) log(notice node.Notice) {
	aboutSightings := notice.Code == node.CodeRefused && s.sighted &&
		notice.Sensor != node.NoSensor && s.Playback.Setup.Sensors[notice.Sensor].Kind.Role() == adapter.RoleSightings
	if s.options.Replay.Log != nil && !aboutSightings && notice.Code != node.CodeState && notice.Code != node.CodeEdgeConflict {
		s.options.Replay.Log(notice)
	}
}

func (s *Survey) keep(m localization.Measurement) {
	s.sighted = s.sighted || hasSightings(m)
	m.Reading = m.Reading.Clone()
	s.run.measurements = append(s.run.measurements, m)
	if odometry, ok := m.Reading.(*localization.Odometry); ok && !s.options.IgnoreTransform {
		s.run.transform.watch(s.Playback.Node.Transforms(), s.Playback.Node.Frames(), m.Stamp, odometry)
	}
}

func (s *Survey) endRun() {
	if len(s.run.measurements) > 0 {
		s.runs++
	}
	if len(s.run.measurements) > len(s.longest.measurements) {
		s.longest = s.run
	}
	s.run = drive{}
}

// Run plays the bag and places the landmarks. Call it once.
func (s *Survey) Run() (*Result, error) {
	if err := s.Playback.Play(); err != nil {
		return nil, err
	}
	s.endRun()
	if !s.sighted {
		return nil, fmt.Errorf("%s: no landmark was sighted, so there is nothing to survey. The bag holds\n  %s", s.Playback.Path, replay.ListTopics(s.Playback.Bag))
	}
	result, err := s.place()
	if err == nil && result.displaced() && s.fixSensor() == "" && len(s.longest.transform.fixes) > 1 {
		s.longest.transform = mapTransform{} // it is of another map than the given one
		result, err = s.place()
	}
	switch {
	case err != nil:
	case result.displaced() && s.fixSensor() != "":
		err = fmt.Errorf("most of the given landmarks are over %g m from where sensor %s puts them, so their frames differ; "+
			"leave out landmark_map, or turn that sensor off", otherFrame, s.fixSensor())
	case !slices.ContainsFunc(result.Landmarks, func(l localization.Surveyed) bool { return l.Sightings > 0 }):
		err = errors.New("no landmark could be placed; drive past each one, so that it is seen from several places")
	default:
		return result, nil
	}
	return nil, fmt.Errorf("%s: %w", s.Playback.Path, err)
}

func (s *Survey) place() (*Result, error) {
	config := s.Playback.Setup.EstimatorConfig()
	frame, fixes := s.chooseFrame(&config)
	landmarks, err := localization.Survey(config, slices.Concat(s.longest.measurements, fixes))
	return &Result{Landmarks: landmarks, LeftOut: leftOut(s.longest.measurements, landmarks), Frame: frame, Runs: s.runs, given: config.Map}, err
}

func leftOut(measurements []localization.Measurement, landmarks []localization.Surveyed) (ids []string) {
	known := map[string]bool{"": true}
	for _, l := range landmarks {
		known[l.ID] = true
	}
	for _, m := range measurements {
		if sightings, ok := m.Reading.(*localization.Sightings); ok {
			for _, sighting := range sightings.List {
				if !known[sighting.ID] {
					known[sighting.ID], ids = true, append(ids, sighting.ID)
				}
			}
		}
	}
	return ids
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

func hasSightings(m localization.Measurement) bool {
	sightings, ok := m.Reading.(*localization.Sightings)
	return ok && len(sightings.List) > 0
}

// fixSensor names a sensor that gave a position in the map, if any did.
func (s *Survey) fixSensor() string {
	for _, m := range s.longest.measurements {
		if sensor := &s.Playback.Setup.Sensors[m.Sensor]; sensor.Kind.Role() == adapter.RolePosition {
			return sensor.Name
		}
	}
	return ""
}

// chooseFrame names the frame. Where the recorded transform sets it, it adapts config and returns the transform's fixes.
func (s *Survey) chooseFrame(config *localization.Config) (frame string, fixes []localization.Measurement) {
	transform, frames := &s.longest.transform, s.Playback.Node.Frames()
	switch sensor := s.fixSensor(); {
	case sensor != "":
		return "that of sensor " + sensor, nil
	case len(transform.fixes) > 1:
		return frames.Map + ", by the transform in the bag", transform.asSensor(config)
	case config.Map != nil:
		return "that of the given map", nil
	case config.InitialPose != nil:
		return "that of initial_pose", nil
	case len(transform.fixes) == 1:
		config.InitialPose = &transform.start
		return frames.Map + ", by the fixed transform in the bag", nil
	}
	return frames.Odom + ", as it lay at the start of the drive", nil
}

// Map returns the landmarks to write.
func (r *Result) Map() []localization.Landmark {
	landmarks := make([]localization.Landmark, len(r.Landmarks))
	for i, surveyed := range r.Landmarks {
		landmarks[i] = surveyed.Landmark
	}
	return landmarks
}
