# One object of a RoomState.
string id
string type
string parent_id               # what it is directly in or on
string[] states                # as in Sighting
string[] attributes
bool portable
geometry_msgs/Point position   # in the odom frame
