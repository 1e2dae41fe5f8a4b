"""Tell the recorder what a robot does: each step once as it starts, and again, under the same id, as it ends."""

import uuid
from contextlib import suppress

import rclpy
from envqa_interfaces.msg import Step
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile

rclpy.init()
node = rclpy.create_node("courier")
steps = node.create_publisher(Step, "steps", QoSProfile(depth=20_000, durability=DurabilityPolicy.TRANSIENT_LOCAL))

for action, args, trouble in [("pick_up", ["towels"], ""), ("open", ["door"], "it was locked")]:
    step = Step(id=str(uuid.uuid4()), action=action, args=args, outcome=Step.RUNNING)
    step.start = node.get_clock().now().to_msg()
    steps.publish(step)
    step.outcome, step.reason = (Step.FAILED if trouble else Step.SUCCEEDED), trouble  # the robot has acted
    step.end = node.get_clock().now().to_msg()
    steps.publish(step)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)  # until Ctrl-C; a recorder that starts late still gets the steps
