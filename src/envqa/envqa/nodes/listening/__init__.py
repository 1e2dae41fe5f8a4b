"""Finding a robot's topics in the ROS graph, and taking their messages."""
