package adapter

import (
	"cmp"
	"math"
	"time"

	"landmark_ekf/internal/laser"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// This file makes detections of the landmarks in a sensor_msgs/LaserScan.

const laserScan = "sensor_msgs/LaserScan"

// ErrScanAngles refuses a scan whose beams have no directions.
const ErrScanAngles Refusal = "its angles make no sense"

// scanner is the state of a laser.
type scanner struct {
	message msgs.LaserScan
	finder  laser.Finder
	body    laser.Body
	last    localization.Time // the start of the scan before
	choice  scanChoice
}

// Judged tells the adapter what the estimator made of one of its sightings.
func (a *Adapter) Judged(verdict localization.Verdict) {
	if l, ok := a.converter.(*landmarks); ok && l.scanner != nil {
		l.scanner.choice.hear(verdict)
	}
}

// convertScan gives one reading, for the middle of the sweep.
func (l *landmarks) convertScan(emit Emit) error {
	const longestSweep = 1 // s
	s, m := l.scanner, &l.scanner.message
	middle := float64(len(m.Ranges)-1) / 2
	if !(math.Abs(m.TimeIncrement*middle) <= longestSweep/2.0) {
		m.TimeIncrement = 0
	}
	if l.header = m.Header; m.Header.Stamp != 0 {
		l.header.Stamp += int64(m.TimeIncrement * middle * 1e9)
	}
	if l.config.OnlyFrame != "" && tf.Name(m.Header.Frame) != tf.Name(l.config.OnlyFrame) {
		return nil
	}
	g := group{stamp: l.Stamp()}
	if err := l.setView(&g, l.frameOr(m.Header.Frame)); err != nil { // first, so that a scan which must wait is learnt from once
		return err
	}
	metres, radians := l.config.metres(), l.config.radians()
	for i := 0; metres != 1 && i < len(m.Ranges); i++ {
		m.Ranges[i] *= metres
	}
	if len(m.Ranges) == 0 {
		return nil
	}
	scan := laser.Scan{Step: m.AngleIncrement * radians, MinRange: m.RangeMin * metres, MaxRange: m.RangeMax * metres, Ranges: m.Ranges, Intensities: m.Intensities}
	if !(math.Abs(m.AngleMin*radians) <= 4*math.Pi) || !s.finder.Take(&scan) {
		return ErrScanAngles
	}
	l.detections = l.detections[:0]
	start := localization.Time(m.Header.Stamp)
	moved := l.env.trajectory.between(cmp.Or(s.last, start), start)
	s.last = start
	for _, t := range s.body.Remove(l.findTargets(), &scan, math.Hypot(moved.X, moved.Y)+math.Abs(moved.Yaw)) {
		l.detections = append(l.detections, detection{
			rng: t.Range / metres, bearing: m.AngleMin + t.Beam*m.AngleIncrement, delay: time.Duration((t.Beam - middle) * m.TimeIncrement * 1e9),
		})
	}
	g.detections = l.detections
	err := l.setReading(&g)
	if len(l.reading.List) > 0 {
		l.sighted = true
	} else if err != nil || !l.sighted {
		return err
	}
	emit(g.stamp, &l.reading)
	return nil
}

func (l *landmarks) findTargets() []laser.Target {
	s, wanted := l.scanner, l.config.Find
	if l.seen.Scans++; len(s.message.Intensities) == len(s.message.Ranges) {
		l.seen.WithIntensities++
	}
	if wanted != "poles" {
		if reflectors := s.finder.Reflectors(); wanted == "reflectors" || !s.choice.wantsPoles(len(reflectors), l.env.Landmarks != nil) {
			l.seen.Reflectors += len(reflectors)
			return reflectors
		}
	}
	poles := s.finder.Poles()
	l.seen.Poles += len(poles)
	return poles
}

// deskew moves a sighting to where the sensor would have seen it at the stamp, given that it saw it a delay later.
func (l *landmarks) deskew(s *localization.Sighting, g *group, delay time.Duration) {
	sin, cos := math.Sincos(s.Bearing)
	mount, moved := g.view.mount.Pose, l.env.trajectory.between(g.stamp, g.stamp.Add(delay))
	at := mount.Between(moved.Compose(mount).Compose(localization.Pose{X: s.Range * cos, Y: s.Range * sin}))
	s.Range, s.Bearing = math.Hypot(at.X, at.Y), math.Atan2(at.Y, at.X)
}
