"""Steers the live simulator by TF alone, as Nav2 does. It owns /clock, and lets no step begin before the last is done."""

import cmath
import time

from geometry_msgs.msg import PoseStamped, Twist
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

STEP = 50_000_000  # ns, the period of the simulated odometry
POST_DATING = 200_000_000  # ns, the default transform_tolerance
SPEED, TURN_RATE, ARRIVED = 0.6, 0.9, 0.01  # m/s, rad/s, m


class Edge:
    """A planar transform."""

    def __init__(self, stamped):
        translation, rotation = stamped.transform.translation, stamped.transform.rotation
        self.stamp = Time.from_msg(stamped.header.stamp).nanoseconds
        self.position, self.heading = complex(translation.x, translation.y), complex(rotation.w, rotation.z) ** 2


class Controller:
    def __init__(self, peer):
        self.peer, self.now = peer, 1000 * 10**9
        self.edges, self.state, self.truth, self.truth_stamp = {}, "waiting", 0j, 0
        node = peer.node
        self.clock, self.commands = node.create_publisher(Clock, "/clock", 1), node.create_publisher(Twist, "/cmd_vel", 1)
        node.create_subscription(TFMessage, "/tf", lambda m: self.edges.update({t.child_frame_id: Edge(t) for t in m.transforms}), 100)
        node.create_subscription(PoseStamped, "/ground_truth", self.hear_truth, 100)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(String, "/ekf_node/state", lambda m: setattr(self, "state", m.data), latched)
        peer.wait("the robot to find itself", self.stand_until_found)

    def hear_truth(self, m):
        self.truth, self.truth_stamp = complex(m.pose.position.x, m.pose.position.y), Time.from_msg(m.header.stamp).nanoseconds

    def stand_until_found(self):
        """Discovery loses messages, so until it is over the clock runs freely, and no faster than real time."""
        self.tick()
        until = time.monotonic() + STEP / 1e9
        self.peer.wait("a step", lambda: time.monotonic() > until)
        return self.state == "tracking" and len(self.edges) == 2 and self.truth_stamp and self.commands.get_subscription_count()

    def tick(self):
        self.now += STEP
        self.clock.publish(Clock(clock=Time(nanoseconds=self.now).to_msg()))

    def step(self, command):
        """Return the position and heading in the map after one step, or None where Nav2 would have to extrapolate."""
        self.commands.publish(command)
        self.tick()
        wait, odom = self.peer.wait, self.edges["odom"]  # what the localizer had said before this odometry
        wait("odometry", lambda: self.edges["base_link"].stamp >= self.now and self.truth_stamp >= self.now - STEP)
        wait("the localizer", lambda: self.state == "lost" or self.edges["odom"].stamp >= self.now + POST_DATING)
        self.peer.ask(self.peer.barrier, self.peer.barrier.srv_type.Request())
        base = self.edges["base_link"]
        return (odom.position + odom.heading * base.position, odom.heading * base.heading) if odom.stamp >= base.stamp else None

    def drive(self, x, y, seconds):
        """Drive to a point, until it has stood there for 2 s, which outlasts a slip."""
        goal, command, standing = complex(x, y), Twist(), 0
        result = {"extrapolations": 0, "driven": 0.0, "misled": 0.0}
        self.step(command)
        for _ in range(int(seconds * 1e9 / STEP)):
            pose = self.step(command)
            if pose is None:
                result["extrapolations"] += 1
                command = Twist()
                continue
            position, heading = pose
            driven = command.linear.x * STEP / 1e9
            result["driven"] += driven
            if abs(position - self.truth) > 0.5:
                result["misled"] += driven
            distance, bearing = cmath.polar((goal - position) / heading)
            command = Twist()
            standing = standing + STEP if distance < (3 * ARRIVED if standing else ARRIVED) else 0
            if standing > 2e9:
                break
            if not standing:
                command.angular.z = max(-TURN_RATE, min(2 * bearing, TURN_RATE))
                command.linear.x = min(SPEED, distance) if abs(bearing) < 0.3 else 0.0
        return {**result, "miss": abs(goal - self.truth)}
