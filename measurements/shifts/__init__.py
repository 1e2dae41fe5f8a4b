"""Made-up shifts of three robots, as rosbag2 MCAP bags. Their stories and questions are in tests/shifts."""
