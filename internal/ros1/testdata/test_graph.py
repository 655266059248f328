"""Names, parameters, a type that ekf_node has never seen, every output, initialpose, the services and rosnode."""

import math

from harness import HOME, Process, diagnosed, join, listen, master, odometry, publisher, slave, standing, start_master, start_node, until

import genpy.dynamic
import rospy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry, Path
from rosgraph_msgs.msg import Log
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

NAME = "/robot/localizer"
POSTS = {"north": (1, 5), "east": (4, 2), "gate": (-1.5, -1)}
X, Y = 1, 2  # where the robot stands, facing along x

with open(f"{HOME}/posts.csv", "w") as file:
    file.write("id,x,y\n" + "".join(f"{name},{x},{y}\n" for name, (x, y) in POSTS.items()))
start_master()
master.setParam(NAME, yaml.safe_load(f"""
landmark_map: {file.name}
initial_pose: [1.1, 2, 0]
map_frame: overridden
sensors:
  landmarks: {{enabled: false}}
  posts:
    kind: landmarks
    topic: posts
    mount: [0, 0, 0]
    fields: {{list: seen, id: label, range: distance, bearing: angle}}
"""))
node = start_node(
    "__name:=localizer", "_map_frame:=world", "_publish_odom_tf:=true", "odom:=/wheel/odom", "ekf_pose:=amcl_pose", "/tf:=tf",
    ROS_NAMESPACE="robot", ROS_HOSTNAME="localhost",
)
assert master.lookupNode(NAME).startswith("http://localhost:"), "ROS_HOSTNAME outranks ROS_IP"
published, subscribed, offered = ({name for name, nodes in table if NAME in nodes} for table in master.getSystemState())
own = {f"{NAME}/{topic}" for topic in ("markers", "path", "state", "fix")}
assert published == {"/robot/amcl_pose", "/robot/ekf_odom", "/robot/ekf_odom_local", "/robot/tf", "/diagnostics", "/rosout", *own}, published
assert subscribed == {"/wheel/odom", "/robot/imu", "/robot/posts", "/robot/initialpose", "/robot/tf", "/tf_static"}, subscribed
assert offered == {f"{NAME}/reset", f"{NAME}/relocalize", f"{NAME}/retune", "/robot/reinitialize_global_localization"}, offered

# rospy's own classes check each checksum and decode each message.
join()
poses = listen("/robot/amcl_pose", PoseWithCovarianceStamped)
odometries = listen("/robot/ekf_odom", Odometry)
transforms = listen("/robot/tf", TFMessage)
reports = listen("/diagnostics", DiagnosticArray)
markers = listen(f"{NAME}/markers", MarkerArray)
paths = listen(f"{NAME}/path", Path)
logs = listen("/rosout", Log)

RULE = "=" * 80
types = genpy.dynamic.generate_dynamic("farm_msgs/Posts", f"""Header header
Post[] seen
{RULE}
MSG: std_msgs/Header
{Header._full_text}
{RULE}
MSG: farm_msgs/Post
uint8 quality
string label
float32 distance
float32 angle
""")
scan = types["farm_msgs/Posts"]()
scan.header.frame_id = "base_link"
wheels = (publisher("/wheel/odom", Odometry), odometry())
camera = (publisher("/robot/posts", type(scan)), scan)


def at(x, y):
    """Reports whether the last pose is there. Each call also takes a fresh scan, since a repeated one is not fused."""
    jitter = 1e-3 * math.sin(len(poses))
    scan.seen = [
        types["farm_msgs/Post"](1, name, math.hypot(px - X, py - Y) + jitter, math.atan2(py - Y, px - X) + jitter)
        for name, (px, py) in POSTS.items()
    ]
    return poses and math.dist((poses[-1].pose.pose.position.x, poses[-1].pose.pose.position.y), (x, y)) < 0.04


standing([wheels, camera], lambda: at(X, Y) and odometries and markers and paths and reports, "sightings of the new type correct the pose")
assert poses[-1].header.frame_id == "world" and odometries[-1].child_frame_id == "base_link"
until("both transforms come", lambda: {(t.header.frame_id, t.child_frame_id) for m in transforms for t in m.transforms} == {("world", "odom"), ("odom", "base_link")})
standing([wheels], lambda: set(POSTS) <= {marker.text for m in markers for marker in m.markers}, "the markers name the landmarks")
until("the diagnostics count the scans", lambda: int(diagnosed(reports, "posts", "messages") or 0))

late = Process("rostopic", "echo", "-n1", "/robot/amcl_pose/header/frame_id")
late.expect("world")

click = PoseWithCovarianceStamped()
click.header.frame_id, click.pose.pose.position.x, click.pose.pose.orientation.w = "world", -7, 1
publisher("/robot/initialpose", PoseWithCovarianceStamped, latch=True).publish(click)
standing([wheels], lambda: at(-7, 0), "initialpose moves the robot")
until("that reaches /rosout", lambda: any(log.name == NAME and log.level == Log.INFO and "-7" in log.msg for log in logs))

assert rospy.ServiceProxy(f"{NAME}/relocalize", Trigger)().success
standing([wheels, camera], lambda: at(X, Y), "the robot finds itself")
reset = Process("rosservice", "call", f"{NAME}/reset")
reset.expect("success: True")
standing([wheels], lambda: at(1.1, 2), "it is back at initial_pose")

retune = rospy.ServiceProxy(f"{NAME}/retune", Trigger)
master.setParam(f"{NAME}/initial_position_sigma", 3)
assert retune().success
rospy.Publisher("/robot/initialpose", PoseWithCovarianceStamped, queue_size=None).publish(click)
standing([wheels], lambda: at(-7, 0) and poses[-1].pose.covariance[0] > 8, "the new sigma is used")
master.setParam(f"{NAME}/filter_type", "ukf")
refusal = retune()
assert not refusal.success and "filter_type" in refusal.message, refusal

Process("rosnode", "info", NAME).expect("topic: /wheel/odom")
assert slave(NAME).getPid("/peer")[2] == node.popen.pid
Process("rosnode", "kill", NAME).wait()
node.wait()
assert not any(NAME in nodes for table in master.getSystemState() for _, nodes in table), "it is still registered"

master.setParam(f"{NAME}/sensors/posts/topik", "a")
misspelt = Process(*node.popen.args, ROS_NAMESPACE="robot")
misspelt.wait(1)
assert "topik" in misspelt.said() and "sensors.posts.topic" in misspelt.said(), misspelt.said()
