"""Prints, as JSON, every standard type of three ROS distributions as the rosbags library defines it."""
import json

from rosbags.typesys import Stores, get_typestore

types = []
for distribution in (Stores.ROS1_NOETIC, Stores.ROS2_HUMBLE, Stores.ROS2_JAZZY):
    store, version = get_typestore(distribution), 1 if distribution == Stores.ROS1_NOETIC else 2
    for name in store.fielddefs:
        if not name.startswith('builtin_interfaces'):
            text, md5 = store.generate_msgdef(name, ros_version=version)
            types.append({'ROS': version, 'Name': name, 'Text': text, 'MD5': md5})
print(json.dumps(types))
