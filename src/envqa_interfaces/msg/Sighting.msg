# An object in the camera's view. Publishing an id again updates its record.
string id                           # unique among all sightings; empty: made from the stamp and the object
builtin_interfaces/Time stamp       # zero: when the message was published
string episode
string object_id                    # tells objects of one type apart
string type                         # spelled like a step's arguments, such as "mug"
string place                        # the type of what it is directly in or on
string[] states                     # such as "open", "dirty", "sliced"
string[] attributes                 # such as "colour:red", "material:glass"
string image_id                     # "<frame_id>@<nanoseconds>", from the image's header
sensor_msgs/RegionOfInterest box    # where it is in that image; zero width if not known
