"""A late master, bad publishers, a subscriber that stalls, a fast IMU, a second node of the same name and a dead master."""

import signal

from harness import EKF_NODE, Process, connected, diagnosed, join, listen, odometry, publisher, standing, start_master, start_node, until

import rospy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

impatient, node = Process(EKF_NODE, "ros1"), Process(EKF_NODE, "ros1")
impatient.expect("Waiting for the ROS master at http://127.0.0.1:")
impatient.stop(signal.SIGTERM)
node.expect("Waiting for the ROS master")
master_process = start_master()
node.expect("Running as /ekf_node")
join()
poses = listen("/ekf_pose", PoseWithCovarianceStamped)
reports = listen("/diagnostics", DiagnosticArray)


def answers(wheels, what):
    asked = rospy.Time.now()
    standing([(wheels, odometry())], lambda: poses and poses[-1].header.stamp > asked, what)


# A publisher of the wrong type, killed without a farewell, and then the right one.
wrong = Process("rostopic", "pub", "-r", "20", "/odom", "std_msgs/String", "hello")
node.expect("std_msgs/String")
wrong.popen.kill()
wheels = publisher("/odom", Odometry)
answers(wheels, "poses come")
wheels.unregister()
until("the node lets go", lambda: not any(topic == "/odom" for topic, _ in connected("/ekf_node", "i")))
wheels = publisher("/odom", Odometry)
answers(wheels, "poses come from the restarted publisher")


class Raw(Odometry):
    """Claims to be odometry and holds any bytes."""

    def __init__(self, data):
        super().__init__()
        self.data = data

    def serialize(self, buffer):
        buffer.write(self.data)


broken = odometry()
broken.header.stamp, broken.pose.pose.position.x, broken.twist.twist.linear.x = rospy.Time.now(), float("nan"), float("inf")
for message in Raw(b""), Raw(b"\xff" * 700), broken:
    wheels.publish(message)
answers(wheels, "poses come after garbage")
try:
    wheels.publish(Raw(bytes(17 << 20)))
except (rospy.ROSException, OSError):  # the node hangs up in mid-message
    pass
node.expect("message too large")
answers(wheels, "poses come after the node has connected again")

# Every message of an IMU at 1 kHz counts, while a subscriber has stopped reading.
stalled = Process("rostopic", "echo", "/ekf_odom")
until("it listens", lambda: any(topic == "/ekf_odom" for topic, _ in connected("/ekf_node", "o")))
stalled.popen.send_signal(signal.SIGSTOP)
gyro, reading, turn = publisher("/imu", Imu), Imu(), odometry()
reading.header.frame_id, reading.linear_acceleration.z = "base_link", 9.8
rate, COUNT = rospy.Rate(1000), 5000
for _ in range(COUNT):
    turn.header.stamp = reading.header.stamp = rospy.Time.now()
    gyro.publish(reading)
    wheels.publish(turn)
    rate.sleep()
until("the diagnostics count them all", lambda: diagnosed(reports, "imu", "messages") == str(COUNT))
answers(wheels, "poses come past the stalled subscriber")
assert all(abs(p.pose.pose.position.x) < 1 and p.pose.covariance[0] > 0 for p in poses)

successor = start_node()
node.expect("new node registered with same name")
node.wait()
answers(wheels, "the successor gives poses")

master_process.popen.kill()
master_process.popen.wait()
answers(wheels, "poses come without a master")
successor.stop()
