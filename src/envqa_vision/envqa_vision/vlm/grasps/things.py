"""What an arm may hold. A line is one kind of thing: its name, and then its other names and its varieties.

After changing the list, run `tools/embed_held_things.py`, which stores their vectors.
"""

MOVABLE = """
cup, mug, paper cup, plastic cup, drinking glass, measuring cup
wine glass
bowl, plastic bowl
plate, dish, saucer
tray
pot, saucepan
pan, frying pan
lid, pot lid
bottle cap
kettle, teapot
jug, pitcher
bottle, water bottle, plastic bottle, spray bottle, soap bottle, ketchup bottle, pill bottle
can, soda can, tin can
jar
container, food container
carton, milk carton
box, cardboard box, cereal box
tissue box
basket
bucket
bag, plastic bag, paper bag
packet, snack packet, bag of chips, candy wrapper, sachet
tea bag
coffee pod
salt shaker
spoon, wooden spoon, ladle, measuring spoon
fork
knife
spatula
whisk
tongs
chopsticks
strainer
peeler
cutting board
straw
sponge
brush, dish brush, paintbrush
dustpan
bar of soap
toothbrush
tube, tube of toothpaste
comb
towel, cloth, rag, dish towel, washcloth, piece of fabric
tissue, paper towel, napkin
roll of paper, toilet paper roll
shirt, t-shirt, sweater, jacket
trousers, jeans, shorts
sock
glove
hat, baseball cap
shoe, slipper
face mask
pillow, cushion
blanket
hanger
clothes peg
glasses, sunglasses
watch
wallet
key
coin
card, playing card
paper, sheet of paper, crumpled paper, sticky note
envelope
book, notebook
marker, pen, marker pen, highlighter, pencil, crayon
eraser, whiteboard eraser
glue stick
ruler
scissors
stapler
tape, roll of tape, masking tape, duct tape
clip, binder clip
rubber band
rope, string
cable, wire, charging cable
plug, charger
battery
light bulb
phone
remote control
computer mouse
keyboard
laptop
headphones
game controller
calculator
flashlight
candle
clock
vase
plant, flower
screwdriver
hammer
wrench, allen key
pliers
drill
clamp
tape measure
screw, bolt, hex nut
gear
pipe
stick, rod
metal bracket
circuit board
test tube
syringe
block, toy block, wooden block, cube, foam block, lego brick
cylinder
ring
cone
ball, tennis ball
dice
rubik's cube
puzzle piece
chess piece
plush toy, stuffed animal, teddy bear
toy figure, doll, toy animal
toy car
rubber duck
apple
banana
orange
lemon, lime
pear
peach
strawberry
grapes
pineapple
watermelon
avocado
tomato
carrot
corn
cucumber
bell pepper, chili pepper
eggplant
broccoli
lettuce
potato
onion
mushroom
egg
bread, slice of bread, bread roll, croissant
sandwich, burger
sausage
pizza
doughnut
cake
cookie
chocolate bar
cheese
sushi
"""
# A gripper closes on these too, and does not pick them up.
FIXED = """
handle, drawer handle, door handle, cabinet door
knob
switch, button
tap, faucet
curtain
"""
NOTHING = """
nothing, robot gripper, robot arm, empty table, wooden table top, floor, wall, shadow, blurry background
"""
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "grey", "white")


def kinds(lines: str) -> list[list[str]]:
    return [line.split(", ") for line in lines.strip().splitlines()]
