# Nav2 for the robot of sim.launch.py. It has no laser, so the costmaps hold only the grid.
/**/controller_server:
  ros__parameters:
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.1
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.02
      yaw_goal_tolerance: 0.1
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.6
      rotate_to_heading_angular_vel: 0.8
      approach_velocity_scaling_dist: 0.9
      min_approach_linear_velocity: 0.03

/**/local_costmap:
  ros__parameters:
    global_frame: odom
    rolling_window: true
    width: 3
    height: 3
    resolution: 0.05
    robot_radius: 0.25
    plugins: [static_layer, inflation_layer]
    static_layer: {plugin: "nav2_costmap_2d::StaticLayer"}
    inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer"}

/**/global_costmap:
  ros__parameters:
    update_frequency: 1.0
    robot_radius: 0.25
    plugins: [static_layer, inflation_layer]
    static_layer: {plugin: "nav2_costmap_2d::StaticLayer"}
    inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.9, cost_scaling_factor: 3.0}

/**/planner_server:
  ros__parameters:
    expected_planner_frequency: 1.0
    planner_plugins: [GridBased]
    GridBased: {plugin: "nav2_navfn_planner::NavfnPlanner"}

/**/behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, wait]
    spin: {plugin: "nav2_behaviors::Spin"}
    backup: {plugin: "nav2_behaviors::BackUp"}
    wait: {plugin: "nav2_behaviors::Wait"}

/**/bt_navigator:
  ros__parameters:
    navigators: [navigate_to_pose]
    navigate_to_pose: {plugin: "nav2_bt_navigator::NavigateToPoseNavigator"}
    default_server_timeout: 500 # ms; Nav2's 20 are too few on a busy computer
