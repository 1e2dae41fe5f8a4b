# One attempt at an action. Publishing an id again updates its record.
string RUNNING="running"
string SUCCEEDED="succeeded"
string FAILED="failed"
string CANCELLED="cancelled"
string UNKNOWN="unknown"

string id                        # unique among all steps; empty: made from the start and the action
string source                    # names the publisher; use a new name whenever `sequence` starts again
uint64 sequence                  # counts the source's messages from 1, so that a gap shows; 0: not counted
string episode
string parent_id                 # the step that this one is part of; empty at the top level
string action                    # such as "PutObject"
string[] args                    # such as ["mug", "fridge"]
builtin_interfaces/Time start    # zero: when the message was published
builtin_interfaces/Time end      # zero while it runs
string outcome                   # one of the constants above; empty: succeeded
string reason                    # why it did not succeed
