"""The state file, a new map, a sensor that is enabled, ~state, and the conversions to and from the Earth."""

import hashlib
import json
import math
import os

from harness import HOME, join, listen, master, odometry, publisher, standing, start_master, start_node, until

import genpy.dynamic
import rospy
from geometry_msgs.msg import Point, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import NavSatFix
from std_msgs.msg import String
from std_srvs.srv import Empty, Trigger

STATE = f"{HOME}/state.json"
for name, text in {"ground": "id,x,y\n1,0,0\n", "upstairs": "id,x,y\n1,5,5\n2,6,6\n", "bad": "id,x,y\n1,2,three\n"}.items():
    with open(f"{HOME}/{name}.csv", "w") as file:
        file.write(text)
start_master()
join()
ARGUMENTS = [
    f"_landmark_map:={HOME}/ground.csv", f"_state_file:={STATE}", "_initial_pose:=[1, 2, 0]",
    "_sensors:={gnss: {datum: [45, 7]}, pose: {enabled: false}}",
]
node = start_node(*ARGUMENTS)
poses, states = listen("/ekf_pose", PoseWithCovarianceStamped), listen("/ekf_node/state", String)
fixes, smooth = listen("/ekf_node/fix", NavSatFix), listen("/ekf_odom_local", Odometry)
wheels = (publisher("/odom", Odometry), odometry())


def at(x, y):
    return poses and math.dist((poses[-1].pose.pose.position.x, poses[-1].pose.pose.position.y), (x, y)) < 0.05


def saved_pose():
    if not os.path.exists(STATE):
        return None
    with open(STATE) as file:
        return json.load(file).get("pose")


standing([wheels], lambda: at(1, 2) and fixes and smooth and saved_pose(), "every output and the state file have the pose")
assert states[0].data == "waiting" and states[-1].data != "waiting", states

# The node is killed, and the odometry runs on by 0.5 m.
node.popen.kill()
node.wait(-9)
wheels[1].pose.pose.position.x = 0.5
node = start_node(*ARGUMENTS)
standing([wheels], lambda: at(1.5, 2), "the pose is carried forward")
node.expect("carried forward")


def service(name, request, response):
    """Returns a client of one of robot_localization's services, whose package Debian lacks. Each half is one field."""
    parts = {
        "ll_point": ("geographic_msgs/GeoPoint", "float64 latitude\nfloat64 longitude\nfloat64 altitude"),
        "map_point": ("geometry_msgs/Point", Point._full_text),
    }
    halves, lines = [], []
    for field in request, response:
        kind, text = parts[field]
        types = genpy.dynamic.generate_dynamic("half/Half", f"{kind} {field}\n{'=' * 80}\nMSG: {kind}\n{text}")
        halves.append(types["half/Half"])
        lines.append(f"{types[kind]._md5sum} {field}")
    attributes = {"_md5sum": hashlib.md5("".join(lines).encode()).hexdigest(), "_request_class": halves[0], "_response_class": halves[1]}
    return rospy.ServiceProxy(name, type(name, (), {"_type": f"robot_localization/{name}", **attributes}))


on_earth = service("toLL", "map_point", "ll_point")(Point(1000, -2000, 0)).ll_point
back = service("fromLL", "ll_point", "map_point")(on_earth).map_point
assert 44.98 < on_earth.latitude < 44.99 and math.dist((back.x, back.y), (1000, -2000)) < 1e-3, (on_earth, back)

# What is set on the master while running overrides the command line.
retune = rospy.ServiceProxy("/ekf_node/retune", Trigger)
master.setParam("/ekf_node/landmark_map", f"{HOME}/bad.csv")
refusal = retune()
assert not refusal.success and "bad.csv:2" in refusal.message, refusal
master.setParam("/ekf_node/landmark_map", f"{HOME}/upstairs.csv")
master.setParam("/ekf_node/sensors/pose/enabled", True)
assert retune().success
node.expect("a new map of 2 landmarks")

rospy.ServiceProxy("/reinitialize_global_localization", Empty)()
until("the pose is withdrawn", lambda: poses[-1].pose.covariance[0] >= 1e6)
tracker = (publisher("/pose", PoseStamped), PoseStamped())
tracker[1].header.frame_id, tracker[1].pose.position.y = "map", 4
tracker[1].pose.orientation.z, tracker[1].pose.orientation.w = 0.6, 0.8


def found():
    tracker[1].pose.position.x = 7 + 1e-3 * math.sin(len(smooth))  # a repeated fix is not fused
    return at(7, 4)


standing([wheels, tracker], found, "the sensor that was enabled gives the pose")
node.stop()
assert abs(saved_pose()["in_map"][0] - 7) < 0.05
