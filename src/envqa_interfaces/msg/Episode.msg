# One run of a task. Publish it when it starts, and again with `end` when it is over.
string id                        # unique to this run
string task                      # the goal, in English
string label                     # shared by runs of the same script; stands for the latest of them
builtin_interfaces/Time start    # zero: when the message was published
builtin_interfaces/Time end      # zero while it runs
string scene                     # the room or site, if it has a name
string renderer                  # what drew the frames: "unity", "embedded", or empty for a real camera
