"""An rclpy node that the Go tests drive: one JSON command per line in, one JSON answer per line out.

A command names a method of Peer and gives its arguments. Messages are dicts, with times in integer nanoseconds.
"""

import base64
import importlib
import json
import sys
import time

import rclpy
from builtin_interfaces.msg import Time
from controller import Controller
from rclpy.executors import SingleThreadedExecutor
from rclpy.lifecycle import LifecycleNode
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

PATIENCE = 60  # s; only a failing test waits this long
NANOSECONDS = 1_000_000_000


def load(type_name):
    package, kind, name = type_name.split("/")
    return getattr(importlib.import_module(f"{package}.{kind}"), name)


def plain(value):
    if isinstance(value, Time):
        return value.sec * NANOSECONDS + value.nanosec
    if hasattr(value, "get_fields_and_field_types"):
        return {name: plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, bytes):
        return value[0]
    if hasattr(value, "tolist"):
        return value.tolist()
    return [plain(item) for item in value] if isinstance(value, list) else value


def converted(value, field_type):
    """Return the JSON value as a field of the type that get_fields_and_field_types names."""
    if isinstance(value, list):
        element = field_type.removeprefix("sequence<").rstrip(">").split("[")[0]
        return [converted(item, element) for item in value]
    if field_type == "builtin_interfaces/Time":
        return Time(sec=value // NANOSECONDS, nanosec=value % NANOSECONDS)
    if "/" in field_type:
        return message(load(field_type.replace("/", "/msg/")), value)
    return float(value) if field_type in ("float", "double") else value


def message(cls, fields):
    types = cls.get_fields_and_field_types()
    return cls(**{name: converted(value, types[name]) for name, value in (fields or {}).items() if value is not None})


def profile(qos):
    return QoSProfile(
        depth=1 if qos == "latched" else 5000,
        reliability=ReliabilityPolicy.BEST_EFFORT if qos == "best effort" else ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if qos.startswith("latched") else DurabilityPolicy.VOLATILE,
    )


class Peer:
    def __init__(self):
        self.node = rclpy.create_node("peer", enable_rosout=False, start_parameter_services=False)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.publishers, self.clients, self.inboxes = {}, {}, {}
        self.barrier = self.pending = self.controller = None
        self.known_nodes = set()

    def wait(self, what, done):
        deadline = time.monotonic() + PATIENCE
        while not done():
            if time.monotonic() > deadline:
                raise TimeoutError(f"waiting for {what}")
            self.executor.spin_once(timeout_sec=0.02)

    def add_lifecycle_node(self, name):
        self.executor.add_node(LifecycleNode(name, enable_rosout=False))

    def advertise(self, topic, type, qos):
        self.publishers[topic] = self.node.create_publisher(load(type), topic, profile(qos))

    def unadvertise(self, topic):
        self.node.destroy_publisher(self.publishers.pop(topic))

    def flush(self, topic):
        """Wait until the subscribers have all that was published."""
        self.publishers[topic].wait_for_all_acked()

    def subscribe(self, topic, type, qos):
        self.inboxes[topic] = []
        self.node.create_subscription(load(type), topic, self.inboxes[topic].append, profile(qos))

    def heard(self, topic):
        """Return the messages that have come since the last call, after a short wait for one."""
        inbox = self.inboxes[topic]
        deadline = time.monotonic() + 0.05
        while not inbox and time.monotonic() < deadline:
            self.executor.spin_once(timeout_sec=0.01)
        messages = plain(inbox)
        inbox.clear()
        return messages

    def connect(self, node, topics):
        """Wait until the node reads these topics, and knows of all our publishers and subscriptions."""
        for topic in topics:
            publisher = self.publishers[topic]
            own = topic in self.inboxes
            self.wait(f"a subscriber to {topic}", lambda: publisher.get_subscription_count() > own)
        # Discovery goes in order, so a node that answers a new client knows of everything made before it.
        client = self.node.create_client(load("rcl_interfaces/srv/GetParameterTypes"), f"{node}/get_parameter_types")
        self.wait(node, client.service_is_ready)
        # A middleware drops the response to a client that the server has not discovered yet, so ask until one comes.
        asked = []
        self.wait(node, lambda: any(f.done() for f in asked) or asked.append(client.call_async(client.srv_type.Request())))
        self.barrier = client

    def connect_anew(self, node):
        """Connect to a node that has not been met. The endpoints of a killed one stay in the graph for a while."""
        self.wait("a new node's subscriptions", self.meet_new_node)
        self.connect(node, [])

    def meet_new_node(self):
        """Report whether a new node reads all our topics. The ids of one node's endpoints start alike."""
        readers = [{bytes(e.endpoint_gid[:12]) for e in self.node.get_subscriptions_info_by_topic(topic)} for topic in self.publishers]
        new = set.intersection(*readers) - self.known_nodes
        self.known_nodes |= new
        return bool(new)

    def begin_call(self, name, request):
        client = self.clients[name]
        self.pending = client.call_async(message(client.srv_type.Request, request))

    def end_call(self):
        self.wait("the response", self.pending.done)
        return plain(self.pending.result())

    def call(self, node, name, type, request):
        if name not in self.clients:
            self.clients[name] = self.node.create_client(load(type), name)
            self.wait(name, self.clients[name].service_is_ready)
            self.connect(node, [])
        return plain(self.ask(self.clients[name], message(load(type).Request, request)))

    def ask(self, client, request):
        future = client.call_async(request)
        self.wait(client.srv_name, future.done)
        return future.result()

    def play(self, messages):
        """Publish each message, serialized or not. After one marked "lockstep", wait until the node has handled it."""
        for m in messages:
            publisher = self.publishers[m["topic"]]
            publisher.publish(base64.b64decode(m["data"]) if "data" in m else message(publisher.msg_type, m["fields"]))
            if m.get("lockstep"):
                self.ask(self.barrier, self.barrier.srv_type.Request())

    def drive(self, **goal):
        self.controller = self.controller or Controller(self)
        return self.controller.drive(**goal)

    def graph(self, node):
        """Return the node's endpoints as "kind name type [QoS]", or None while the node is not in the graph."""
        self.executor.spin_once(timeout_sec=0.02)
        namespace, _, name = node.rpartition("/")
        identity = name, namespace or "/"
        if identity not in self.node.get_node_names_and_namespaces():
            return None
        try:
            lines = [f"serves {s} {types[0]}" for s, types in self.node.get_service_names_and_types_by_node(*identity)]
        except Exception:  # The node has just left. Distributions differ in what they raise.
            return None
        for topic, _ in self.node.get_topic_names_and_types():
            for verb, find in ("publishes", self.node.get_publishers_info_by_topic), ("reads", self.node.get_subscriptions_info_by_topic):
                for e in find(topic):
                    if (e.node_name, e.node_namespace) == identity:
                        qos = e.qos_profile
                        lines.append(f"{verb} {topic} {e.topic_type} {qos.reliability.name} {qos.durability.name}")
        return lines


def main():
    rclpy.init()
    peer = Peer()
    for line in sys.stdin:
        command = json.loads(line)
        print(json.dumps(getattr(peer, command.pop("do"))(**command)), flush=True)
    peer.node.destroy_node()
    rclpy.shutdown()


main()
