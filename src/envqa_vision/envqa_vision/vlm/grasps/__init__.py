"""What an arm picked up: its gripper's signal marks the grasps, and the camera on its wrist names each thing."""
