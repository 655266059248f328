description: A slow robot with a cheap camera that reports depth as range, repeats itself and arrives late.
duration: 240
drive:
  speed: 0.25
  turn_rate: 0.6
  wander: {min: {x: -3, y: -3}, max: {x: 3, y: 3}}
landmarks:
  scatter: 15
  area: {min: {x: -5, y: -5}, max: {x: 5, y: 5}}
  survey_error: 0.01
odometry: {speed_scale: 0.95, turn_scale: 1.08, curvature: -0.03, distance_noise: 0.02, turn_noise: 0.04, spikes: 0.002}
detectors:
  - mount: {x: 0.08, z: 0.2}
    field_of_view: 1.1
    range_is: depth
    range_scale: 1.04
    range_noise: 0.01
    range_noise_share: 0.01
    range_drift: 0.04
    bearing_drift: 0.008
    time_offset: 0.04
    latency: 0.2
    jitter: 0.3
    misses: 0.2
    repeats: 0.2
