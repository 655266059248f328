description: A short wander among tags, for rewriting in each detector's type.
duration: 40
drive:
  speed: 0.6
  moves: [{for: 1}]
  wander: {min: {x: -4, y: -4}, max: {x: 4, y: 4}}
landmarks:
  scatter: 24
  area: {min: {x: -7, y: -7}, max: {x: 7, y: 7}}
odometry: {speed_scale: 1.05, turn_scale: 0.93, curvature: 0.02}
detectors:
  - {mount: {x: 0.2, z: 0.3}, max_range: 6, field_of_view: 2.4, range_noise: 0.01, bearing_noise: 0.003}
