"""Ask the running system: python examples/ask.py "Why did you fail to open the door?" """

import sys

import rclpy
from envqa_interfaces.srv import Ask
from rclpy.utilities import remove_ros_args

rclpy.init()
node = rclpy.create_node("asker")
client = node.create_client(Ask, "ask")
if not client.wait_for_service(timeout_sec=30):
    sys.exit(f"Nothing serves {node.resolve_service_name('ask')}. Start it with: envqa up --sim none")

future = client.call_async(Ask.Request(question=" ".join(remove_ros_args()[1:]) or "What did you do?"))
rclpy.spin_until_future_complete(node, future)
response = future.result()
print(f"{response.sentence} [{response.status}]")
for evidence in response.evidence:
    print(f"  - {evidence.text}")
