package simbag

import (
	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

func twistOf(t localization.Twist) msgs.Twist {
	return msgs.Twist{Linear: msgs.Vector3{X: round(t.Forward), Y: round(t.Sideways)}, Angular: msgs.Vector3{Z: round(t.Turn)}}
}

// odometry publishes under a name that is also that of its frame. Only the wheels' is on /tf.
func (s *Stream) odometry(name string, o *sim.Odometry) publishFunc {
	m := msgs.Odometry{Header: msgs.Header{Frame: name}, Child: baseFrame}
	typeName, bind := "nav_msgs/Odometry", m.Bind
	if o.NoPose {
		m.Header.Frame, typeName = baseFrame, "geometry_msgs/TwistStamped"
		bind = func(b *msgs.Binder) {
			m.Header.Bind(b.At("header"))
			m.Twist.Bind(b.At("twist"))
		}
	}
	send, sendTransform := func() {}, func() {}
	if !o.OnlyTransform {
		send = s.advertise("/"+name, typeName, bind)
	}
	transform := msgs.TFMessage{Transforms: make([]msgs.TransformStamped, 1)}
	if name == odomFrame && !o.NoPose && !o.NoTransform {
		sendTransform = s.advertise("/tf", "tf2_msgs/TFMessage", transform.Bind)
	}
	return func(stamp int64, reading localization.Reading) {
		r := reading.(*localization.Odometry)
		m.Header.Stamp, m.Pose, m.Twist = stamp, poseOf(r.Pose, 0), twistOf(r.Twist)
		m.TwistCovariance = [36]float64{0: r.TwistVariance.Forward, 7: r.TwistVariance.Sideways, 35: r.TwistVariance.Turn}
		transform.Transforms[0] = msgs.TransformStamped{Header: m.Header, Child: m.Child, Translation: m.Pose.Position, Rotation: m.Pose.Orientation}
		sendTransform()
		send()
	}
}

func (s *Stream) imu() publishFunc {
	const gravity, absent = 9.80665, -1
	m := msgs.Imu{Header: msgs.Header{Frame: s.mount("imu", sim.Pose{}, true)}, OrientationCovariance: [9]float64{absent}}
	send, sensor := s.advertise("/imu", "sensor_msgs/Imu", m.Bind), len(s.sensors)
	return func(stamp int64, reading localization.Reading) {
		r := reading.(*localization.IMU)
		m.Header.Stamp = stamp
		m.AngularVelocity.Z, m.AngularVelocityCovariance = round(r.YawRate), isotropic(r.YawRateVariance)
		m.LinearAcceleration = msgs.Vector3{X: round(r.Acceleration), Z: gravity}
		if r.HasYaw {
			m.Orientation, m.OrientationCovariance = quaternionOf(r.Yaw), isotropic(r.YawVariance)
		}
		if all := s.simulation.Inertial(sensor); all != nil {
			m.AngularVelocity, m.LinearAcceleration = vectorOf(all.Rate), vectorOf(all.Force)
			if r.HasYaw || s.simulation.Scenario.IMU.Orientation {
				m.Orientation, m.OrientationCovariance = rounded(all.Orientation), isotropic(r.YawVariance)
			}
		}
		send()
	}
}

func (s *Stream) headings(h *sim.Headings) publishFunc {
	m := msgs.Imu{Header: msgs.Header{Frame: baseFrame}}
	typeName, bind := "sensor_msgs/Imu", m.Bind
	if !h.AsIMU {
		typeName, bind = "geometry_msgs/QuaternionStamped", func(b *msgs.Binder) {
			m.Header.Bind(b.At("header"))
			m.Orientation.Bind(b.At("quaternion"))
		}
	}
	send := s.advertise("/heading", typeName, bind)
	return func(stamp int64, reading localization.Reading) {
		switch r := reading.(type) {
		case *localization.Heading:
			m.Orientation = quaternionOf(r.Yaw)
		case *localization.IMU:
			m.Orientation, m.OrientationCovariance[8] = quaternionOf(r.Yaw), r.YawVariance
		}
		m.Header.Stamp = stamp
		send()
	}
}

func isotropic(variance float64) [9]float64 { return [9]float64{0: variance, 4: variance, 8: variance} }

func (s *Stream) poseFixes() publishFunc {
	m := msgs.PoseWithCovarianceStamped{Header: msgs.Header{Frame: mapFrame}}
	send := s.advertise("/pose", "geometry_msgs/PoseWithCovarianceStamped", m.Bind)
	return func(stamp int64, reading localization.Reading) {
		r := reading.(*localization.PoseFix)
		m.Header.Stamp, m.Pose = stamp, poseOf(r.Pose, 0)
		m.Covariance = [36]float64{0: r.Covariance[0][0], 7: r.Covariance[1][1], 35: r.Covariance[2][2]}
		send()
	}
}
