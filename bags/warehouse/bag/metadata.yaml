rosbag2_bagfile_information:
    version: 5
    storage_identifier: mcap
    duration:
        nanoseconds: 104080699000
    starting_time:
        nanoseconds_since_epoch: 1700000000000000000
    message_count: 8324
    topics_with_message_count:
        - topic_metadata:
            name: /odom
            type: nav_msgs/msg/Odometry
            serialization_format: cdr
            offered_qos_profiles: ""
          message_count: 2081
        - topic_metadata:
            name: /tf
            type: tf2_msgs/msg/TFMessage
            serialization_format: cdr
            offered_qos_profiles: ""
          message_count: 2081
        - topic_metadata:
            name: /imu
            type: sensor_msgs/msg/Imu
            serialization_format: cdr
            offered_qos_profiles: ""
          message_count: 2600
        - topic_metadata:
            name: /landmarks
            type: mrpt_msgs/msg/ObservationRangeBearing
            serialization_format: cdr
            offered_qos_profiles: ""
          message_count: 520
        - topic_metadata:
            name: /ground_truth
            type: geometry_msgs/msg/PoseStamped
            serialization_format: cdr
            offered_qos_profiles: ""
          message_count: 1041
        - topic_metadata:
            name: /tf_static
            type: tf2_msgs/msg/TFMessage
            serialization_format: cdr
            offered_qos_profiles: "- history: 1\n  depth: 1\n  reliability: 1\n  durability: 1\n  deadline: {sec: 0, nsec: 0}\n  lifespan: {sec: 0, nsec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {sec: 0, nsec: 0}\n  avoid_ros_namespace_conventions: false"
          message_count: 1
    compression_format: ""
    compression_mode: ""
    relative_file_paths:
        - bag_0.mcap
    files:
        - path: bag_0.mcap
          duration:
            nanoseconds: 104080699000
          starting_time:
            nanoseconds_since_epoch: 1700000000000000000
          message_count: 8324
