description: A robot wanders among landmarks that are always in view, with ordinary calibration errors.
duration: 120
drive:
  moves: [{for: 2}]
  wander: {min: {x: -5, y: -4}, max: {x: 5, y: 4}}
landmarks:
  scatter: 16
  area: {min: {x: -7, y: -6}, max: {x: 7, y: 6}}
odometry: {speed_scale: 1.03, turn_scale: 0.96, curvature: 0.01}
imu: {gyro_bias: 0.01}
detectors:
  - {mount: {x: 0.15}, latency: 0.06, range_scale: 1.02, range_drift: 0.01, bearing_drift: 0.003, misses: 0.1}
