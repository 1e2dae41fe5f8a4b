"""An orchard sprayer that steers by GPS. Held out, with its story in tests/shifts/field_held_out.md."""

import math

import numpy as np

from measurements.shifts import drivers
from measurements.shifts.actions import ABORTED, SUCCEEDED, Action
from measurements.shifts.drivers import FAULT, OK, WARNING
from measurements.shifts.motion import Base
from measurements.shifts.shift import ERROR, INFO, TICK, WARN, Places, Shift

PLACES: Places = {
    "shed": (0.0, 0.0, 4.0),
    "gate": (20.0, 0.0, 3.0),
    "north_block": (46.0, 50.0, 22.0),
    "south_block": (46.0, -45.0, 22.0),
    "water_tank": (30.0, 12.0, 3.0),
    "pond": (95.0, 0.0, 8.0),
}
LATITUDE, LONGITUDE = 52.2801, 0.0412  # of the map's origin
METRES_PER_DEGREE = 111_270
GPS_SILENT = (700, 738)


def make(seed: int = 2) -> Shift:
    shift = Shift("2026-03-02T09:30:00Z", 1200, PLACES, seed)
    _drive(shift)
    marks, signals = shift.marks, shift.signals
    marks["gps_lost"], marks["gps_back"] = GPS_SILENT
    drivers.mounts(shift, gps_link=(0, 0, 1.1), imu_link=(0, 0, 0.3), sonar_front=(0.6, 0, 0.4))
    drivers.odometry(shift, "/odometry/filtered")
    drivers.commands(shift, "/platform/cmd_vel", stamped=True)
    drivers.imu(shift, "/sensors/imu_0/data", 0.5, 0.3)
    drivers.switch(shift, "/platform/e_stop", np.zeros_like(shift.time), 1)

    signals["rain"] = shift.during((960, 1110))
    drivers.switch(shift, "/weather/rain_detected", signals["rain"], 5)
    shift.log(960, WARN, "mission_executor", "Rain detected, skipping the remaining rows and returning to the shed")
    signals["air"] = shift.curve((0, 8.2), (840, 11.6), (1200, 9.4))
    drivers.temperature(shift, "/weather/air_temperature", "base_link", signals["air"], 5)
    signals["wind"] = shift.curve((0, 2.1), (500, 3.2), (880, 4), (930, 8.4), (940, 8.4), (1000, 5), (1200, 4.2))
    for i, t in shift.every(2):
        shift.publish("/weather/wind_speed", "std_msgs/Float32", t, data=shift.noisy(signals["wind"][i], 0.05))
    halt = marks["obstacle"]
    signals["sonar"] = shift.curve((halt - 4, 4), (halt, 0.85), (halt + 24, 0.85), (halt + 25, 4))
    drivers.sonar(shift, "/sensors/sonar_front/range", "sonar_front", signals["sonar"], 4)

    _sprayer(shift)
    bogged = shift.during((marks["stuck"], marks["stuck_end"]))
    signals["motor_current"] = 6 * signals["speed"] + 34 * bogged
    current = -(4 + 2 * signals["motor_current"] + 7 * signals["spraying"])
    drivers.battery(shift, "/platform/bms/state", 88 + drivers.spent(current, 40), current, 40, 48)
    _gps(shift)
    return shift


def _drive(shift: Shift) -> None:
    base, marks, rows = Base(0, 0), shift.marks, Action(shift, "/spray_row")

    def log(level: int, text: str, node: str = "mission_executor") -> None:
        shift.log(base.now, level, node, text)

    def begin(row: int) -> None:
        marks[f"row{row}"] = base.now
        log(INFO, f"Starting row {row}")

    def end(row: int, outcome: int = SUCCEEDED) -> None:
        marks[f"row{row}_end"] = base.now
        rows.goal(marks[f"row{row}"], base.now, outcome)
        if outcome == SUCCEEDED:
            log(INFO, f"Row {row} complete")

    base.until(30)
    log(INFO, "Mission started: 6 rows")
    base.drive(1.2, (30, 0), (40, 30))
    begin(1)
    base.drive(0.8, (40, 70))
    end(1)
    base.drive(0.5, (46, 70))
    begin(2)
    base.drive(0.8, (46, 50))
    marks["obstacle"] = base.now
    log(WARN, "Obstacle ahead at 0.85 m, pausing", "obstacle_guard")
    base.wait(26)
    marks["obstacle_end"] = base.now
    log(INFO, "Path clear, resuming", "obstacle_guard")
    base.drive(0.8, (46, 30))
    end(2)
    base.drive(0.5, (52, 30))
    begin(3)
    base.drive(0.8, (52, 70))
    end(3)
    base.drive(1.2, (56, 70), (56, 26), (30, 12))
    base.until(440)
    log(INFO, "Refilling the tank", "sprayer_node")
    base.until(570)
    base.drive(1.2, (40, -25))
    begin(4)
    base.drive(0.8, (40, -65))
    end(4)
    base.drive(0.5, (46, -65))
    base.until(GPS_SILENT[0] + 3)
    log(ERROR, "No data from the GNSS receiver for 3 s", "ublox_gps_node")
    log(WARN, "Waiting for a GPS fix before the next row")
    base.until(GPS_SILENT[1])
    log(INFO, "GNSS receiver reconnected", "ublox_gps_node")
    base.until(770)
    begin(5)
    base.drive(0.8, (46, -43), brake=False)
    marks["stuck"] = base.now
    base.wait(15, 0.8)
    log(WARN, "Rear left motor overcurrent: 34 A", "motor_controller")
    base.wait(35, 0.8)
    marks["stuck_end"] = base.now
    log(ERROR, "Row 5 aborted: no progress for 50 s, wheels bogged down")
    end(5, ABORTED)
    base.wait(20)
    base.reverse(3, 0.3)
    base.until(965)
    base.drive(1.5, (36, -40), (30, 0), (0, 0))
    marks["home"] = base.now
    log(INFO, "Mission ended: 4 of 6 rows sprayed")
    base.finish(shift)


def _sprayer(shift: Shift) -> None:
    marks, signals = shift.marks, shift.signals
    rows = shift.during(*((marks[f"row{row}"], marks[f"row{row}_end"]) for row in range(1, 6)))
    spraying = rows - shift.during((marks["obstacle"], marks["obstacle_end"]), (marks["stuck"], marks["stuck_end"]))
    tank = 90 + np.cumsum(0.7 * shift.during((440, 550)) - 0.45 * spraying) * TICK
    pressure = spraying * (4.2 - 1.5 * (tank < 22))
    signals |= {"spraying": spraying, "tank": tank, "pressure": pressure}
    shift.log(shift.first(tank < 25), WARN, "sprayer_node", "Tank level below 25%")
    for i, t in shift.every(1):
        state = {
            "spraying": bool(spraying[i]),
            "tank_level": shift.noisy(tank[i], 0.1),
            "pressure": shift.noisy(pressure[i], 0.02) if spraying[i] else 0,
        }
        shift.publish("/sprayer/state", "agri_msgs/SprayerState", t, header=shift.header(t), **state)


def _gps(shift: Shift) -> None:
    signals = shift.signals
    poor = shift.during((GPS_SILENT[1], 765))
    signals["latitude"] = LATITUDE + signals["y"] / METRES_PER_DEGREE
    signals["longitude"] = LONGITUDE + signals["x"] / METRES_PER_DEGREE / math.cos(math.radians(LATITUDE))
    signals["altitude"] = 31 + 0.06 * signals["y"]
    signals["satellites"] = 19 - 12 * poor
    for i, t in shift.every(1, GPS_SILENT):
        sigma = 0.3 if poor[i] else 0.015
        shift.publish(
            "/sensors/gps_0/fix",
            "sensor_msgs/NavSatFix",
            t,
            header=shift.header(t, "gps_link"),
            status={"status": 0 if poor[i] else 2, "service": 15},
            latitude=shift.noisy(signals["latitude"][i], sigma / METRES_PER_DEGREE),
            longitude=shift.noisy(signals["longitude"][i], sigma / METRES_PER_DEGREE),
            altitude=shift.noisy(signals["altitude"][i], sigma),
            position_covariance=drivers.diagonal(*[sigma**2] * 3),
            position_covariance_type=2,
        )
    for i, t in shift.every(1):
        fix = (WARNING, "No RTK corrections") if poor[i] else (OK, "RTK fixed")
        seen = {"Satellites used": f"{signals['satellites'][i]:.0f}"}
        if GPS_SILENT[0] < t < GPS_SILENT[1]:
            fix, seen = (FAULT, "No data from receiver"), {}
        amps = signals["motor_current"][i]
        load = (WARNING, "Overcurrent") if amps > 30 else (OK, "OK")
        drivers.diagnose(
            shift,
            t,
            ("ublox_gps_node: fix", *fix, seen),
            ("motor_controller: Rear left motor", *load, {"Current (A)": f"{abs(shift.noisy(amps, 0.1)):.1f}"}),
        )
