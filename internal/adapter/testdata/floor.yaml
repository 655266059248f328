description: A vehicle that sees one floor code at a time.
drive:
  moves: [{for: 2}]
  route: [{x: 3, y: 0, stop: 0.5}, {x: 3, y: 2, stop: 0.5}, {x: 0, y: 2, stop: 0.5}, {x: 0, y: 0, stop: 0.5}]
landmarks:
  on: floor
  list: [{id: 1, x: 0.02}, {id: 2, x: 1, yaw: 1.5708}, {id: 3, x: 2}, {id: 4, x: 3, yaw: 3.1416}, {id: 5, x: 3, y: 1},
    {id: 6, x: 3, y: 2}, {id: 7, x: 2, y: 2, yaw: -1.5708}, {id: 8, x: 1, y: 2}, {id: 9, y: 2}, {id: 10, y: 1, yaw: 1}]
odometry: {}
detectors:
  - {rate: 20, mount: {z: 0.3}, field_of_view: 1.2, min_range: 0, range_noise: 0.001, bearing_noise: 0.003, camera: {pitch: 1.5708}}
