package survey

import (
	"cmp"
	"fmt"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
)

// recorder plays one bag, and keeps what the estimator was given.
type recorder struct {
	playback *replay.Playback
	options  Options
	drives   []*drive // the last is being recorded
	sighted  bool
}

// drive is what a bag holds between two restarts of its clock.
type drive struct {
	path         string
	measurements []localization.Measurement
	transform    mapTransform
	// minor marks a drive that is not its bag's longest. The survey can do without it.
	minor bool
}

func openBag(path string, setup node.Setup, options Options) (r *recorder, err error) {
	r = &recorder{options: options, drives: []*drive{{path: path}}}
	options.Replay.Measurement, options.Replay.Log = r.keep, r.log
	options.Replay.Restart = func() { r.drives = append(r.drives, &drive{path: path}) }
	r.playback, err = replay.Open(path, setup, options.Replay)
	return r, err
}

// log passes on what concerns the survey. That the node cannot localize on a map that is missing or wrong does not.
func (r *recorder) log(notice node.Notice) {
	aboutSightings := notice.Code == node.CodeRefused && r.sighted &&
		notice.Sensor != node.NoSensor && r.playback.Setup.Sensors[notice.Sensor].Kind.Role() == adapter.RoleSightings
	if r.options.Replay.Log != nil && !aboutSightings && notice.Code != node.CodeState && notice.Code != node.CodeEdgeConflict {
		r.options.Replay.Log(notice)
	}
}

func (r *recorder) keep(m localization.Measurement) {
	d := r.drives[len(r.drives)-1]
	if sightings, ok := m.Reading.(*localization.Sightings); ok && len(sightings.List) > 0 {
		r.sighted = true
	}
	m.Reading = m.Reading.Clone()
	d.measurements = append(d.measurements, m)
	if odometry, ok := m.Reading.(*localization.Odometry); ok && !r.options.IgnoreTransform {
		d.transform.watch(r.playback.Node.Transforms(), r.playback.Node.Frames(), m.Stamp, odometry)
	}
}

// play returns the bag's drives, the longest first.
func (r *recorder) play() ([]*drive, error) {
	if err := r.playback.Play(); err != nil {
		return nil, err
	}
	if !r.sighted {
		return nil, fmt.Errorf("%s: no landmark was sighted, so there is nothing to survey. The bag holds\n  %s", r.playback.Path, replay.ListTopics(r.playback.Bag))
	}
	drives := slices.DeleteFunc(r.drives, func(d *drive) bool { return len(d.measurements) == 0 })
	slices.SortStableFunc(drives, func(a, b *drive) int { return cmp.Compare(len(b.measurements), len(a.measurements)) })
	for _, d := range drives[1:] {
		d.minor = true
	}
	return drives, nil
}
