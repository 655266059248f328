"""Writes one simulated run again in each detector's message type, with the rosbags library.

Usage: detectors.py MSGS_DIR RUN_BAG OUT_DIR

The run's sensor is level, at SENSOR. Each tag is given a height, and each camera a tilt, so only a correct
projection gives the run's ranges and bearings back.
"""
import dataclasses
import sys
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.interfaces import Nodetype
from rosbags.rosbag1 import Writer as Writer1
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

msgs_dir, run_bag, out_dir = map(Path, sys.argv[1:])
SENSOR = np.array([0.2, 0.0, 0.3])

# The product has never seen these.
UNSEEN = {
    'acme_msgs/msg/Blip': 'bool fresh\nstring<=16 label\nfloat64[3] spare\nfloat64 azimuth_deg\nint8 quality\nfloat64 distance_mm',
    'acme_msgs/msg/Sweep': 'uint8 mode\nstd_msgs/Header header\nuint8[] raw\nBlip[] blips\nstring note',
}
NOETIC = {
    'tf2_msgs/msg/TFMessage': 'geometry_msgs/TransformStamped[] transforms',
    'apriltag_ros/msg/AprilTagDetection': 'int32[] id\nfloat64[] size\ngeometry_msgs/PoseWithCovarianceStamped pose',
    'apriltag_ros/msg/AprilTagDetectionArray': 'std_msgs/Header header\nAprilTagDetection[] detections',
}


def typestore(base, texts):
    store, types = get_typestore(base), {}
    for name, text in texts.items():
        types |= get_types_from_msg(text, name)
    store.register(types)
    return store


packages = ['mrpt_msgs', 'landmark_msgs', 'aruco_opencv_msgs', 'vision_msgs', 'cartographer_ros_msgs']
third_party = {f'{p}/msg/{f.stem}': f.read_text() for p in packages for f in (msgs_dir / p / 'msg').iterdir()}
ROS2, ROS1 = typestore(Stores.ROS2_HUMBLE, third_party | UNSEEN), typestore(Stores.ROS1_NOETIC, NOETIC)


def build(store, name, given):
    """Returns a message from nested dictionaries. What they leave out is zero."""
    def value(kind, detail, v):
        if kind == Nodetype.NAME:
            return build(store, detail, v or {})
        if kind == Nodetype.BASE:
            return v if v is not None else '' if detail[0] == 'string' else 0
        (inner_kind, inner), length = detail
        if inner_kind == Nodetype.NAME:
            return [build(store, inner, e) for e in v or []]
        return np.array(v if v is not None else [0] * length * (kind == Nodetype.ARRAY), dtype=inner[0])
    return store.types[name](**{f: value(*spec, given.get(f)) for f, spec in store.fielddefs[name][1]})


def turn(axis, angle):
    q = np.zeros(4)
    q[axis], q[3] = np.sin(angle / 2), np.cos(angle / 2)
    return q


def times(a, b):
    return np.append(a[3] * b[:3] + b[3] * a[:3] + np.cross(a[:3], b[:3]), a[3] * b[3] - a[:3] @ b[:3])


def camera(yaw, pitch):
    return times(times(turn(2, yaw), turn(1, pitch)), times(turn(2, -np.pi / 2), turn(0, -np.pi / 2)))


FRAMES = {'level': turn(2, 0), 'lens': camera(0, -0.35), 'left': camera(0.8, -0.2), 'right': camera(-0.8, 0.1)}


def xyz(v):
    return dict(zip('xyzw', map(float, v)))


def header(stamp, frame):
    return {'stamp': stamp, 'frame_id': frame}


def height(s):
    """The same in every type, since the estimator learns a camera's tilt by it. Never 0, which would state no elevation."""
    return 0.4 * (s['id'] % 5) + 0.1


def pose(s, frame):
    point = np.array([s['range'] * np.cos(s['yaw']), s['range'] * np.sin(s['yaw']), height(s), 0])
    q = FRAMES[frame]
    return {'position': xyz(times(times(q * [-1, -1, -1, 1], point), q)[:3]), 'orientation': {'w': 1.0}}


def tag_frames(stamp, seen, frame_of):
    return {'transforms': [{
        'header': header(stamp, frame_of(s)), 'child_frame_id': f'tag36h11:{s["id"]}',
        'transform': {'translation': pose(s, frame_of(s))['position'], 'rotation': {'w': 1.0}},
    } for s in sorted(seen, key=frame_of)]}


def side(s):
    return 'left' if s['yaw'] > 0 else 'right'


def aruco(stamp, seen, frame):
    return {'header': header(stamp, frame), 'markers': [{'marker_id': s['id'], 'pose': pose(s, frame)} for s in seen]}


def elevated(s):
    return s | {'range': np.hypot(s['range'], height(s)), 'pitch': -np.arctan2(height(s), s['range'])}


# Each gives the topics, types and messages for one instant's sightings.
DETECTORS = {
    'mrpt': lambda t, seen: [('/landmarks', 'mrpt_msgs/msg/ObservationRangeBearing', {'header': header(t, 'level'), 'sensed_data': seen})],
    'mrpt_elevated': lambda t, seen: [('/landmarks', 'mrpt_msgs/msg/ObservationRangeBearing', {
        'header': header(t, 'level'), 'sensed_data': [elevated(s) for s in seen]})],
    'landmark_msgs': lambda t, seen: [('/landmarks', 'landmark_msgs/msg/LandmarkArray', {
        'header': header(t, 'level'), 'landmarks': [s | {'bearing': s['yaw']} for s in seen]})],
    'unseen': lambda t, seen: [('/landmarks', 'acme_msgs/msg/Sweep', {'header': header(t, 'level'), 'raw': [1, 2, 3], 'blips': [
        {'label': f'P{s["id"]:03}', 'azimuth_deg': -np.degrees(s['yaw']), 'distance_mm': 1000 * s['range']} for s in seen]})],
    'aruco': lambda t, seen: [('/landmarks', 'aruco_opencv_msgs/msg/ArucoDetection', aruco(t, seen, 'lens'))],
    'vision': lambda t, seen: [('/landmarks', 'vision_msgs/msg/Detection3DArray', {'header': header(t, 'lens'), 'detections': [
        {'results': [{'hypothesis': {'class_id': str(s['id']), 'score': 0.9}, 'pose': {'pose': pose(s, 'lens')}}]} for s in seen]})],
    'cartographer': lambda t, seen: [('/landmarks', 'cartographer_ros_msgs/msg/LandmarkList', {'header': header(t, 'level'), 'landmarks': [
        {'id': str(s['id']), 'tracking_from_landmark_transform': pose(s, 'level'), 'translation_weight': 1e3} for s in seen]})],
    'reflectors': lambda t, seen: [('/reflectors', 'geometry_msgs/msg/PoseArray', {'header': header(t, 'level'), 'poses': [pose(s, 'level') for s in seen]})],
    'tag_frames': lambda t, seen: [('/tf', 'tf2_msgs/msg/TFMessage', tag_frames(t, seen, lambda _: 'lens'))],
    'apriltag_ros1': lambda t, seen: [('/landmarks', 'apriltag_ros/msg/AprilTagDetectionArray', {'header': header(t, 'lens'), 'detections': [
        {'id': [s['id']], 'size': [0.16], 'pose': {'header': header(t, 'lens'), 'pose': {'pose': pose(s, 'lens')}}} for s in seen]})],
    'two_cameras': lambda t, seen: [
        (f'/{f}', 'aruco_opencv_msgs/msg/ArucoDetection', aruco(t, [s for s in seen if side(s) == f], f)) for f in ('left', 'right')],
    'two_cameras_on_tf': lambda t, seen: [('/tf', 'tf2_msgs/msg/TFMessage', tag_frames(t, seen, side))],
}

with AnyReader([run_bag]) as reader:
    wanted = [c for c in reader.connections if c.topic in ('/odom', '/landmarks')]
    run = [(c.topic, time, dataclasses.asdict(reader.deserialize(data, c.msgtype))) for c, time, data in reader.messages(wanted)]

mounts = {'transforms': [
    {'header': {'frame_id': 'base_link'}, 'child_frame_id': f, 'transform': {'translation': xyz(SENSOR), 'rotation': xyz(q)}} for f, q in FRAMES.items()]}

for name, detector in DETECTORS.items():
    is_ros1, connections = name.endswith('ros1'), {}
    store = ROS1 if is_ros1 else ROS2
    with Writer1(out_dir / f'{name}.bag') if is_ros1 else Writer(out_dir / name, version=9) as writer:
        def write(time, topic, type_name, fields):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, type_name, typestore=store)
            message = build(store, type_name, fields)
            data = store.serialize_ros1(message, type_name) if is_ros1 else store.serialize_cdr(message, type_name, little_endian=name != 'unseen')
            writer.write(connections[topic], time, data)

        write(run[0][1] - 1, '/tf_static', 'tf2_msgs/msg/TFMessage', mounts)
        for topic, time, fields in run:
            if topic == '/odom':
                write(time, topic, 'nav_msgs/msg/Odometry', fields)
            else:
                for message in detector(fields['header']['stamp'], fields['sensed_data']):
                    write(time, *message)
