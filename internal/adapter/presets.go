package adapter

import (
	"cmp"

	"landmark_ekf/msgs"
)

// Fields names the parts of a message that hold sightings. A name is looked for in the hypothesis, then in the element
// of the list, then in the message. "a|b" is whichever of the two the type has, and if both, the first that is filled in.
type Fields struct {
	List         string `param:"list" help:"Field that lists the sightings. Empty: the message is one sighting, or has a list for each quantity."`
	ID           string `param:"id" help:"Field with the landmark's number or name, or index for its place in the list, or index+1 to count from 1. Empty: sightings are matched by position."`
	Range        string `param:"range" help:"Field with the distance."`
	Bearing      string `param:"bearing" help:"Field with the angle to the left of the sensor's axis."`
	Elevation    string `param:"elevation" help:"Field with the angle above the sensor's plane."`
	Position     string `param:"position" help:"Field that has the landmark's x, y and z in the sensor's frame, or a tag's whole pose or transform."`
	X            string `param:"x" help:"Field with the landmark's x in the sensor's frame."`
	Y            string `param:"y" help:"Field with the landmark's y in the sensor's frame."`
	Z            string `param:"z" help:"Field with the landmark's z in the sensor's frame."`
	RangeSigma   string `param:"range_sigma" help:"Field with the range's standard deviation."`
	BearingSigma string `param:"bearing_sigma" help:"Field with the bearing's standard deviation."`
	Covariance   string `param:"covariance" help:"Field with the position's covariance: 9 numbers, or the 36 of a pose."`
	Hypotheses   string `param:"hypotheses" help:"Field of a sighting that lists what it may be. The best scored is taken."`
	Score        string `param:"score" help:"Field with a hypothesis's score."`
	Stamp        string `param:"stamp" help:"Field with the time, as a stamp or in seconds. Empty: header.stamp."`
	Frame        string `param:"frame" help:"Field with the sensor's frame. Empty: header.frame_id."`
	Mount        string `param:"mount" help:"Field with the sensor's pose on the base."`
}

// preset is the Fields of a well-known type.
type preset struct {
	name      string
	fields    Fields
	camera    bool // its positions are likely to be optical, whatever its frame is called
	tracked   bool // its positions have been moved to a tracking frame through TF, so they are no camera's own
	pitchDown bool // its elevation is an angle about y, which is positive downwards
}

const (
	tfMessage    = "tf2_msgs/TFMessage"
	oldTFMessage = "tf/tfMessage" // the same, as the first tf library published it
)

var tagFrames = Fields{List: "transforms", ID: "child_frame_id", Position: "transform"}

var presets = []preset{
	{name: "mrpt_msgs/ObservationRangeBearing", pitchDown: true, fields: Fields{
		List: "sensed_data", ID: "id", Range: "range", Bearing: "yaw", Elevation: "pitch",
		RangeSigma: "sensor_std_range", BearingSigma: "sensor_std_yaw", Mount: "sensor_pose_on_robot",
	}},
	{name: "landmark_msgs/LandmarkArray", fields: Fields{List: "landmarks", ID: "id", Range: "range", Bearing: "bearing"}},
	{name: "mrpt_msgs/ObservationRangeBeacon", fields: Fields{
		List: "sensed_data", ID: "id", Range: "range", RangeSigma: "sensor_std_range", Mount: "sensor_pose_on_robot",
	}},
	{name: "aruco_opencv_msgs/ArucoDetection", camera: true, fields: Fields{List: "markers", ID: "marker_id", Position: "pose"}},
	{name: "ros2_aruco_interfaces/ArucoMarkers", camera: true, fields: Fields{ID: "marker_ids", Position: "poses"}},
	{name: "fiducial_msgs/FiducialTransformArray", camera: true, fields: Fields{List: "transforms", ID: "fiducial_id", Position: "transform"}},
	{name: "apriltag_ros/AprilTagDetectionArray", camera: true, fields: Fields{
		List: "detections", ID: "id[0]", Position: "pose.pose.pose", Frame: "pose.header.frame_id|header.frame_id",
	}},
	{name: "cartographer_ros_msgs/LandmarkList", tracked: true, fields: Fields{
		List: "landmarks|landmark", ID: "id", Position: "tracking_from_landmark_transform",
	}},
	// Before Galactic, a hypothesis held its id and score itself.
	{name: "vision_msgs/Detection3DArray", fields: Fields{
		List: "detections", Hypotheses: "results", Score: "hypothesis.score|score", ID: "hypothesis.class_id|id",
		Position: "pose.pose|bbox.center.position", Covariance: "pose.covariance",
	}},
	{name: "geometry_msgs/PoseArray", fields: Fields{List: "poses", Position: "position"}},
	{name: tfMessage, camera: true, fields: tagFrames},
	{name: oldTFMessage, camera: true, fields: tagFrames},
}

// presetFor returns the type's preset, if any, under the fields that the user named.
func presetFor(typeName string, user Fields) preset {
	var p preset
	for _, known := range presets {
		if known.name == msgs.Canonical(typeName) {
			p = known
		}
	}
	f := &p.fields
	if user.isPolar() || user.X != "" {
		f.Position, f.Covariance = "", ""
	}
	if user.isCartesian() {
		f.Range, f.Bearing, f.Elevation = "", "", ""
	}
	p.pitchDown = p.pitchDown && user.Elevation == ""
	*f = Fields{
		cmp.Or(user.List, f.List), cmp.Or(user.ID, f.ID),
		cmp.Or(user.Range, f.Range), cmp.Or(user.Bearing, f.Bearing), cmp.Or(user.Elevation, f.Elevation),
		cmp.Or(user.Position, f.Position), user.X, user.Y, user.Z,
		cmp.Or(user.RangeSigma, f.RangeSigma), cmp.Or(user.BearingSigma, f.BearingSigma), cmp.Or(user.Covariance, f.Covariance),
		cmp.Or(user.Hypotheses, f.Hypotheses), cmp.Or(user.Score, f.Score),
		user.Stamp, cmp.Or(user.Frame, f.Frame), cmp.Or(user.Mount, f.Mount),
	}
	return p
}

func (f *Fields) isPolar() bool     { return f.Range != "" || f.Bearing != "" }
func (f *Fields) isCartesian() bool { return f.Position != "" || f.X != "" || f.Y != "" || f.Z != "" }
