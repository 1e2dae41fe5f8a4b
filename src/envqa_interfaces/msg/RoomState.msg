# A simulated room's true state, at the start of an episode and after each top-level step.
# It is for question generators. The recorder never reads it.
builtin_interfaces/Time stamp
string episode
string kind             # Env-QA's kind of video, or ALFRED's task type
string action           # the step just ended; empty at the start
string[] args
string[] object_ids     # the instances that `args` name
bool succeeded
ObjectState[] objects
string[] child_steps    # what the step's children did, such as "openobject fridge"
