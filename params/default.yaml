# Every parameter of ekf_node, at its default. Copy just the lines that you change.
#
# Most people set only these: landmark_map, initial_pose, state_file, use_sim_time, base_frame, publish_odom_tf,
# and a sensor's topic, kind, mount, enabled, max_range, datum.
#
# Noise, wander and calibration are learnt, so leave them alone. A calibration value has a second line, NAME_sigma:
# the doubt in it before driving, where 0 freezes it.
# A parameter marked "live" may change while running. The sensors after landmarks are examples, and are turned off.
#
# Written by go generate ./internal/params.
ekf_node:
  ros__parameters:
    # CSV, YAML or JSON file of landmark positions. Without it, sightings are not used. (live)
    # landmark_map: ""

    # Where the robot starts in the map, as x, y, yaw. Without it, the robot finds itself. (m, m, rad; 3 entries, -100000000 to 100000000)
    # initial_pose: []

    # File in which a live node keeps its pose and calibration between runs. Empty: each run starts afresh.
    # state_file: ""

    # Take the time from /clock.
    use_sim_time: false

    # Start publishing at once. With false, a ROS 2 node waits for a lifecycle manager to activate it.
    autostart: true

    # Frame of the landmark map and of absolute fixes.
    map_frame: map

    # Frame of the odometry. Empty: as in the odometry messages, else odom.
    # odom_frame: ""

    # Frame of the robot. Empty: as in the odometry messages, else base_link.
    # base_frame: ""

    # Publish the transform from the map frame to the odometry frame, where there is a global sensor. (live)
    publish_map_tf: true

    # Publish the transform from the odometry frame to the base. Most base drivers do that themselves.
    publish_odom_tf: false

    # How far the map transform is post-dated, so that lookups at the present time succeed. (s; 0 to 10)
    transform_tolerance: 0.2

    # Most poses published in a second. Below it, each odometry message gives one. (Hz; 0.1 to 100000)
    max_rate: 1000.0

    # Silence after which odometry stops driving the output. A slow sensor gets three of its own periods. (s; 0.01 to 3600)
    sensor_timeout: 0.5

    # How long a sensor waits for its mount on TF before it does without. (s; 0 to 30)
    mount_timeout: 2.0

    # Linearize with analytic Jacobians (ekf) or with sigma points (ukf). (ekf or ukf)
    filter_type: ekf

    # Learn each sensor's calibration while driving. If not, each value stays as given, and the covariance allows for its sigma.
    self_calibration: true

    # Learn each sensor's noise while driving.
    adaptive_noise: true

    # Doubt in a given pose's position, where none is stated. (m; 0.0001 to 1000; live)
    initial_position_sigma: 0.2

    # Doubt in a given pose's heading, where none is stated. (rad; 0.0001 to 3.2; live)
    initial_yaw_sigma: 0.15

    # Error of a landmark's place, on each axis, where the map states none. (m; 0 to 100; live)
    map_sigma: 0.004

    # How late a message may be and still be fused at its stamp. (s; 0.1 to 60)
    history: 6.0

    sensors:
      odom:
        # What the sensor measures. (odometry, imu, landmarks, pose, gnss or heading)
        kind: odometry

        # Topic to subscribe to, before remaps.
        topic: odom

        # Use this sensor. (live)
        enabled: true

        # Message type, such as my_msgs/msg/Tags. Empty: that of the topic.
        # type: ""

        # A .msg file for the type, where neither the bag nor the ROS installation has it.
        # definition: ""

        # The sensor's frame, where its messages name none or a wrong one.
        # frame: ""

        # The sensor's place on the base: [x, y, z] or [x, y, z, roll, pitch, yaw]. Empty: from TF, else from the message. (m, rad; 3 or 6 entries)
        # mount: []

        # The parts of its messages to fuse. (all, forward, sideways or turn)
        use: [all]

        # Random error in distance after driving 1 m. (m/√m; 0.000001 to 10; live)
        distance_noise: 0.008

        # Random error in distance after turning 1 rad. (m/√rad; 0.000001 to 10; live)
        distance_noise_in_turns: 0.015

        # Random sideways slip after driving 1 m. (m/√m; 0.000001 to 10; live)
        sideways_noise: 0.008

        # Random sideways slip after turning 1 rad. (m/√rad; 0.000001 to 10; live)
        sideways_noise_in_turns: 0.005

        # Random error in heading after driving 1 m. (rad/√m; 0.000001 to 10; live)
        heading_noise: 0.005

        # Random error in heading after turning 1 rad. (rad/√rad; 0.000001 to 10; live)
        heading_noise_in_turns: 0.01

        # Error in speed that lasts some seconds. (m/s; 0.000001 to 10; live)
        speed_wander: 0.004

        # Error in speed that lasts some seconds, as a share of the speed. (0.000001 to 10; live)
        speed_wander_share: 0.015

        # True distance over reported distance. (0.1 to 10)
        speed_scale: 1.0
        speed_scale_sigma: 0.06

        # What multiplies speed_scale for sideways motion, as on mecanum wheels. (0.1 to 10)
        sideways_scale: 1.0
        sideways_scale_sigma: 0.15

        # True turn over reported turn. (0.01 to 10)
        turn_scale: 1.0
        turn_scale_sigma: 0.12

        # How much the robot veers left while it reports driving straight. Left at its default, its sigma narrows in proportion to any speed above 1 m/s. (rad/m; -10 to 10)
        curvature: 0.0
        curvature_sigma: 0.018

        # How fast the reported heading drifts left with time, as where the driver takes it from a gyro. (rad/s; -1 to 1)
        turn_bias: 0.0
        turn_bias_sigma: 0.003

        # Distance lost to slip for each radian turned. (m/rad; -10 to 10)
        turn_slowdown: 0.0
        turn_slowdown_sigma: 0.1

        # How far left of its x axis the base really travels. Left at its default, the sigma of any odometry but the first is 0.05. (rad; -1 to 1)
        slip_angle: 0.0
        slip_angle_sigma: 0.004

        # How long odometry runs ahead of the motion. Only the first odometry's counts. Left at its default, its sigma widens for odometry that repeats the commanded velocity. (s; -2 to 2)
        lead: 0.0
        lead_sigma: 0.01

      imu:
        # What the sensor measures. (odometry, imu, landmarks, pose, gnss or heading)
        kind: imu

        # Topic to subscribe to, before remaps.
        topic: imu

        # Use this sensor. (live)
        enabled: true

        # Message type, such as my_msgs/msg/Tags. Empty: that of the topic.
        # type: ""

        # A .msg file for the type, where neither the bag nor the ROS installation has it.
        # definition: ""

        # The sensor's frame, where its messages name none or a wrong one.
        # frame: ""

        # The sensor's place on the base: [x, y, z] or [x, y, z, roll, pitch, yaw]. Empty: from TF, else from the message. (m, rad; 3 or 6 entries)
        # mount: []

        # The parts of its messages to fuse. (all, turn, yaw, acceleration or tilt)
        use: [all]

        # Unit of bearings, or of the gyro's angles. (rad or deg)
        angle_unit: rad

        # Bearings, headings, or the gyro's yaw rate, grow to the right.
        clockwise: false

        # Added to the sensor's absolute yaw to give the heading in the map. (rad; -6.3 to 6.3)
        yaw_offset: 0.0

        # Fuse the IMU's orientation as a heading in the map.
        absolute_yaw: false

        # Random error in heading after 1 s, unless the readings' jitter shows more. (rad/√s; 0.0000001 to 10; live)
        gyro_noise: 0.001

        # Random error in heading after turning 1 rad. (rad/√rad; 0.0000001 to 10; live)
        gyro_noise_in_turns: 0.004

        # Error of an absolute yaw whose message states none. (rad; 0.000001 to 10; live)
        yaw_noise: 0.05

        # Yaw rate that the gyro reports at rest. (rad/s; -1 to 1)
        gyro_bias: 0.0
        gyro_bias_sigma: 0.02

        # True turn over the gyro's. (0.1 to 10)
        gyro_scale: 1.0
        gyro_scale_sigma: 0.03

        # Forward acceleration reported at rest. (m/s²; -10 to 10)
        acceleration_bias: 0.0
        acceleration_bias_sigma: 0.3

      landmarks:
        # What the sensor measures. (odometry, imu, landmarks, pose, gnss or heading)
        kind: landmarks

        # Topic to subscribe to, before remaps.
        topic: landmarks

        # Use this sensor. (live)
        enabled: true

        # Message type, such as my_msgs/msg/Tags. Empty: that of the topic.
        # type: ""

        # A .msg file for the type, where neither the bag nor the ROS installation has it.
        # definition: ""

        # The sensor's frame, where its messages name none or a wrong one.
        # frame: ""

        # The sensor's place on the base: [x, y, z] or [x, y, z, roll, pitch, yaw]. Empty: from TF, else from the message. (m, rad; 3 or 6 entries)
        # mount: []

        # The parts of its messages to fuse. (all, range, bearing or yaw)
        use: [all]

        fields:
          # Field that lists the sightings. Empty: the message is one sighting, or has a list for each quantity.
          # list: ""

          # Field with the landmark's number or name, or index for its place in the list, or index+1 to count from 1. Empty: sightings are matched by position.
          # id: ""

          # Field with the distance.
          # range: ""

          # Field with the angle to the left of the sensor's axis.
          # bearing: ""

          # Field with the angle above the sensor's plane.
          # elevation: ""

          # Field that has the landmark's x, y and z in the sensor's frame, or a tag's whole pose or transform.
          # position: ""

          # Field with the landmark's x in the sensor's frame.
          # x: ""

          # Field with the landmark's y in the sensor's frame.
          # y: ""

          # Field with the landmark's z in the sensor's frame.
          # z: ""
          # range_sigma: ""
          # bearing_sigma: ""

          # Field with the position's covariance: 9 numbers, or the 36 of a pose.
          # covariance: ""

          # Field of a sighting that lists what it may be. The best scored is taken.
          # hypotheses: ""

          # Field with a hypothesis's score.
          # score: ""

          # Field with the time, as a stamp or in seconds. Empty: header.stamp.
          # stamp: ""

          # Field with the sensor's frame. Empty: header.frame_id.
          # frame: ""

          # Field with the sensor's pose on the base.
          # mount: ""

        # Axes of x, y and z: body (those of the frame or mount) or optical (z forward, y down, even if the frame has body axes). auto decides from the sightings. (auto, body or optical)
        axes: auto

        # Unit of the sightings' ranges and positions. (m, cm or mm)
        length_unit: m

        # Unit of bearings, or of the gyro's angles. (rad or deg)
        angle_unit: rad

        # Bearings, headings, or the gyro's yaw rate, grow to the right.
        clockwise: false

        # Leave out sightings from farther away. 0: no limit. (m; 0 to 100000)
        max_range: 0.0

        # Read only the sightings in this frame, where cameras share a topic.
        # only_frame: ""

        # Text before the id in a tag's frame or name. Empty: those of apriltag_ros and aruco_opencv.
        # id_prefix: ""

        # What to look for in a LaserScan. auto: reflectors where the intensities show some, else poles. (auto, reflectors or poles)
        find: auto

        # Match sightings to the map by position alone.
        ignore_ids: false

        # Share of good sightings that the outlier gate lets through. (0.5 to 1; live)
        gate: 0.9999

        # How thickly false sightings without an id are strewn. (1/m²; 0.000001 to 100; live)
        clutter_density: 0.02

        # How far the robot may drive past landmarks that it does not see, after several have vanished at once. By then it is lost, since it may have been carried off. (m; 0.1 to 1000000; live)
        blind_distance: 6.0

        # Random error of a range. (m; 0.000001 to 100; live)
        range_noise: 0.25

        # Random error of a range, as a share of it. (0.000001 to 1; live)
        range_noise_share: 0.015

        # Random error of a bearing. (rad; 0.000001 to 1; live)
        bearing_noise: 0.02

        # Random error across the line of sight, which matters for near landmarks. (m; 0.000001 to 100; live)
        bearing_noise_across: 0.01

        # True random error over the one that a message states. (0.001 to 1000; live)
        stated_noise_scale: 1.0

        # Error of a range that lasts while the view stays the same. (m; 0.000001 to 100; live)
        range_wander: 0.015

        # Error of a range that lasts, as a share of it. (0.000001 to 1; live)
        range_wander_share: 0.007

        # Error of a bearing that lasts while the view stays the same. (rad; 0.000001 to 1; live)
        bearing_wander: 0.007

        # Error across the line of sight that lasts. (m; 0.000001 to 100; live)
        bearing_wander_across: 0.008

        # For ranges alone: the size of the steady error that each landmark has of its own, such as a radio's antenna delay. (m; 0 to 100)
        anchor_bias: 0.06

        # Random error of the yaw of a tag on a wall. On the floor or the ceiling it is 0.3 of that, as are the next three. (rad; 0.000001 to 1; live)
        tag_yaw_noise: 0.03

        # Random error of a tag's yaw, for each metre of distance. (rad/m; 0.000001 to 1; live)
        tag_yaw_noise_growth: 0.02

        # Error of a tag's yaw that lasts while the view stays the same. (rad; 0.000001 to 1; live)
        tag_yaw_wander: 0.015

        # Error of a tag's yaw that lasts, for each metre of distance. (rad/m; 0.000001 to 1; live)
        tag_yaw_wander_growth: 0.005

        # Reported range over true range. (0.1 to 10)
        range_scale: 1.0
        range_scale_sigma: 0.05

        # Reported range less true range, after scaling. (m; -100 to 100)
        range_offset: 0.0
        range_offset_sigma: 0.05

        # Error of a range that grows with its square. (1/m; -1 to 1)
        range_growth: 0.0
        range_growth_sigma: 0.0015

        # How much longer ranges read to the left than to the right, as from a lens off its axis. (-1 to 1)
        range_tilt: 0.0
        range_tilt_sigma: 0.015

        # 1 where a camera reports depth along its axis as the range, 0 for a true range. (-2 to 2)
        depth_share: 0.0
        depth_share_sigma: 0.6

        # 1 where a range includes the landmark's height, 0 where it is along the floor. Used where the message type does not say. (-2 to 2)
        height_share: 0.5
        height_share_sigma: 0.5

        # For ranges alone: what the map lacks of the square of the landmarks' height above the sensor. Left at its default, its sigma widens where the map gives no height. (m²; -1000 to 1000)
        height_error: 0.0
        height_error_sigma: 0.5

        # Reported bearing less true bearing, straight ahead. Left at its default, its sigma is 0.15 where no mount is stated. (rad; -3.2 to 3.2)
        bearing_offset: 0.0
        bearing_offset_sigma: 0.06

        # How much wider than true the bearings are, as from a wrong focal length. (-1 to 1)
        bearing_stretch: 0.0
        bearing_stretch_sigma: 0.015

        # Error of a bearing that grows with its square. (1/rad; -1 to 1)
        bearing_curvature: 0.0
        bearing_curvature_sigma: 0.08

        # How far ahead of its stated mount the sensor is. Left at its default, its sigma is 0.3 where no mount is stated. (m; -10 to 10)
        mount_error_x: 0.0
        mount_error_x_sigma: 0.015

        # How far left of its stated mount the sensor is. Likewise. (m; -10 to 10)
        mount_error_y: 0.0
        mount_error_y_sigma: 0.015

        # How far the top of the sensor leans forward of its stated mount. It matters for landmarks well above or below. (rad; -0.5 to 0.5)
        mount_lean_x: 0.0
        mount_lean_x_sigma: 0.025

        # How far it leans left. (rad; -0.5 to 0.5)
        mount_lean_y: 0.0
        mount_lean_y_sigma: 0.025

        # A message's stamp less the instant that it shows. (s; -2 to 2)
        time_offset: 0.0
        time_offset_sigma: 0.04

      pose:
        # What the sensor measures. (odometry, imu, landmarks, pose, gnss or heading)
        kind: pose

        # Topic to subscribe to, before remaps.
        topic: pose

        # Use this sensor. (live)
        enabled: false

        # Message type, such as my_msgs/msg/Tags. Empty: that of the topic.
        # type: ""

        # A .msg file for the type, where neither the bag nor the ROS installation has it.
        # definition: ""

        # The sensor's frame, where its messages name none or a wrong one.
        # frame: ""

        # The sensor's place on the base: [x, y, z] or [x, y, z, roll, pitch, yaw]. Empty: from TF, else from the message. (m, rad; 3 or 6 entries)
        # mount: []

        # The parts of its messages to fuse. (all, position or yaw)
        use: [all]

        # Share of good fixes that the outlier gate lets through. (0.5 to 1; live)
        gate: 0.9999

        # Error of a position, on each axis, whose message states none. (m; 0.000001 to 1000; live)
        position_noise: 0.03

        # Random part of a fix's error, over the stated error. (0.001 to 1000; live)
        noise_scale: 0.8

        # Lasting part of a fix's error, over the stated error. (0.001 to 1000; live)
        wander_scale: 0.7

        # How long the lasting part lasts. (s; 0.01 to 10000; live)
        correlation_time: 5.0

        # Where no mount is stated for a source of positions: how far ahead of the base's origin it is. (m; -10 to 10)
        mount_error_x: 0.0
        mount_error_x_sigma: 0.3

        # Likewise, how far left. (m; -10 to 10)
        mount_error_y: 0.0
        mount_error_y_sigma: 0.3

        # A message's stamp less the instant that it shows. (s; -2 to 2)
        time_offset: 0.0
        time_offset_sigma: 0.05

        # Error of a heading whose message states none. (rad; 0.000001 to 10; live)
        yaw_noise: 0.015

      gnss:
        # What the sensor measures. (odometry, imu, landmarks, pose, gnss or heading)
        kind: gnss

        # Topic to subscribe to, before remaps.
        topic: gnss

        # Use this sensor. (live)
        enabled: false

        # Message type, such as my_msgs/msg/Tags. Empty: that of the topic.
        # type: ""

        # A .msg file for the type, where neither the bag nor the ROS installation has it.
        # definition: ""

        # The sensor's frame, where its messages name none or a wrong one.
        # frame: ""

        # The sensor's place on the base: [x, y, z] or [x, y, z, roll, pitch, yaw]. Empty: from TF, else from the message. (m, rad; 3 or 6 entries)
        # mount: []

        # The parts of its messages to fuse. (all or position)
        use: [all]

        # The map's origin: [latitude, longitude], and optionally altitude. Empty: the first fix. (degrees, m; 2 or 3 entries)
        # datum: []

        # Direction of the map's x axis, counter-clockwise from east. (rad; -6.3 to 6.3)
        datum_yaw: 0.0

        # Share of good fixes that the outlier gate lets through. (0.5 to 1; live)
        gate: 0.9999

        # Error of a position, on each axis, whose message states none. (m; 0.000001 to 1000; live)
        position_noise: 2.0

        # Random part of a fix's error, over the stated error. (0.001 to 1000; live)
        noise_scale: 0.4

        # Lasting part of a fix's error, over the stated error. (0.001 to 1000; live)
        wander_scale: 1.0

        # How long the lasting part lasts. (s; 0.01 to 10000; live)
        correlation_time: 60.0

        # Where no mount is stated for a source of positions: how far ahead of the base's origin it is. (m; -10 to 10)
        mount_error_x: 0.0
        mount_error_x_sigma: 0.3

        # Likewise, how far left. (m; -10 to 10)
        mount_error_y: 0.0
        mount_error_y_sigma: 0.3

        # A message's stamp less the instant that it shows. (s; -2 to 2)
        time_offset: 0.0
        time_offset_sigma: 0.1

      heading:
        # What the sensor measures. (odometry, imu, landmarks, pose, gnss or heading)
        kind: heading

        # Topic to subscribe to, before remaps.
        topic: heading

        # Use this sensor. (live)
        enabled: false

        # Message type, such as my_msgs/msg/Tags. Empty: that of the topic.
        # type: ""

        # A .msg file for the type, where neither the bag nor the ROS installation has it.
        # definition: ""

        # The sensor's frame, where its messages name none or a wrong one.
        # frame: ""

        # The sensor's place on the base: [x, y, z] or [x, y, z, roll, pitch, yaw]. Empty: from TF, else from the message. (m, rad; 3 or 6 entries)
        # mount: []

        # The parts of its messages to fuse. (all or yaw)
        use: [all]

        # Bearings, headings, or the gyro's yaw rate, grow to the right.
        clockwise: false

        # Added to the sensor's absolute yaw to give the heading in the map. (rad; -6.3 to 6.3)
        yaw_offset: 0.0

        # Error of a heading whose message states none. (rad; 0.000001 to 10; live)
        yaw_noise: 0.05
