# A record that an answer rests on.
string episode
builtin_interfaces/Time start     # zero where the record has no clock
builtin_interfaces/Time end
string text
string image_id                   # a key frame in the memory, or empty
geometry_msgs/PoseStamped pose    # where the robot stood; header.frame_id is empty if that is not known
