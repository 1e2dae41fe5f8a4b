"""Plays as a person would, by nothing but what the page shows: the map, the hint, the outlines and the menus."""

import math

import numpy as np

from envqa_sim.navigation import turn_between

WAYS = {0: (0, -0.25), 90: (0.25, 0), 180: (0, 0.25), 270: (-0.25, 0)}  # on the map
DISTANCES = (0.7, 0.3, 1.0, 0.5, 1.3, 0.7)  # from which a thing is looked for
ACTS_A_STEP = 14


def pixel_of(screen, object_id):
    """The one nearest its middle."""
    view = screen["view"]
    mask = np.repeat(view["runs"][::2], view["runs"][1::2]).reshape(view["size"], -1)
    numbers = [int(number) for number, key in view["legend"].items() if key == object_id]
    pixels = np.argwhere(np.isin(mask, numbers))[:, ::-1]
    return tuple(pixels[np.square(pixels - pixels.mean(0)).sum(1).argmin()].tolist()) if len(pixels) else None


class Person:
    """A subclass has `screen`, `move(**axes)`, `choose(thing, offer)`, `wait()` and `tick(index)`."""

    def play(self):
        while (due := self.screen["due"]) is not None:
            for _ in range(ACTS_A_STEP):
                if self.screen["due"] != due or not self.advance():
                    break
            if self.screen["due"] == due:
                self.tick(due)

    def advance(self):
        """Do the next thing that the page suggests. False if that cannot be found."""
        if "Space" in self.screen["hint"]:
            self.wait()
            return True
        if "somewhere else" in self.screen["hint"]:
            return self.seek(lambda thing, offer: (thing["name"], offer["action"]) == ("floor", "MoveObject"))
        return self.seek(lambda _, offer: offer["helps"], *self.screen["map"]["wanted"][:1])

    def seek(self, suits, place=None):
        for _ in self.search(place):
            for thing in sorted(self.screen["things"].values(), key=lambda thing: thing["id"]):
                for offer in thing["offers"]:
                    if suits(thing, offer) and not offer["far"]:
                        self.choose(thing, offer)
                        return True
        return False

    def search(self, place):
        """Stops at each new view."""
        yield
        tried = []
        for distance in DISTANCES:
            if place:
                routes = self.routes()
                fresh = [spot for spot in routes if all(math.dist(spot, old) > 0.2 for old in tried)]
                tried.append(min(fresh or routes, key=lambda spot: abs(math.dist(spot, place) - distance)))
                self.walk(routes[tried[-1]])
                self.face(math.degrees(math.atan2(place[0] - tried[-1][0], tried[-1][1] - place[1])))
            else:
                self.move(turn=4)
            yield
            for look in (1, 1, -1, -1, -1, -1, -1, -1, 1, 1, 1, 1):
                self.move(look=look)
                yield

    def routes(self):
        floor = {tuple(point) for point in self.screen["map"]["floor"]}
        routes = {tuple(self.screen["map"]["agent"][:2]): []}
        for spot in (queue := list(routes)):
            for way, (dx, dy) in WAYS.items():
                if (beside := (round(spot[0] + dx, 2), round(spot[1] + dy, 2))) in floor and beside not in routes:
                    routes[beside] = [*routes[spot], way]
                    queue.append(beside)
        return routes

    def walk(self, route):
        for way in route:
            if self.screen["map"]["agent"][2] % 90:
                self.face(way)
            side = (way - self.screen["map"]["agent"][2]) % 360
            self.move(**{0: {"ahead": 1}, 90: {"right": 1}, 180: {"ahead": -1}, 270: {"right": -1}}[side])

    def face(self, heading):
        heading = round(heading / 15) * 15
        while turn := turn_between(self.screen["map"]["agent"][2], heading):
            self.move(turn=int(math.copysign(3 if abs(turn) >= 45 else 1, turn)))
