"""Everyday words for what robots measure. A question and a signal's name meet in these terms."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from envqa.english.lexicon.words import Words, phrases, singular, starts_with, word_set
from envqa.records.types import Quantity

_SYNONYMS = {
    "speed": "velocity, vel, fast, pace, groundspeed, ground speed",
    "command": "cmd, commanded, requested, setpoint, set point, desired, demanded, told to, asked to",
    "odom": "odometry",
    "battery": "batt, bat, bms, battery pack, juice",
    "battery percent": "soc, state of charge, charge level, level of charge, charge state, charge percentage, "
    "power level",
    "percent": "percentage, pct, perc",
    "temperature": "temp, thermal, heat, thermometer",
    "voltage": "volt",
    "current": "amp, amperage, ampere",
    "range": "clearance, proximity",
    "obstacle": "obstruction",
    "lidar": "scan, laser, scanner, laser scanner, laser scan",
    "sonar": "ultrasonic, ultrasound",
    "gps": "gnss, navsat, nav sat, satnav",
    "latitude": "lat",
    "longitude": "lon, lng",
    "altitude": "alt, elevation",
    "position": "pos, location, coordinate, coord",
    "effort": "torque",
    "acceleration": "accel, acc, accelerate, accelerometer, g force, jolt, shock",
    "turn speed": "turn rate, turning rate, yaw rate, angular velocity, angular speed, rotation rate, rate of turn, "
    "rotational speed, rotation speed, angular rate",
    "turn": "angular, rotate, rotation, spin",
    "tilt": "lean, inclination, incline, slope",
    "estop": "emergency stop, e stop, emergency button, kill switch, emergency stopped, e stopped",
    "bumper": "bump",
    "weight": "mass, weigh",
    "payload": "cargo",
    "load": "usage, utilization, utilisation, util",
    "cpu": "processor",
    "memory": "ram, mem",
    "wifi": "wi fi, wireless, wlan",
    "rssi": "signal strength, signal level, reception",
    "humidity": "humid",
    "noise": "loud, sound, loudness",
    "frequency": "freq, hz",
    "satellite": "sat",
    "count": "num",
    "tire": "tyre",
    "rear": "back, aft",
    "ambient": "air, outside, room",
    "height": "tall",
    "auto": "autonomous, automatic, autonomously, autonomy",
    "manual": "manually, teleop, teleoperated, teleoperation, remote control, joystick",
    "close": "shut",
    "warn": "warning",
    "ok": "okay, healthy, fine",
    "spray": "sprayer",
    "lift": "elevator",
    "person": "people, human, pedestrian",
    "floor": "storey",
}
_OF_QUANTITIES = {
    Quantity.SPEED: "speed | measured actual linear forward x twist",
    Quantity.TURN_RATE: "turn speed | measured actual z twist",
    Quantity.COMMANDED_SPEED: "speed command | linear forward x target twist",
    Quantity.COMMANDED_TURN_RATE: "turn speed | command z target",
    Quantity.BATTERY: "battery percent | charge power",
    Quantity.CHARGING: "charge | battery",
    Quantity.VOLTAGE: "voltage |",
    Quantity.CURRENT: "current |",
    Quantity.TEMPERATURE: "temperature |",
    Quantity.RANGE: "range obstacle nearest | distance",
    Quantity.LATITUDE: "latitude | gps",
    Quantity.LONGITUDE: "longitude | gps",
    Quantity.ALTITUDE: "altitude height | gps",
    Quantity.FIX: "fix gps | quality type lock signal rtk",
    Quantity.POSITION: "position angle height | joint",
    Quantity.VELOCITY: "speed | joint turn",
    Quantity.EFFORT: "effort force | joint motor load",
    Quantity.ACCELERATION: "acceleration | imu linear axis",
    Quantity.ANGULAR_VELOCITY: "turn speed gyro | imu axis",
    Quantity.ROLL: "roll tilt | imu angle",
    Quantity.PITCH: "pitch tilt | imu angle",
    Quantity.HEALTH: "health | diagnostic",
}
# What a word in a signal's name also answers to.
_IMPLIED = {
    "payload": "weight load",
    "kg": "weight",
    "weight": "load payload",
    "rssi": "wifi signal strength",
    "dbm": "rssi wifi signal strength",
    "wifi": "signal strength",
    "db": "noise",
    "rpm": "speed turn",
    "frequency": "rate",
    "satellite": "count",
    "level": "full",
    "percent": "full",
    "tank": "full",
    "water": "tank",
    "fuel": "tank",
    "cpu": "computer",
    "lift": "fork",
}

# These say nothing of which signal is meant.
PLAIN = word_set("""
    data value state status level reading percent load info information msg raw sensor driver monitor node link joint
    diagnostic controller robot base topic average actual measured is has flag system hardware kg m c mm cm deg celsius
    l liter litre dbm db ms pressed press active trigger engage on enable detect
""")
SIDES = word_set("left right front rear top bottom upper lower x y z")
# A signal with one of these in its name is another thing than the one without.
QUALIFIERS = word_set("""
    command target goal limit max min maximum minimum threshold design nominal desired error variance covariance offset
    tolerance acceptable cliff altimeter down turn
""")
MEASURABLE = word_set("""
    speed battery temperature voltage range obstacle gps latitude longitude altitude effort acceleration tilt weight
    humidity pressure noise rssi cpu frequency satellite
""")
OPPOSITES = {
    a: b
    for pair in phrases(
        "open close, raise lower, auto manual, lock unlock, dock undock, connect disconnect, arm disarm"
    )
    for a, b in (pair, pair[::-1])
} | {"up": "lower", "down": "raise", "leave": "inside", "exit": "inside", "ambient": "inside", "inside": "ambient"}


class Unit(NamedTuple):
    """`value * scale + offset` is in `si`, which a signal with `term` in its name is taken to be."""

    symbol: str
    si: str
    term: str = ""
    scale: float = 1.0
    offset: float = 0.0


DEGREES = Unit("°", "rad", "", math.pi / 180)
CELSIUS = Unit("°C", "°C", "temperature")
UNITS = {
    phrase: unit
    for text, unit in {
        "percent, per cent, pct": Unit("%", "%", "percent"),
        "mps, meters per second, metres per second, meter per second, metre per second": Unit("m/s", "m/s", "speed"),
        "kph, kmh, kmph, km per hour, kilometers per hour, kilometres per hour": Unit("km/h", "m/s", "speed", 1 / 3.6),
        "mph, miles per hour": Unit("mph", "m/s", "speed", 0.44704),
        "cmps": Unit("cm/s", "m/s", "speed", 0.01),
        "radps, radians per second": Unit("rad/s", "rad/s", "speed"),
        "degps, degrees per second": Unit("°/s", "rad/s", "speed", math.pi / 180),
        "mpss": Unit("m/s²", "m/s²", "acceleration"),
        "g": Unit("g", "m/s²", "acceleration", 9.80665),
        "degrees c, degrees celsius, degrees centigrade, deg c, degc, celsius, c": CELSIUS,
        "degrees f, degrees fahrenheit, deg f, fahrenheit, f": Unit("°F", "°C", "temperature", 5 / 9, -160 / 9),
        "degrees, degree, deg": DEGREES,
        "rad, radians, radian": Unit("rad", "rad"),
        "v, volt, volts": Unit("V", "V", "voltage"),
        "a, amp, amps, amperes": Unit("A", "A", "current"),
        "ma": Unit("mA", "A", "current", 0.001),
        "m, meter, meters, metre, metres": Unit("m", "m"),
        "cm, centimeters, centimetres": Unit("cm", "m", "", 0.01),
        "mm, millimeters, millimetres": Unit("mm", "m", "", 0.001),
        "kg, kilo, kilos, kilograms": Unit("kg", "kg", "weight"),
        "nm, n m, newton meters, newton metres": Unit("N·m", "N·m", "effort"),
        "n, newtons": Unit("N", "N", "effort"),
        "hz, hertz": Unit("Hz", "Hz", "frequency"),
        "l, liters, litres": Unit("l", "l"),
        "dbm": Unit("dBm", "dBm", "rssi"),
        "db, decibels": Unit("dB", "dB"),
        "bar": Unit("bar", "bar", "pressure"),
        "w, watts": Unit("W", "W", "power"),
        "rpm": Unit("rpm", "rpm"),
        "ppm": Unit("ppm", "ppm"),
    }.items()
    for phrase in phrases(text)
}


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    """The same for "raise", "raised" and "raising"."""
    word = word if word in _WHOLE else singular(word)
    if word in _WHOLE:
        return word
    if (cut := re.sub("(?<=...)(ing|ed)$", "", word)) != word:
        forms = (cut, cut + "e", cut[:-1] if cut[-1] == cut[-2] else cut)
        return next((form for form in forms if form in _WHOLE), forms[-1].removesuffix("e"))
    if re.search("..(ll|ss)$", word):  # as "refilling" loses one
        return word[:-1]
    return word.removesuffix("e") if len(word) > 4 else word


_WHOLE = frozenset(
    re.findall(r"[a-z]+", " ".join((*_SYNONYMS, *_SYNONYMS.values(), *_OF_QUANTITIES.values(), *_IMPLIED.values())))
).union(PLAIN, QUALIFIERS, MEASURABLE, OPPOSITES, ("mode", "source", "type", "message", "pressure")) - {"pressed"}
_TERMS = sorted(
    ((tuple(map(stem, said)), tuple(term.split())) for term, text in _SYNONYMS.items() for said in phrases(text)),
    key=lambda pair: -len(pair[0]),
)
_STARTS = frozenset(said[0] for said, _ in _TERMS)
WORDS = _WHOLE.union(word for phrase in UNITS for word in phrase)


def terms_of(words: Words) -> Words:
    stems, terms, at = tuple(map(stem, words)), list[str](), 0
    while at < len(stems):
        found = (pair for pair in _TERMS if starts_with(stems, pair[0], at)) if stems[at] in _STARTS else iter(())
        said, meant = next(found, (stems[at : at + 1],) * 2)
        terms += meant
        at += len(said)
    return tuple(terms)


def of_quantity(quantity: Quantity) -> tuple[frozenset[str], frozenset[str]]:
    """The terms that name it, and others that may be said of it."""
    names, _, others = _OF_QUANTITIES.get(quantity, "").partition("|")
    return word_set(names), word_set(others)


def implied_by(terms: frozenset[str]) -> frozenset[str]:
    return frozenset(word for term in terms for word in _IMPLIED.get(term, "").split())
