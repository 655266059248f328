description: A fast vehicle whose laser hangs upside down, sweeps clockwise and sees reflective posts.
drive:
  speed: 1.5
  turn_rate: 1.2
  moves: [{for: 1}]
  route: [{x: 5, y: 0}, {x: 5, y: 3}, {x: -5, y: 3}, {x: -5, y: -3}, {x: 0, y: -3}]
landmarks:
  scatter: 14
  area: {min: {x: -8, y: -6}, max: {x: 8, y: 6}}
odometry: {speed_scale: 1.02}
detectors:
  - mount: {x: 0.5, z: 2}
    field_of_view: 4.7
    max_range: 20
    range_noise: 0.01
    laser: {beams: 811, radius: 0.05, bright: 250, dull: 120, clockwise: true, upside_down: true, walls: {min: {x: -9, y: -7}, max: {x: 9, y: 7}}}
