"""Fed in the recorded order, the live node gives the poses of replay. It gives them again when the bag loops."""

import math

from harness import BAG, MAP, connected, join, listen, master, misses, publisher, replay, slave, start_master, start_node, until

import rosbag
import rospy
import tf2_ros
from geometry_msgs.msg import PoseWithCovarianceStamped
from rosgraph_msgs.msg import Clock

SETUP = ["-p", f"landmark_map:={MAP}", "-p", "initial_pose:=[0, 0, 0]", "-p", "transform_tolerance:=0.25"]
TOLERANCE = rospy.Duration(0.25)
replayed = replay(BAG, *SETUP)
with rosbag.Bag(BAG) as bag:
    start = rospy.Time.from_sec(bag.get_start_time())
    messages = [m for m in bag.read_messages(end_time=start + rospy.Duration(15)) if m.topic != "/ground_truth"]

start_master()
master.setParam("/use_sim_time", True)
node = start_node(*SETUP)
join()
poses = listen("/ekf_pose", PoseWithCovarianceStamped)
kinds = {"/clock": Clock} | {topic: type(message) for topic, message, _ in messages}
publishers = {topic: publisher(topic, kind) for topic, kind in kinds.items()}
until("the node hears every topic", lambda: set(kinds) <= {topic for topic, _ in connected("/ekf_node", "i")})
transforms = tf2_ros.Buffer(rospy.Duration(1000), debug=False)
listener = tf2_ros.TransformListener(transforms)
until("the listener hears the node and this peer", lambda: listener.tf_sub.get_num_connections() == 2)
port = slave("/peer").requestTopic("/peer", "/odom", [["TCPROS"]])[2][2]
ping = slave("/ekf_node").getPid


def all_read():
    """Reports whether no byte from this peer's publishers lies unread in a socket."""
    with open("/proc/net/tcp") as table:
        sockets = [line.split() for line in table]
    return all(columns[4].endswith(":00000000") for columns in sockets if columns[2].endswith(f":{port:04X}"))


def send(topic, message):
    """Returns when the node has queued the message, so that the next cannot overtake it on another connection."""
    publishers[topic].publish(message)
    ping("/peer")
    until("the node has read it", all_read)
    ping("/peer")


def check_chain():
    """The map transform sent with a pose, joined to the odometry of that pose's instant, lands on the pose."""
    for heard in poses[1:-1]:
        stamp, pose = heard.header.stamp, heard.pose.pose.position
        chain = ("map", stamp + TOLERANCE, "base_link", stamp, "odom")
        until("tf2 has the instant", lambda: transforms.can_transform_full(*chain))
        end = transforms.lookup_transform_full(*chain).transform.translation
        assert math.dist((end.x, end.y), (pose.x, pose.y)) < 1e-3, (stamp, end, pose)


for lap in range(2):
    del poses[:]
    now = None
    for topic, message, time in messages:
        if time != now:
            send("/clock", Clock(now := time))
        send(topic, message)
    last = max(message.header.stamp for topic, message, _ in messages if topic == "/odom")
    until("the last pose comes", lambda: poses and poses[-1].header.stamp >= last)
    distances = misses(poses, replayed)
    expected = sum(t <= last.to_nsec() / 1000 + 1 for t in replayed)
    print(f"lap {lap + 1}: {len(distances)} of {expected} poses, at worst {distances[-1] * 1e3:.4f} mm from replay")
    assert len(distances) == expected and distances[-1] < 1e-3
    if lap == 0:
        check_chain()
        listener.unregister()
node.stop()
