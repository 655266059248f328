"""Fed in the recorded order, the live node gives the poses of replay. It gives them again when the bag loops."""

from harness import BAG, MAP, join, listen, master, misses, publisher, replay, slave, start_master, start_node, until

import rosbag
import rospy
from geometry_msgs.msg import PoseWithCovarianceStamped
from rosgraph_msgs.msg import Clock

SETUP = ["-p", f"landmark_map:={MAP}", "-p", "initial_pose:=[0, 0, 0]"]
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
ping = slave("/ekf_node").getPid


def send(topic, message):
    publishers[topic].publish(message)
    for _ in range(2):  # the node has one thread, which has read what was written before by the time it answers twice
        ping("/peer")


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
node.stop()
