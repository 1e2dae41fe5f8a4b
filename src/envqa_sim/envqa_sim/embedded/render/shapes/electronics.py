"""Screens, gadgets and lamps."""

from envqa_sim.embedded.render.paints import BLACK, CRACKS, DARK, FLAME, KEYS, LAMPLIGHT, LIT_SCREEN, RED, STEEL, WHITE
from envqa_sim.embedded.render.shapes.marks import screen
from envqa_sim.embedded.render.shapes.registry import shape
from envqa_sim.embedded.render.sketch import Sketch, at, spread


@shape("Laptop")
def laptop(s: Sketch) -> None:
    thick = s.pick(0.012, 0.016, 0.01, 0.02) / s.height
    long = min(s.depth, 0.7 * s.width)
    hinge, tall = 1 - long / s.depth, long / s.height
    mesh = s.pick("box", "slab", "box", "slab")
    s.put(mesh, 1, (0, thick), (hinge, 1))
    if not s.openness:
        s.put(mesh, 1, (1.1 * thick, 1.8 * thick), (hinge, 1))
        s.put("cylinder", 0.12, (thick, 1.9 * thick), at((hinge + 1) / 2, 0.12), WHITE)
        if s.state.get("isBroken"):
            s.box(0.8, (thick, 2 * thick), at((hinge + 1) / 2, 0.8 * (1 - hinge)), CRACKS)
        elif s.on:
            s.box(1.02, (0.6 * thick, 1.3 * thick), (hinge, 1.02), LIT_SCREEN)  # light leaks from under the lid
        return
    s.box(0.86, (0, 1.1 * thick), (hinge + 0.06, hinge + 0.6 * (1 - hinge)), KEYS)
    s.box(0.26, (0, 1.1 * thick), (0.78, 0.95), s.paint.shaded(0.7))
    lid = 0.008 / s.depth
    with s.turned((0.5, thick, hinge), x=-12):
        s.box(1, (thick, tall), (hinge - lid, hinge))
        screen(s, 0.9, (0.1 * tall, 0.94 * tall), (hinge, hinge + lid / 4))


@shape("Television", "Desktop")
def monitor(s: Sketch) -> None:
    is_computer = s.state["objectType"] == "Desktop"
    left, low = 0.3 if is_computer else 0, s.pick(0.14, 0.1, 0.18, 0.08)
    panel = s.fractions(0.04)[2]
    s.box((left, 1), (low, 1), panel)
    bezel = s.pick(0.03, 0.02, 0.05, 0.012)
    screen(s, (left + bezel, 1 - bezel), (low + 1.5 * bezel, 1 - 1.5 * bezel), (0.5, 0.5 + 0.56 * panel))
    for x in s.pick((0.5,), (0.2, 0.8), (0.5,), (0.1, 0.9)):
        s.box(at(left + x * (1 - left), 0.06), (0, low), 0.7 * panel)
        s.put("slab", at(left + x * (1 - left), s.pick(0.4, 0.06, 0.5, 0.04)), (0, 0.025), 0.9)
    if is_computer:
        s.box((0, 0.24), (0, 0.8))
        s.box((0.03, 0.21), (0.6, 0.72), 1.02, DARK)
        s.box((0.38, 0.92), (0, 0.04), (0.7, 1.1), KEYS)


@shape("CellPhone")
def phone(s: Sketch) -> None:
    s.put(s.pick("slab", "box", "slab", "cushion"), 1, (0, 0.9), 1)
    screen(s, 0.8, (0.5, 1), (s.pick(0.14, 0.08, 0.42, 0.1), 0.92))
    if s.variant == 2:
        s.box(0.76, (0.5, 1), (0.08, 0.38), KEYS)
    else:
        s.put("rod", 0.16, (0.5, 1), (0.02, 0.08), WHITE)


@shape("RemoteControl")
def remote(s: Sketch) -> None:
    s.put(s.pick("slab", "box", "cushion", "pillow"), 1, (0, 0.85), 1)
    s.put("rod", (0.2, 0.45), (0.5, 1), (0.84, 0.93), RED)
    s.put("cylinder", 0.6, (0.5, 1), (0.58, 0.78), STEEL)
    for z in spread(s.pick(3, 4, 3, 2), 0.08, 0.55):
        for x in (0.32, 0.68):
            s.box(at(x, 0.22), (0.5, 1), at(z, 0.07), WHITE if s.paint.green < 0.6 else DARK)


@shape("AlarmClock")
def alarm_clock(s: Sketch) -> None:
    if s.variant % 2 or s.height < 0.55 * s.width:
        s.put(s.pick("slab", "box", "slab", "cushion"), 1, (0, 0.92), 0.96, top="z")
        s.box(s.pick(0.5, 0.4, 0.3, 0.6), (0.9, 1), 0.4, DARK)
        s.box(0.82, (0.2, 0.75), 0.98, BLACK)
        for x in (0.22, 0.39, 0.61, 0.78):
            s.box(at(x, 0.11), (0.3, 0.65), 1, RED.glowing())
            s.box(at(x + 0.015, 0.06), (0.37, 0.58), 1.01, BLACK)
        return
    s.put("cylinder", 0.88, (0.05, 0.9), 0.8, top="z")
    s.put("cylinder", 0.72, (0.13, 0.82), 0.84, WHITE, "z")
    s.line((0.5, 0.76, 0.93), (0.5, 0.48, 0.93), (s.pick(0.3, 0, 0.7, 0), 0.4, 0.93), thick=0.008, paint=BLACK)
    for x in (0.22, 0.78):
        s.put("dome", at(x, 0.36), (0.8, 1), 0.7)
        s.line((x, 0, 0.5), (0.5, 0.4, 0.5), thick=0.014, paint=STEEL)


@shape("DeskLamp", "FloorLamp")
def lamp(s: Sketch) -> None:
    shade = 1 - min(0.45, 0.32 / s.height)
    lit = LAMPLIGHT if s.on else s.paint
    s.put(s.pick("dome", "cylinder", "cylinder", "cone"), 0.62, (0, s.fractions(0.04)[1]), 0.62)
    if s.variant == 2:
        s.line((0.5, 0, 0.4), (0.5, 0.6, 0.08), (0.5, 0.96, 0.55), thick=0.018)
        s.put("dome", 0.8, (shade + 0.3 * (1 - shade), 1), (0.2, 1), lit)
    else:
        s.line((0.5, 0, 0.5), (0.5, shade + 0.05, 0.5), thick=0.024)
        s.put(s.pick("shade", "tube", "", "ball"), 1, (shade, 1), 1, lit)
    if s.variant == 0 and s.height < 1:
        s.put("flask", 0.5, (0, shade), 0.5)
    bulb = WHITE.glowing() if s.on else WHITE.shaded(0.7)
    s.put("ball", 0.28, at(shade + 0.35 * (1 - shade), 0.45 * (1 - shade)), 0.28, bulb)


@shape("LightSwitch")
def light_switch(s: Sketch) -> None:
    s.put(s.pick("box", "slab", "box", "cushion"), 1, 1, (0, 0.6), top="z")
    for x in spread(s.pick(1, 1, 2, 3), 0.1, 0.9):
        s.box(at(x, 0.2), 0.56, (0, 0.7), DARK)
        s.box(at(x, 0.17), (0.5, 0.76) if s.on else (0.24, 0.5), (0, 1.2), FLAME if s.on else WHITE)
