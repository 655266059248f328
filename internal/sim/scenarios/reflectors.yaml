description: A holonomic vehicle whose laser sees reflectors without ids, and clutter.
duration: 60
drive:
  speed: 1.2
  holonomic: true
  moves: [{for: 1}]
  wander: {min: {x: -10, y: -6}, max: {x: 10, y: 6}}
landmarks:
  scatter: 24
  area: {min: {x: -14, y: -10}, max: {x: 14, y: 10}}
  survey_error: 0.003
odometry: {speed_scale: 0.98, turn_scale: 1.03}
detectors:
  - {no_ids: true, message: pose_array, mount: {x: 0.5, z: 1.8}, max_range: 9, range_noise: 0.01, bearing_noise: 0.003, latency: 0.04, misses: 0.15, clutter: 1}
