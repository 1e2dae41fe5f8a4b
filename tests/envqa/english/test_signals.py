"""Questions about signals and stays, on robots whose every reading is written out here."""

from dataclasses import replace

import pytest

from envqa.answering.base import Turn
from envqa.english.reading import Reading
from envqa.query.codec import read_query
from envqa.records import Coverage, Pose, Run, Step
from envqa.records.answers import Question
from envqa.records.types import Medium, Quantity, Readings, Shows, Signal
from tests.envqa.english.worlds import NOW, SECOND, Robot, cases, stamp

START, LENGTH = stamp("2026-03-31T10:00:00+02:00"), 600


def signal(name, changes, quantity=Quantity.OTHER, unit="", part=""):
    """`changes` has the values by the second at which they begin."""
    first, topic = changes[0], "/" + name.split("/")[1]
    kind = "flag" if isinstance(first, bool) else "state" if isinstance(first, str) else "number"
    return Readings(
        signal=Signal(name=name, topic=topic, kind=kind, quantity=quantity, unit=unit, part=part),
        start=START,
        end=START + LENGTH * SECOND,
        offsets=tuple(second * SECOND for second in changes),
        values=tuple(float(value) if kind == "number" else value for value in changes.values()),
    )


def run(key, name, records, *, robot="", later=0):
    start, end = START + later * SECOND, START + (later + LENGTH) * SECOND
    topics = {record.signal.topic for record in records if isinstance(record, Readings)}
    shown = {topic: Shows.SIGNAL + topic for topic in topics} | {"/steps": Shows.STEPS, "/pose": Shows.POSES}
    return [
        Run(run=key, id=name, start=start, end=end, medium=Medium.BAG, robot=robot),
        *(Coverage(source=topic, shows=shows, start=start, end=end, run=key) for topic, shows in shown.items()),
        *(replace(r, run=key, **({"start": start, "end": end} if isinstance(r, Readings) else {})) for r in records),
    ]


def step(action, *args, since, until):
    return Step(
        id=f"{action}{since}", action=action, args=args, start=START + since * SECOND, end=START + until * SECOND
    )


def porter():
    places = {
        0: "dock",
        60: "",
        100: "ward_3",
        200: "corridor",
        220: "ward_5",
        260: "corridor",
        280: "ward_3",
        400: "dock",
    }
    return [
        signal("/odom/speed", {0: 0, 60: 0.5, 100: 0, 200: 1.25, 220: 0.25, 300: 0}, Quantity.SPEED, "m/s"),
        signal("/cmd_vel/speed", {0: 0, 60: 2, 300: 0}, Quantity.COMMANDED_SPEED, "m/s"),
        signal("/battery/percentage", {0: 40, 100: 30, 240: 18, 400: 15, 450: 25, 550: 35}, Quantity.BATTERY, "%"),
        signal("/battery/charging", {0: False, 400: True}, Quantity.CHARGING),
        signal("/battery/current", {0: -2, 200: -8, 220: -2, 400: 12}, Quantity.CURRENT, "A"),
        signal("/motors/left/temperature", {0: 30, 210: 75, 250: 40}, Quantity.TEMPERATURE, "°C"),
        signal("/motors/right/temperature", {0: 30, 230: 72, 270: 35}, Quantity.TEMPERATURE, "°C"),
        signal("/motors/left/max_temperature", {0: 120}, Quantity.TEMPERATURE, "°C"),
        signal("/sonar/front", {0: 3, 90: 0.5, 95: 3}, Quantity.RANGE, "m"),
        signal("/sonar/rear", {0: 2, 390: 0.25, 395: 2}, Quantity.RANGE, "m"),
        signal("/cliff", {0: 0.05}, Quantity.RANGE, "m"),
        signal("/cabinet/door_open", {0: False, 110: True, 130: False, 290: True, 320: False}),
        signal("/mode", {0: "AUTONOMOUS", 300: "MANUAL", 360: "AUTONOMOUS", 500: "SLEEP"}),
        signal("/wifi/rssi", {0: -50, 230: -85, 250: -60}),
        step("deliver", "insulin", "ward_5", since=200, until=240),
        step("dock", since=390, until=400),
        *(
            Pose(stamp=START + at * SECOND, x=at / 10, y=0, frame_id="map", place=place, source="/pose")
            for at, place in places.items()
        ),
    ]


def sprayer():
    return [
        signal("/cmd_vel/speed", {0: 0, 100: 1.5, 400: 0}, Quantity.COMMANDED_SPEED, "m/s"),
        signal("/gps/latitude", {0: 48.1234567, 300: 48.1239876}, Quantity.LATITUDE, "°"),
        signal("/gps/longitude", {0: 11.7654321, 300: 11.7659999}, Quantity.LONGITUDE, "°"),
        signal("/gps/altitude", {0: 500, 200: 512.5, 300: 505}, Quantity.ALTITUDE, "m"),
        signal("/gps/status", {0: "gbas", 150: "none", 180: "fix"}, Quantity.FIX),
        signal("/imu/roll", {0: 0, 220: -0.4, 230: 0.1}, Quantity.ROLL, "rad"),
        signal("/imu/pitch", {0: 0, 250: 0.2, 260: 0}, Quantity.PITCH, "rad"),
        signal("/sprayer/tank_level", {0: 90, 200: 60, 400: 10}, unit="%"),
        signal("/sprayer/active", {0: False, 100: True, 400: False}),
        signal("/sprayer/pressure_bar", {0: 0, 100: 3, 400: 0}),
        signal("/diagnostics/gps/satellites", {0: 14, 150: 3, 180: 9}),
    ]


def arm():
    def joint(name, quantity, unit, changes):
        return signal(f"/joint_states/{name}/{quantity}", changes, quantity, unit, name)

    return [
        joint("elbow_joint", Quantity.EFFORT, "N·m", {0: 5, 100: -42, 110: 5}),
        joint("wrist_1_joint", Quantity.EFFORT, "N·m", {0: 1, 200: 9, 210: 1}),
        joint("wrist_2_joint", Quantity.EFFORT, "N·m", {0: 2}),
        joint("elbow_joint", Quantity.VELOCITY, "rad/s", {0: 0, 100: -1, 130: 0}),
        joint("wrist_1_joint", Quantity.VELOCITY, "rad/s", {0: 0, 120: 0.5, 160: 0}),
        joint("elbow_joint", Quantity.POSITION, "rad", {0: 1.5, 130: 0.5}),
        signal("/gripper/state", {0: "open", 150: "closed", 250: "open"}),
    ]


def cobot():
    wrench = "/force_torque_sensor_broadcaster/wrench"
    return [
        *arm(),
        signal("/joint_states/finger_joint/effort", {0: 0, 150: 60}, Quantity.EFFORT, "N", "finger_joint"),
        signal("/speed_scaling_state_broadcaster/speed_scaling", {0: 100}),
        signal(f"{wrench}/force", {0: 1, 100: 35, 110: 1}, unit="N"),
        signal(f"{wrench}/force/z", {0: 1, 100: 30, 110: 1}, unit="N", part="z"),
        signal(f"{wrench}/torque", {0: 2}, unit="N·m"),
    ]


def drone():
    return [
        signal("/mavros/global_position/global/altitude", {0: 500, 200: 530}, Quantity.ALTITUDE, "m"),
        signal("/mavros/global_position/rel_alt", {0: 0, 200: 30}),
        signal("/odom/speed", {0: 0, 100: 1, LENGTH: 9}, Quantity.SPEED, "m/s"),
    ]


def fleet():
    slow = [signal("/wheel_odom/speed", {0: 0, 10: 0.75, 20: 0}, Quantity.SPEED, "m/s")]
    full = [signal("/battery/percentage", {0: 90, 300: 85}, Quantity.BATTERY, "%"), step("dock", since=0, until=1)]
    return [*run(1, "monday", porter(), robot="alpha"), *run(2, "b1", slow + full, robot="beta")]


def two_days():
    fast = [signal("/odometry/speed", {0: 0, 10: 1.75, 20: 0}, Quantity.SPEED, "m/s")]
    return [*run(1, "day1", fast, later=-86_400), *run(2, "day2", porter())]


ROBOTS = {
    "porter": lambda: run(1, "round", porter()),
    "sprayer": lambda: run(1, "field", sprayer()),
    "arm": lambda: run(1, "cell", arm()),
    "cobot": lambda: run(1, "cell", cobot()),
    "drone": lambda: run(1, "flight", drone()),
    "fleet": fleet,
    "two_days": two_days,
}
TABLES = {
    "porter": """
        max speed? => 1.25
        Can you tell me the top speeed, please? => 1.25
        how fast did you go in ward 5 => 0.25
        how fast were you going at 10:01:10 => 0.5
        highest commanded velocity => 2
        what was /cmd_vel linear.x at 10:02? => 2
        average speed while moving => 0.46429
        did you go faster than 3 km/h? => yes
        did you go faster than 5km/h? => no
        did it ever exceed the 1 m/s speed limit => yes
        did you stay under 1 m/s? => no
        how long were you moving => 140
        how long were you parked => 460
        what share of the time were you idle => 76.7
        were you moving at 10:02? => no
        were you moving when the door opened? => yes
        did you move while charging => no
        when did you first start moving => 10:01:00
        battery at the end => 35
        what was the battery at when the shift started? => 40
        how much battery did you use => 25
        how much battery did you use in ward 5 => 12
        how much did the battery change => -5
        how much did you charge => 20
        did it ever go below 20% => yes
        how long was the battery between 20 and 32 percent => 240
        when did the battery drop below 20% => 10:04:00
        when did the battery get back above 20% => 10:07:30
        when was the battery lowest => 10:06:40
        where was the battery lowest => dock
        battery when you docked => 15
        battery level when you entered ward 5 => 30
        battery before you delivered the insulin => 30
        how long were you charging => 200
        did you charge today => yes
        were you charging at 10:05? => no
        when did you stop charging => unknown
        peak discharge current => 8
        where were you when the battery fell below 20%? => ward_5
        how hot did the left motor get => 75
        the hottest motor => /motors/left/temperature
        which motor got hotter, left or right? => /motors/left/temperature
        motor temperature at 10:04 => unknown
        how long was any motor above 70 degrees => 60
        how long was the right motor over 90 °C => 0
        did the right motor get hotter than 160 F => yes
        how much did the left motor heat up => 45
        the closest obstacle => 0.25
        min range on the front sonar => 0.5
        did anything come within 30 cm => yes
        was the door open at 10:02? => yes
        was the cabinet door closed at 10:02 => no
        is the door open => no
        how many times was the door opened => 2
        how long was the door open in total => 50
        what was the longest the door was open => 30
        when was the door closed => 10:05:20
        what mode was it in at 10:05:30 => MANUAL
        what mode was it in => AUTONOMOUS, MANUAL, SLEEP
        what mode is it in => SLEEP
        how long was it in manual mode => 60
        how long were you in auto => 440
        how long was it driven manually => 60
        did it stay in autonomous mode the whole time => no
        when did it switch to manual => 10:05:00
        was it ever in turbo mode => not_understood
        weakest wifi signal => -85
        did the wifi signal drop below -80 dBm => yes
        what was the battery temperature => unknown
        did the humidity go above 50% => unknown
        battery at 11:00 => unknown
        how long did the battery last => not_understood
        what was the battery drain rate => not_understood
        battery when you left the dock => 40
        battery 2 minutes into the run => 30
        top speed in the first 2 minutes => 0.5
        were you parked between 10:02 and 10:04 => no
        were you parked between 10:02 and 10:03 => yes
        how long were you stopped at 10:02 => 100
        how many amps did it draw at most => 8
        how long did it stay in ward 3 the first time => 100
        will the battery last => unknown
        how long did it take to reach 30% => unknown
        how long were you in ward 3 => 220
        how long were you in ward 3 per day => 2026-03-31: 220
        were you in the corridor => yes
        did you return to ward 3 => yes
        did you return to ward 5 => no
        did you go back to the dock => yes
        how many times did you go through the corridor => 2
        when did you first enter ward 3 => 10:01:40
        when did you leave ward 5 => 10:04:20
        when did you leave the dock => 10:01:00
        which ward did you spend most time in => ward_3
        which places did you pass through => dock, ward_3, corridor, ward_5
        how many wards did you visit => 2
        did you deliver the insulin => yes
        top speed // when? // where? // and the average? => 0.10833
        how hot did the left motor get // and the right one? // when was that? => 10:03:50
        did you go faster than 3 km/h // and 5 km/h? => no
        battery at 10:02 // and at 10:05? => 18
        did any motor exceed 73 C // which one? => /motors/left/temperature
        when did you dock // what was the battery then? => 15
        how long were you in ward 3 // and ward 5? => 40
    """,
    "sprayer": """
        top speed => 1.5
        the last GPS fix => /gps/latitude: 48.1239876, /gps/longitude: 11.7659999
        latitude at 10:01 => 48.1234567
        highest altitude => 512.5
        did you lose the GPS fix => yes
        when was the gps fix lost => 10:02:30
        how long were you without a GPS fix => 30
        did you have a gps fix at 10:02:40 => no
        what was the gps status at 10:01 => gbas
        fewest satellites => 3
        how many satellites did you have at 10:04 => 9
        max tilt => 0.4
        max tilt after 10:04 => 0.2
        was there a GPS dropout => yes
        when did GPS come back => 10:03:00
        how long did you have RTK => 150
        satellites when you lost the fix => 3
        how much did it spray => unknown
        did the altitude stay between 500 and 520 m => yes
        did the altitude stay between 500 and 510 m => no
        did you tilt more than 20 degrees => yes
        did the pitch exceed 20° => no
        how full was the tank at the end => 10
        how much was left in the tank => 10
        when did the tank drop below 50% => 10:06:40
        how long was the sprayer on => 300
        how long did you spray => 300
        were you spraying at 10:08 => no
        max spray pressure => 3
        lowest battery level => unknown
        did the battery go below 20% => unknown
    """,
    "arm": """
        which joint had the highest effort => /joint_states/elbow_joint/effort
        peak torque on the elbow => 42
        max effort on wrist_1_joint => 9
        max torque of wrist 2 => 2
        did any joint exceed 40 Nm => yes
        elbow angle at 10:03 => 0.5
        fastest joint => /joint_states/elbow_joint/velocity
        how long were you moving => 60
        how long were you idle => 540
        how long was the gripper closed => 100
        what was the gripper state at 10:03 => closed
        did you go faster than 1 m/s => unknown
    """,
    "cobot": """
        top speed => 1
        highest speed scaling => 100
        highest force => 35
        highest force on the finger => 60
    """,
    "drone": """
        how high did you fly? => 30
        how high did it go => 30
        max height => 30
        highest gps altitude => 530
    """,
    "fleet": """
        top speed => alpha: 1.25, beta: 0.75
        how fast did beta go => 0.75
        what is alpha's battery level // and beta? => 85
        which robot was the fastest => alpha
        which robot has the lowest battery => alpha
        which robot used the most battery => alpha
        which robot went below 20% => alpha
        did any robot go faster than 1 m/s => yes
        was battery below 20% => alpha: yes, beta: no
    """,
    "two_days": """
        top speed => 1.75
        top speed today => 1.25
        top speed in day1 => 1.75
        top speed in the last run => 1.25
        top speed per run => day1: 1.75, day2: 1.25
        which day had the highest speed => 2026-03-30
        how long were you moving => 150
    """,
}


@pytest.fixture(scope="module")
def robots():
    return {name: Robot(records()) for name, records in ROBOTS.items()}


@pytest.mark.parametrize(("name", "said", "form"), [(name, *case) for name in TABLES for case in cases(TABLES[name])])
def test_short_forms(robots, name, said, form):
    *_, last = (robots[name].says(each, conversation=said) for each in said.split(" // "))
    assert last.removeprefix("2026-03-31T").removesuffix("+02:00") == form


@pytest.mark.parametrize(
    ("name", "question", "told"),
    [
        ("porter", "top speed in km/h", "My speed (/odom/speed) peaked at 1.25 m/s (4.5 km/h) at 10:03:20"),
        ("porter", "did you exceed 2 m/s", "The nearest that it came was 1.25 m/s"),
        ("porter", "motor temperature at 10:04", "/motors/left/temperature or /motors/right/temperature"),
        ("porter", "how humid was it", 'no signal for "humidity"'),
        ("drone", "did you go faster than 5 m/s", "for a moment, at 10:10:00"),
        ("drone", "how long were you faster than 5 m/s", "for a moment, at 10:10:00"),
        ("sprayer", "top speed", "what was commanded"),
    ],
)
def test_sentences(robots, name, question, told):
    assert told in robots[name].ask(question).sentence


@pytest.mark.parametrize(("metres", "answer"), [(1, "yes"), (90_000, "no")])
def test_a_distance_is_not_taken_for_a_bound_on_the_speed(robots, metres, answer):
    assert robots["porter"].ask(f"did you drive more than {metres} metres?").answer == answer


def test_an_amount_is_not_set_aside_as_a_description():
    robot = Robot([Step(id="s", action="navigate", args=("dock",), start=START, end=START + SECOND)])
    assert robot.ask("did you travel between 15 and 20 km?").status == "not_understood"


@pytest.mark.parametrize("question", ["did you drive less than 5 metres?", "was your speed above 5 kg?"])
def test_a_signal_is_not_denied_because_the_unit_is_another(robots, question):
    assert "no signal" not in robots["porter"].ask(question).sentence


@pytest.mark.parametrize(
    ("source", "rest", "form"),
    [
        ('"signals", "names": ["/mode"]', '"measure": {"type": "stat", "of": "max"}', ""),
        ('"signals", "names": ["/mode"]', '"measure": {"type": "stat"}, "above": 1', ""),
        ('"signals", "names": ["/odom/speed", "/battery/current"]', '"pick": {"end": "highest"}', ""),
        ('"signals", "names": ["/wifi/rssi"]', '"limit": 2', "-50, -85"),
        ('"signal_spells", "names": ["/mode"], "above": 1', '"measure": {"type": "exists"}', ""),
        ('"signal_spells", "names": ["/mode"], "values": ["manual"]', '"measure": {"type": "count"}', "1"),
    ],
)
def test_queries(robots, source, rest, form):
    robot, query = robots["porter"], read_query(f'{{"type": "select", "source": {{"type": {source}}}, {rest}}}')
    turn = robot.answerer.take(Turn(question=Question("", now=stamp(NOW)), reading=Reading(query)), robot.memory)
    assert turn.answered.answer == form


def test_a_verb_that_the_steps_have_is_no_quantity():
    records = [
        signal("/motor/temperature", {0: 40, 60: 55}, Quantity.TEMPERATURE, "°C"),
        step("heat", "soup", since=5, until=9),
    ]
    robot = Robot(run(1, "lunch", records))
    assert robot.says("What did you heat today?") == "soup"
    assert robot.says("What was the highest temperature?") == "55"


@pytest.mark.parametrize(
    "question", ["How long were you in ward 3 on Tuesdays?", "Which day were you in ward 3 longest?"]
)
def test_the_time_in_a_place_is_never_that_of_its_steps(robots, question):
    assert robots["porter"].ask(question).status != "answered"


def test_to_move_with_no_object_is_to_go():
    robot = Robot(
        run(1, "a", [step("navigate", "lab", since=0, until=5), step("put", "cup", "shelf", since=60, until=65)])
    )
    assert "lab" in robot.ask("When did you last move?").sentence
    assert robot.says("What did you move?") == "cup"
