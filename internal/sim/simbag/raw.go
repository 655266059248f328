package simbag

import (
	"math"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// This file publishes what holds more than a reading does: the whole poses of tags, and a laser's beams.

// opticalFromBody turns x forward, y left, z up into z forward, x right, y down.
var opticalFromBody = tf.Transform{Rotation: tf.Rotation{X: 0.5, Y: -0.5, Z: 0.5, W: 0.5}}

// tagPoses has optical axes, in a frame that has them too unless the detector says otherwise.
func (s *Stream) tagPoses(name string, d *sim.Detector) publishFunc {
	rotation, sensor := tf.FromRPY(0, d.Camera.Pitch, 0), len(s.sensors)
	if !d.OpticalAxes {
		rotation = rotation.Compose(opticalFromBody.Rotation.Inverse())
	}
	header := msgs.Header{Frame: s.turnedMount(name, d.Mount, rotation, !d.NoTransform)}
	var tags []detection
	typeName, bindBody := detectorLayout(&sim.Detector{Message: sim.ArUco}, &tags)
	send := s.advertise("/"+name, typeName, func(b *msgs.Binder) {
		header.Bind(b.At("header"))
		bindBody(b)
	})
	return func(stamp int64, _ localization.Reading) {
		header.Stamp, tags = stamp, tags[:0]
		for _, tag := range s.simulation.TagPoses(sensor) {
			pose := opticalFromBody.Compose(tag.Pose)
			tags = append(tags, detection{number: numberOf(tag.ID), pose: msgs.Pose{Position: vectorOf(pose.Translation), Orientation: rounded(pose.Rotation)}})
		}
		send()
	}
}

func (s *Stream) scans(name string, d *sim.Detector) publishFunc {
	rotation, sensor := tf.NoRotation, len(s.sensors)
	if d.Laser.UpsideDown {
		rotation = tf.Rotation{X: 1}
	}
	m := msgs.LaserScan{Header: msgs.Header{Frame: s.turnedMount(name, d.Mount, rotation, !d.NoTransform)}, ScanTime: 1 / d.Rate, RangeMin: d.MinRange, RangeMax: d.MaxRange}
	send := s.advertise("/"+name, "sensor_msgs/LaserScan", m.Bind)
	var scan sim.Scan
	return func(stamp int64, _ localization.Reading) {
		s.simulation.Scan(sensor, &scan)
		for i, distance := range scan.Ranges {
			scan.Ranges[i] = math.Round(distance*1e3) / 1e3
		}
		m.Header.Stamp, m.Ranges, m.Intensities = stamp, scan.Ranges, scan.Intensities
		m.AngleMin, m.AngleIncrement, m.TimeIncrement = scan.FirstAngle, scan.AngleStep, scan.TimeStep
		m.AngleMax = m.AngleMin + float64(len(m.Ranges)-1)*m.AngleIncrement
		send()
	}
}
