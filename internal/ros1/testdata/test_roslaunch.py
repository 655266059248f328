"""roslaunch starts the node, rosbag play feeds it, and a tf2 listener follows the robot."""

import math
import shutil

from harness import BAG, HOME, MAP, PORT, Process, connected, join, listen, master, misses, replay, start_master, until

import rospy
import tf2_ros
from geometry_msgs.msg import PoseWithCovarianceStamped

SECONDS, RATE = 30, 2

shutil.copy(MAP, f"{HOME}/my map.csv")
with open(f"{HOME}/my robot.yaml", "w") as file:
    file.write("ekf_node:\n  ros__parameters:\n    landmark_map: my map.csv\n")
replayed = replay(BAG, "--params-file", file.name, "-p", "initial_pose:=[0, 0, 0]")

start_master()
master.setParam("/use_sim_time", True)
launch = Process(
    "roslaunch", "-p", str(PORT), "landmark_ekf", "ros1.launch",
    f"params_file:={file.name}", "initial_pose:=[0, 0, 0]", "odom:=/wheel/odom",
)
launch.expect("Running as /ekf_node")
join()
transforms = tf2_ros.Buffer(rospy.Duration(1000), debug=False)
listener = tf2_ros.TransformListener(transforms)
poses = listen("/ekf_pose", PoseWithCovarianceStamped)

player = Process(
    "/usr/lib/rosbag/play", "--clock", "--pause", "--quiet", "--keep-alive", "--queue=10000", f"--rate={RATE}", f"--duration={SECONDS}",
    BAG, "/odom:=/wheel/odom",
)
fed = {"/clock", "/wheel/odom", "/imu", "/landmarks", "/tf", "/tf_static"}
until("the node hears the player", lambda: fed <= {topic for topic, _ in connected("/ekf_node", "i")})
until("the listener hears both", lambda: listener.tf_sub.get_num_connections() == 2)
player.popen.stdin.write(b" ")
player.popen.stdin.flush()

# Look each pose's instant up as it arrives. The first transform is post-dated, so the first instants have none.
first = until("a pose comes", lambda: poses)[0].header.stamp
done = waited = lookups = 0
while (stamp := until("the next pose comes", lambda: poses[done:])[0].header.stamp) < first + rospy.Duration(SECONDS - 2):
    pose = poses[done].pose.pose.position
    done += 1
    if stamp < first + rospy.Duration(2):
        continue
    lookups += 1
    waited += not transforms.can_transform("map", "odom", stamp)
    until("tf2 has the instant", lambda: transforms.can_transform("map", "base_link", stamp))
    chain = transforms.lookup_transform("map", "base_link", stamp).transform.translation
    assert math.dist((chain.x, chain.y), (pose.x, pose.y)) < 0.5, (chain, pose)

# Topics race each other here, so a sighting may count one pose earlier or later than in replay. test_lockstep is exact.
distances = misses(poses[:done], replayed)
expected = sum(first.to_sec() <= t / 1e6 < first.to_sec() + SECONDS - 2 for t in replayed)
median = distances[len(distances) // 2]
print(f"{len(distances)} of {expected} poses: median {median * 1e3:.3f} mm from replay, worst {distances[-1] * 1e3:.1f} mm")
print(f"{lookups} lookups of map to base_link, none failed; {waited} had to wait for the map transform")
assert len(distances) > 0.9 * expected and median < 0.01

launch.stop()
assert "escalating" not in launch.said() and "has died" not in launch.said()
