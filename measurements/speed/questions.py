"""The families of docs/questions.md. Each question's THING, OTHER and PLACE are drawn afresh whenever it is asked.

A question covers the whole memory unless it says otherwise. One that begins with `1` is about one step or object.
"""

from random import Random
from typing import NamedTuple

from measurements.speed.fleet_month import PLACES, THINGS

_FAMILIES = {
    "Whether": """
        1 did you put the THING in the PLACE?
        1 did you slice the THING?
        1 did you heat the THING yesterday?
        1 did you pick up the THING and then cool it?
        was the THING cleaned twice?""",
    "What": """
        what did you do?
        1 what did you last put on the PLACE?
        what did you heat today?
        what did you put in the PLACE?
        what did you do with the THING?""",
    "Order": """
        1 what did you do just before heating the THING?
        1 what did you do just after picking up the THING?
        1 which came first, heating the THING or cooling the OTHER?
        1 did you clean the THING before or after heating the OTHER?""",
    "When": """
        1 when did you last pick up the THING?
        1 when did you first put the THING in the PLACE?
        1 when did the last task end?
        list every time you heated the THING this week""",
    "How many": """
        how often did you pick up the THING?
        how many times did you go to the PLACE in November?
        how many steps failed?
        1 how many days ago did you heat the THING?
        on how many days did you cool the THING?
        what do you do most often?""",
    "How long": """
        1 how long did it take to heat the THING?
        1 how long ago did you clean the THING?
        how long did it take to go to the PLACE on average?
        how long did you spend heating things in total?
        which task took longest?""",
    "How far": """
        1 how far did you travel in the last task?
        how far did you travel in the last hour?
        how far did you travel today?""",
    "Where": """
        1 where did you put the THING?
        1 where is the THING?
        1 where was the THING last seen?
        1 where are you?
        1 where were you yesterday at 14:02?""",
    "Contents": """
        what is in the PLACE?
        1 what are you holding?
        1 is the THING in the PLACE?
        how many mugs are there?""",
    "State": """
        1 is the fridge open?
        1 is the THING clean or dirty?
        1 what colour is the THING?
        1 was the microwave on yesterday at 9?""",
    "Sight": """
        1 was there a THING?
        1 did you see a red THING?
        1 when did you last see the THING?
        what did you see today?
        what have you seen?""",
    "Failures": """
        1 why couldn't you pick up the THING?
        1 how many attempts did it take to pick up the THING?
        1 what was the last thing that failed?
        what failed in the last hour?
        did every task succeed?""",
    "Goals": """
        1 did you reach the goal?
        1 where were you going?
        how many goals failed?""",
    "Trouble": """
        did anything go wrong?
        did you bump into anything?
        did anything go wrong today?
        where did you get stuck?""",
    "The log": """
        were there any warnings?
        how many errors were logged today?
        1 what was the last error?
        how many errors were logged?""",
    "Now": """
        1 what are you doing?
        1 what is your current task?
        1 what were you doing yesterday at 14:02?""",
    "Tasks": """
        1 what was your last task?
        1 which task came after the morning round?
        what tasks did you do in the last hour?
        how many tasks did you do?
        which tasks involved the THING?""",
    "Summaries": """
        summarize yesterday
        how did the last task go?
        daily report
        what was November like?
        summarize this year""",
}

# No index or total serves these, so they are timed apart.
WHOLE_SCANS = ("what was the longest step?", "how many times did you get stuck?", "how far did you travel?")


class Template(NamedTuple):
    family: str
    text: str
    about_one: bool

    def filled(self, random: Random) -> str:
        thing, other = random.sample(THINGS, 2)
        return self.text.replace("THING", thing).replace("OTHER", other).replace("PLACE", random.choice(PLACES))


TEMPLATES = [
    Template(family, line.strip().removeprefix("1 "), line.strip().startswith("1 "))
    for family, lines in _FAMILIES.items()
    for line in lines.strip().splitlines()
]
