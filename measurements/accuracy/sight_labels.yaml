# What the recordings show, and some things that they do not. Model-labelled, from the frames that sight_cases.py takes.
# A thing that is hard to make out is in neither list.
first:
  videos/droid/new_setup_0001:
    seen: [plate, blue block, green block, roll of tape, yellow tape, wooden board, robot arm, table, cable]
    absent: [person, bowl, towel, laptop, sponge, banana, mug, cardboard box, spoon, bottle, yellow block, blue plate, apple, scissors]
  videos/droid/new_setup_0004:
    seen: [towel, blue towel, cardboard box, roll of tape, table, camera]
    absent: [person, plate, bowl, laptop, green towel, red block, cup, book, banana, knife, teddy bear, bottle]
  videos/droid/new_setup_0008:
    seen: [tissue box, bowl, blue bowl, sponge, cardboard box, blue block, tissue, clamp]
    absent: [person, plate, laptop, red bowl, banana, mug, fork, bottle, roll of tape, phone, dog, pot, keyboard]
  videos/droid/new_setup_0012:
    seen: [red block, blue block, sponge, cardboard box, box, curtain]
    absent: [person, plate, laptop, tissue box, mug, spoon, bottle, book, hammer, purple block, plant, shoe]
  videos/droid/subset_1:
    seen: [banana, bowl, green bowl, tomato, orange, lemon, blue block, wooden tray, round table, fruit, clamp, toy]
    absent: [person, laptop, towel, mug, bottle, knife, red bowl, book, pineapple, cat, monitor, sink, spoon, carrot]
  videos/droid/subset_199:
    seen: [towel, green towel, pot, lid, chair, office chair, stuffed animal, can, wooden box, monitor, window, desk, cable]
    absent: [banana, plate, red towel, sink, bed, dog, fork, sofa, microwave, pizza, umbrella, apple, toaster]
  videos/unity/boil_water.mp4:
    seen: [pot, sink, faucet, fridge, window, cabinet, stove, stove knob, stove burner, soap bottle, house plant, potato, lettuce,
           spatula, counter top, salt shaker]
    absent: [person, microwave, toaster, mug, cup, plate, apple, tomato, bread, fork, spoon, kettle, wine bottle, chair, dining table,
             garbage can, laptop, book, toilet, towel, cell phone, dish sponge, ladle, light switch]
second:
  videos/droid/new_setup_0003:
    seen: [plate, green block, blue block, roll of tape, red tape, wooden board, robot arm]
    absent: [person, bowl, towel, sponge, cup, pen, orange, yellow block, knife]
  videos/droid/new_setup_0006:
    seen: [towel, green towel, bowl, pink bowl, cardboard box, table, camera]
    absent: [person, plate, laptop, blue bowl, bottle, apple, fork, red towel, book]
  videos/droid/new_setup_0010:
    seen: [laptop, keyboard, blue block, cardboard box, towel, bowl, clamp]
    absent: [person, mug, banana, red block, bottle, scissors, computer mouse, plant, spoon]
  videos/droid/subset_18599:
    seen: [bowl, red bowl, dish rack, plate, blue plate, cucumber, cup, monitor, plastic bin, cereal, chair]
    absent: [banana, teddy bear, dog, bed, microwave, pizza, toaster, umbrella, pineapple, sofa, shoe]
  videos/droid/subset_4:
    seen: [cloth, pink cloth, cardboard box, chair, monitor, whiteboard, rubik's cube, computer mouse, roll of tape, door, desk]
    absent: [banana, plate, pot, sink, dog, bed, plant, microwave, bicycle, pizza, frying pan]
  videos/droid/subset_6:
    seen: [rope, table, robot arm, camera, curtain]
    absent: [bowl, plate, banana, mug, sponge, blue block, teddy bear, spoon]
  bags/spot_raw_ros1:
    seen: [gamepad, red bin, cardboard box, wooden board, whiteboard, cable, door, cabinet]
    absent: [teddy bear, banana, mug, hammer, dog, green bin, bottle, shoe]
whole:  # the person is a lap and a hand, at the edge of a few of the wrist's frames
  videos/droid/subset_6:
    seen: [rope, table, robot arm, camera, curtain, person]
    absent: [bowl, plate, banana, mug, sponge, blue block, teddy bear, spoon]

# Absent from every real recording of that half. Those are also asked about as one long memory.
nowhere:
  first: [dog, cat, pizza, umbrella, toaster, microwave, bed, sofa, sink, pineapple, fork, spoon, mug, red towel, red bowl, blue plate]
  second: [banana, teddy bear, dog, bed, microwave, pizza, toaster, umbrella, pineapple, sofa, bicycle, sink, toilet, potato]
