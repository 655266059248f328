package migrate

import (
	"regexp"
	"slices"
)

// Omission is the keys that were left out for one reason.
type Omission struct {
	Keys   []string
	Reason string
}

// reasons says why a key has no counterpart. The first pattern that fits counts.
var reasons = []struct {
	keys   *regexp.Regexp
	reason string
}{
	{whole(`process_noise_covariance|dynamic_process_noise_covariance`), "the noise is learnt while driving; ekf_node tune writes it to a file"},
	{whole(`initial_estimate_covariance`), "a given pose is as uncertain as initial_position_sigma and initial_yaw_sigma say"},
	{whole(`initial_state`), "without initial_pose the robot finds itself in the map, or starts where its odometry does"},
	{whole(`.*_rejection_threshold`), "outliers are refused by default, by each sensor's gate, which is a probability"},
	{whole(`frequency|predict_to_current_time|permit_corrected_publication`), "each odometry message gives one pose, at its own stamp, up to max_rate"},
	{whole(`sensor_timeout`), "ours means another thing: the silence after which the next sensor times the output"},
	{whole(`smooth_lagged_data|history_length`), "late messages are always fused at their stamps, for history seconds"},
	{whole(`transform_time_offset`), "only the map transform is post-dated, by transform_tolerance"},
	{whole(`transform_timeout|delay`), "messages wait for their transforms and for the first odometry, for up to mount_timeout"},
	{whole(`.*_(queue_size|nodelay)|qos_overrides\..*`), "the queues and the QoS are fixed"},
	{whole(`.*_remove_gravitational_acceleration|gravitational_acceleration`), "whether the IMU includes gravity is found from its readings"},
	{whole(`.*_pose_use_child_frame`), "the child frame of a message is always heeded"},
	{whole(`use_control|stamped_control|control_.*|(ac|de)celeration_(limits|gains)`), "commanded velocities are not fused"},
	{whole(`print_diagnostics|silent_tf_failure|debug|debug_out_file`), "diagnostics are always published; ekf_node check examines a recording"},
	{whole(`reset_on_time_jump`), "the node always starts over when the clock jumps back"},
	{whole(`publish_acceleration`), "accelerations are not published"},
	{whole(`disabled_at_startup`), "set autostart to false, and activate the node through its lifecycle"},
	{whole(`base_link_frame_output`), "poses are those of base_frame"},
	{whole(`alpha|kappa|beta`), "the sigma points of filter_type ukf are fixed"},
	{whole(`publish_filtered_gps`), "the pose is always published as a fix, on ~/fix"},
	{whole(`use_odometry_yaw`), "the heading comes from motion between fixes, so no compass is needed"},
	{whole(`zero_altitude`), "altitude is not estimated"},
	{whole(`use_local_cartesian|cartesian_frame_id|broadcast_(utm|cartesian)_transform.*`), "the map is a tangent plane at the datum, and there is no UTM frame; fromLL and toLL convert points"},
	{whole(`use_sim_time|clear_params|start_type_description_service`), "the filters' own setting counts, or it concerns ROS alone"},
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) }

func reasonFor(k *key) string {
	if k.reason != "" || k.carried {
		return k.reason
	}
	for _, r := range reasons {
		if r.keys.MatchString(k.Name) {
			return r.reason
		}
	}
	return "no setting of robot_localization that this node knows, or one of an input that is not there"
}

// omissions groups by their reason the keys that were not carried over, and the nodes that are not robot_localization's.
func (r *robot) omissions() (list []Omission) {
	listed := map[[2]string]bool{}
	add := func(name, reason string) {
		if reason == "" || listed[[2]string{name, reason}] {
			return
		}
		listed[[2]string{name, reason}] = true
		i := slices.IndexFunc(list, func(o Omission) bool { return o.Reason == reason })
		if i < 0 {
			i, list = len(list), append(list, Omission{Reason: reason})
		}
		list[i].Keys = append(list[i].Keys, name)
	}
	for _, p := range r.programs {
		isUsed := p == r.navsat || slices.ContainsFunc(p.keys, func(k *key) bool { return k.carried })
		for _, k := range p.keys {
			if isUsed {
				add(k.Name, reasonFor(k))
			} else {
				add(p.name, "neither a filter with an input nor navsat_transform_node")
			}
		}
	}
	return list
}
