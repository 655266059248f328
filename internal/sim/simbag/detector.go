package simbag

import (
	"math"
	"strconv"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// detection holds a sighting in every form that a message type may want.
type detection struct {
	name              string
	number            int64 // -1 is unknown
	distance, bearing float64
	pose              msgs.Pose
}

func (s *Stream) detector(name string, d *sim.Detector) publishFunc {
	if d.Camera != nil {
		return s.tagPoses(name, d)
	} else if d.Laser != nil {
		return s.scans(name, d)
	}
	header := msgs.Header{Frame: s.mount(name, d.Mount, !d.NoTransform)}
	var detections []detection
	typeName, bindBody := detectorLayout(d, &detections)
	send := s.advertise("/"+name, typeName, func(b *msgs.Binder) {
		header.Bind(b.At("header"))
		bindBody(b)
	})
	return func(stamp int64, reading localization.Reading) {
		header.Stamp, detections = stamp, detections[:0]
		for _, sighting := range reading.(*localization.Sightings).List {
			detections = append(detections, s.detect(d, sighting))
		}
		send()
	}
}

func numberOf(id string) int64 {
	if number, err := strconv.ParseInt(id, 10, 32); err == nil {
		return number
	}
	return -1
}

func (s *Stream) detect(d *sim.Detector, sighting localization.Sighting) detection {
	height, mapped := s.simulation.Height(sighting.ID)
	if mapped {
		height -= d.Mount.Z
	}
	sin, cos := math.Sincos(sighting.Bearing)
	at := msgs.Vector3{X: round(sighting.Range * cos), Y: round(sighting.Range * sin), Z: round(height * d.RangeScale)}
	if d.OpticalAxes {
		at = msgs.Vector3{X: -at.Y, Y: -at.Z, Z: at.X}
	}
	return detection{sighting.ID, numberOf(sighting.ID), round(sighting.Range), round(sighting.Bearing), msgs.Pose{Position: at, Orientation: quaternionOf(0)}}
}

// detectorLayout returns a detector's message type, and what ties the fields after its header.
func detectorLayout(d *sim.Detector, detections *[]detection) (typeName string, bind func(*msgs.Binder)) {
	polar := func(list, bearing string) func(*msgs.Binder) {
		return func(b *msgs.Binder) {
			msgs.List(b, list, detections, func(b *msgs.Binder, e *detection) {
				b.Int("id", &e.number)
				b.Float("range", &e.distance)
				if b.Has(bearing) {
					b.Float(bearing, &e.bearing)
				}
			})
		}
	}
	switch d.Message {
	case sim.LandmarkArray:
		return "landmark_msgs/LandmarkArray", polar("landmarks", "bearing")
	case sim.PoseArray:
		return "geometry_msgs/PoseArray", func(b *msgs.Binder) {
			msgs.List(b, "poses", detections, func(b *msgs.Binder, e *detection) { e.pose.Bind(b) })
		}
	case sim.ArUco:
		return "aruco_opencv_msgs/ArucoDetection", func(b *msgs.Binder) {
			msgs.List(b, "markers", detections, func(b *msgs.Binder, e *detection) {
				b.Int("marker_id", &e.number)
				e.pose.Bind(b.At("pose"))
			})
		}
	case sim.LandmarkList:
		return "cartographer_ros_msgs/LandmarkList", func(b *msgs.Binder) {
			msgs.List(b, "landmarks", detections, func(b *msgs.Binder, e *detection) {
				b.String("id", &e.name)
				e.pose.Bind(b.At("tracking_from_landmark_transform"))
			})
		}
	}
	if typeName = "mrpt_msgs/ObservationRangeBearing"; d.Measures == sim.RangeOnly {
		typeName = "mrpt_msgs/ObservationRangeBeacon"
	}
	return typeName, func(b *msgs.Binder) {
		unstated := poseOf(localization.Pose{}, 0) // TF gives the mount
		unstated.Bind(b.At("sensor_pose_on_robot"))
		b.Float("min_sensor_distance", &d.MinRange)
		b.Float("max_sensor_distance", &d.MaxRange)
		if d.StatesVariance {
			b.Float("sensor_std_range", &d.RangeNoise)
		}
		if d.StatesVariance && b.Has("sensor_std_yaw") {
			b.Float("sensor_std_yaw", &d.BearingNoise)
		}
		polar("sensed_data", "yaw")(b)
	}
}
