"""What the live tests share. Importing it picks a master's port; every wait is for a condition, never for a time."""

import atexit
import csv
import math
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import warnings
import xmlrpc.client

PACKAGE = os.environ["ROS_PACKAGE_PATH"]
HOME = os.environ["ROS_HOME"]
EKF_NODE = f"{PACKAGE}/ekf_node"
BAG = f"{PACKAGE}/bags/warehouse-ros1/run.bag"
MAP = f"{PACKAGE}/bags/warehouse-ros1/landmarks.csv"

_reserved = socket.socket()  # bound but not listening: the port stays ours, and the master can still take it
_reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
_reserved.bind(("127.0.0.1", 0))
PORT = _reserved.getsockname()[1]
os.environ.update(ROS_MASTER_URI=f"http://127.0.0.1:{PORT}", ROS_IP="127.0.0.1", PYTHONUNBUFFERED="1")

import rosgraph  # noqa: E402 (it reads the environment)
import rospy  # noqa: E402
from nav_msgs.msg import Odometry  # noqa: E402

warnings.filterwarnings("ignore", ".*queue_size")  # synchronous publishers are what these tests need
master = rosgraph.Master("/peer")
_processes = []


def until(what, condition, patience=90):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.01)
    return value


class Process:
    def __init__(self, *command, **environment):
        self.log = tempfile.NamedTemporaryFile(dir=HOME)
        self.popen = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=self.log, stderr=self.log,
            env={**os.environ, **environment}, start_new_session=True,
        )
        _processes.append(self)

    def said(self):
        with open(self.log.name, errors="replace") as log:
            return log.read()

    def expect(self, text):
        until(f"{self.popen.args[0]} says {text!r}", lambda: self.popen.poll() is not None or text in self.said())
        assert text in self.said(), f"it ended without saying {text!r}"

    def wait(self, status=0):
        assert self.popen.wait(90) == status, f"{self.popen.args} exited with {self.popen.returncode}"
        assert "DATA RACE" not in self.said()

    def stop(self, how=signal.SIGINT):
        self.popen.send_signal(how)
        self.wait()


@atexit.register
def _end_processes():
    for process in reversed(_processes):
        if process.popen.poll() is None:
            os.killpg(process.popen.pid, signal.SIGKILL)
        if hasattr(sys, "last_value"):  # the test failed
            print("---", *process.popen.args, "\n" + process.said()[-3000:])


def start_master():
    process = Process("rosmaster", "--core", "-p", str(PORT))
    until("the master answers", master.is_online)
    return process


def start_node(*arguments, **environment):
    node = Process(EKF_NODE, "ros1", *arguments, **environment)
    node.expect("Running as")
    return node


def join():
    rospy.init_node("peer", disable_signals=True, argv=[])


def slave(name):
    return xmlrpc.client.ServerProxy(master.lookupNode(name))


def connected(name, direction):
    """Returns the (topic, peer) pairs that a node reads ("i") or writes ("o")."""
    return {(c[4], c[1]) for c in slave(name).getBusInfo("/peer")[2] if c[2] == direction and c[5]}


def publisher(topic, kind, **options):
    """Returns a publisher that writes before it returns, once the node has subscribed to it."""
    result = rospy.Publisher(topic, kind, queue_size=None, tcp_nodelay=True, **options)
    until(f"the node subscribes to {topic}", result.get_num_connections)
    return result


def listen(topic, kind):
    """Returns a list that fills with a topic's messages, once its publisher has accepted the type."""
    heard = []
    subscriber = rospy.Subscriber(topic, kind, heard.append, tcp_nodelay=True)
    until(f"{topic} is connected", subscriber.get_num_connections)
    return heard


def replay(bag, *arguments):
    """Returns the poses of ekf_node replay, by their stamp in microseconds."""
    path = f"{HOME}/replay.csv"
    Process(EKF_NODE, "replay", bag, "-o", path, *arguments).wait()
    with open(path) as rows:
        return {round(float(row["t"]) * 1e6): (float(row["x"]), float(row["y"])) for row in csv.DictReader(rows)}


def misses(poses, replayed):
    """Returns the ascending distances from live poses to the replayed ones of the same stamp."""
    pairs = [(p.pose.pose.position, replayed.get(round(p.header.stamp.to_nsec() / 1000))) for p in poses]
    return sorted(math.dist((live.x, live.y), offline) for live, offline in pairs if offline)


def diagnosed(reports, sensor, key):
    """Returns a value from a sensor's status in the newest diagnostics, or None."""
    statuses = reports[-1].status if reports else []
    return next((v.value for s in statuses if s.name.endswith(f": sensor {sensor}") for v in s.values if v.key == key), None)


def standing(publishers, condition, what):
    """Publishes each message at the present time, again and again, until the condition holds."""

    def tick():
        for topic, message in publishers:
            message.header.stamp = rospy.Time.now()
            topic.publish(message)
        time.sleep(0.02)
        return condition()

    return until(what, tick)


def odometry():
    message = Odometry(child_frame_id="base_link")
    message.header.frame_id, message.pose.pose.orientation.w = "odom", 1
    return message
