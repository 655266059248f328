"""A robot with a bare laser, a source of points, and odometry that is only on /tf finds itself."""

import math

from harness import HOME, diagnosed, join, listen, publisher, start_master, start_node, until

import rospy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseWithCovarianceStamped, TransformStamped
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

POLES = [(5, 1), (3, 4.5), (-1, 3), (-2, -1.5), (2.5, -2.2), (4, -0.9)]
X, Y, YAW, RADIUS, BEAMS = 1, 0.5, 0.4, 0.1, 1440
with open(f"{HOME}/poles.csv", "w") as table:
    table.write("id,x,y\n" + "".join(f"{i},{x},{y}\n" for i, (x, y) in enumerate(POLES)))


def cast(angle):
    cos, sin = math.cos(YAW + angle), math.sin(YAW + angle)
    seen = [((x - X) * cos + (y - Y) * sin, (x - X) * sin - (y - Y) * cos) for x, y in POLES]
    return min((along - math.sqrt(RADIUS**2 - aside**2) for along, aside in seen if along > 0 and abs(aside) < RADIUS), default=math.inf)


start_master()
node = start_node("-p", f"landmark_map:={HOME}/poles.csv", "-p", "sensors:={odom: {topic: /tf}, landmarks: {topic: scan}, pose: {topic: point}}")
join()
poses, reports = listen("/ekf_pose", PoseWithCovarianceStamped), listen("/diagnostics", DiagnosticArray)
transforms, scans, points = publisher("/tf", TFMessage), publisher("/scan", LaserScan), publisher("/point", PointStamped)
odometry, point = TransformStamped(child_frame_id="base_link"), PointStamped()
scan = LaserScan(angle_min=-math.pi, angle_increment=math.tau / BEAMS, range_max=20)
odometry.header.frame_id, scan.header.frame_id, point.header.frame_id = "odom", "base_link", "map"
odometry.transform.rotation.w = 1
ranges = [cast(scan.angle_min + i * scan.angle_increment) for i in range(BEAMS)]


def tick():
    odometry.header.stamp = scan.header.stamp = point.header.stamp = rospy.Time.now()
    noise = 0.001 * (scan.header.seq % 5)  # a reading that never changes counts as a repeat
    scan.ranges, point.point.x, point.point.y = [r + noise for r in ranges], X + noise, Y
    transforms.publish(TFMessage([odometry]))
    scans.publish(scan)
    points.publish(point)
    rospy.sleep(0.05)
    return poses and all(int(diagnosed(reports, sensor, "used") or 0) > 0 for sensor in ("landmarks", "pose"))


until("both sensors are used", tick)
pose = poses[-1].pose.pose
assert math.dist((pose.position.x, pose.position.y), (X, Y)) < 0.03, pose
assert abs(2 * math.atan2(pose.orientation.z, pose.orientation.w) - YAW) < 0.01, pose
node.stop()
