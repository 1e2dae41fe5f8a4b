"""ROS messages as records, and records as messages. Nothing here needs rclpy."""
