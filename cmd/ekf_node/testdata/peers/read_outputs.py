"""Check a replay's outputs against its CSV, with the libraries that users read them with.

usage: read_outputs.py POSES.csv POSES.tum BAG...
"""
import csv
import math
import sys
from pathlib import Path

from evo.tools import file_interface
from rosbags.highlevel import AnyReader

POSES = {"/ekf_pose", "/ekf_odom"}
TOPICS = POSES | {"/tf", "/diagnostics", "/ekf_node/markers"}
COVARIANCE = {"var_x": 0, "cov_x_y": 1, "cov_x_yaw": 5, "var_y": 7, "cov_y_yaw": 11, "var_yaw": 35}


def check_pose(row, t, x, y, qz, qw):
    differences = (
        t - float(row["t"]),
        x - float(row["x"]),
        y - float(row["y"]),
        math.remainder(2 * math.atan2(qz, qw) - float(row["yaw"]), math.tau),
    )
    assert max(map(abs, differences)) < 1e-5, (row, differences)


def check_tum(path, rows):
    trajectory = file_interface.read_tum_trajectory_file(path)
    valid, details = trajectory.check()
    assert valid, details
    poses = zip(rows, trajectory.timestamps, trajectory.positions_xyz, trajectory.orientations_quat_wxyz, strict=True)
    for row, t, (x, y, _), (qw, _, _, qz) in poses:
        check_pose(row, t, x, y, qz, qw)


def check_bag(path, rows):
    messages = {}
    with AnyReader([Path(path)]) as reader:
        for connection, _, data in reader.messages():
            messages.setdefault(connection.topic, []).append(reader.deserialize(data, connection.msgtype))
    assert set(messages) == TOPICS, set(messages)
    for topic in POSES:
        for row, message in zip(rows, messages[topic], strict=True):
            stamp, pose = message.header.stamp, message.pose.pose
            check_pose(row, stamp.sec + stamp.nanosec / 1e9, pose.position.x, pose.position.y, pose.orientation.z, pose.orientation.w)
            for name, index in COVARIANCE.items():
                assert math.isclose(message.pose.covariance[index], float(row[name]), rel_tol=1e-8), (row, name)


with open(sys.argv[1], newline="") as file:
    table = list(csv.DictReader(file))
assert table
check_tum(sys.argv[2], table)
for bag in sys.argv[3:]:
    check_bag(bag, table)
