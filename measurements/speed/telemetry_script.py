"""What an engineer would write to learn a bag's distance, top speed and lowest battery level."""

import math
import sys
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader

distance, top_speed, lowest, last = 0.0, 0.0, math.inf, None
with AnyReader([Path(sys.argv[1])]) as reader:
    wanted = [connection for connection in reader.connections if connection.topic in ("/odom", "/battery_state")]
    for connection, _, data in reader.messages(wanted):
        message: Any = reader.deserialize(data, connection.msgtype)
        if connection.topic == "/odom":
            here = message.pose.pose.position.x, message.pose.pose.position.y
            distance, last = distance + math.dist(last or here, here), here
            top_speed = max(top_speed, abs(message.twist.twist.linear.x))
        else:
            lowest = min(lowest, 100 * message.percentage)
print(distance, top_speed, lowest)
