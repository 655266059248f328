package adapter

// What the table of kinds needs of landmarks.go, pose.go and gnss.go.

var (
	detectorParameters = []string{"fields", "use", "axes", "length_unit", "angle_unit", "clockwise", "max_range", "only_frame", "id_prefix", "ignore_ids"}

	poseTypes = []string{"geometry_msgs/PoseWithCovarianceStamped", "geometry_msgs/PoseStamped", "nav_msgs/Odometry"}

	gnssTypes      = []string{"sensor_msgs/NavSatFix"}
	gnssParameters = []string{"datum", "datum_yaw"}
)

func detectorTypes() []string {
	names := make([]string, len(presets))
	for i, p := range presets {
		names[i] = p.name
	}
	return names
}

func newDetector(a *Adapter, typeName string) converter { return newLandmarks(a, typeName) }
func newPoseSource(a *Adapter, _ string) converter      { return &poseFix{Adapter: a} }
func newReceiver(a *Adapter, _ string) converter        { return newGNSS(a) }
