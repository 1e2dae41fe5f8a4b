"""ROS console output and the files in ~/.ros/log, read as a bag of /rosout."""
