# Names for a robot's places, and steps from its own topics. See docs/robots.md.
#
#   envqa ask "where did you collide?" --from my_bag --robot robot.example.yaml

places:                                   # metres, in the map frame
  charger: [0.0, 0.0]                     # a circle of 1 m
  kitchen: {x: 4.0, y: 0.0, radius: 1.5}
  loading bay: [9.0, 0.0]

topics:
  /collision_event: collide               # every message is one step
  emergency_stop:                         # no leading slash: in any namespace
    step: stop
    while: {data: true}                   # a state: the step lasts for as long as this holds
    reason: the emergency stop was pressed
  gripper/events:
    - step: "grasp {object.name}"         # braces hold a field of the message
      when: {success: true}
    - step: "grasp {object.name}"
      when: {success: false}
      outcome: failed
      reason: "{message}"
