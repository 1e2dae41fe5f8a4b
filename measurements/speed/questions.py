"""The families of questions that the grammar reads. The words in capitals are drawn afresh whenever one is asked.

A THING, an OTHER and a PLACE are each one recorded name, and a KIND covers over a thousand. A question covers the whole
memory unless it says otherwise.
"""

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from measurements.speed.fleet_month import KINDS, PLACES
from measurements.speed.fleet_telemetry import STATIONS

_FAMILIES = {
    "Whether": """
        did you put the THING in the PLACE?
        did you slice the THING?
        did you heat a KIND yesterday?
        did you pick up the THING and then cool it?
        was the THING cleaned twice?""",
    "What": """
        what did you do?
        what did you last put on the PLACE?
        what did you heat today?
        what did you put in the PLACE?
        what did you do with the THING?""",
    "Order": """
        what did you do just before heating the THING?
        what did you do just after picking up the THING?
        which came first, heating the THING or cooling the OTHER?
        did you clean the THING before or after heating the OTHER?""",
    "When": """
        when did you last pick up the THING?
        when did you first put the THING in the PLACE?
        when did the last task end?
        list every time you heated a KIND this week""",
    "How many": """
        how often did you pick up a KIND?
        how many times did you go to the STATION in November?
        how many steps failed?
        how many days ago did you heat the THING?
        on how many days did you cool a KIND?
        what do you do most often?""",
    "How long": """
        how long did it take to heat the THING?
        how long ago did you clean the THING?
        how long did it take to go to the STATION on average?
        how long did you spend heating things in total?
        which task took longest?""",
    "How far": """
        how far did you travel in the last task?
        how far did you travel in the last hour?
        how far did you travel today?""",
    "Where": """
        where did you put the THING?
        where is the THING?
        where was the THING last seen?
        where are you?
        where were you yesterday at 14:02?""",
    "Contents": """
        what is in the PLACE?
        what are you holding?
        is the THING in the PLACE?
        how many mugs are there?""",
    "State": """
        is the fridge open?
        is the THING clean or dirty?
        what colour is the THING?
        was the microwave on yesterday at 9?""",
    "Sight": """
        was there a KIND?
        did you see a red KIND?
        when did you last see the THING?
        what did you see today?
        what have you seen?""",
    "Failures": """
        why couldn't you pick up the THING?
        how many attempts did it take to pick up the THING?
        what was the last thing that failed?
        what failed in the last hour?
        did every task succeed?""",
    "Goals": """
        did you reach the goal?
        where were you going?
        how many goals failed?""",
    "Trouble": """
        did anything go wrong?
        did you bump into anything?
        did anything go wrong today?
        where did you get stuck?""",
    "The log": """
        were there any warnings?
        how many errors were logged today?
        what was the last error?
        how many errors were logged?""",
    "Signals": """
        what is your battery level?
        how fast were you going yesterday at 14:02?
        what was the highest motor temperature today?""",
    "Now": """
        what are you doing?
        what is your current task?
        what were you doing yesterday at 14:02?""",
    "Tasks": """
        what was your last task?
        which task came after the morning round?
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

# Nothing kept in the memory shortens these.
SLOW = (
    "what did you pick up most often?",
    "how many steps per thing?",
    "how many log lines mention slipped?",
    "how often was your speed above 0.55 m/s?",
)
FREE = (  # about examples/ward_robot.csv
    "Were there any hiccups with the insulin?",
    "Did the medicine make it to the patients in the end?",
    "What kept you from getting through to the fifth ward?",
    "Have you been able to top up your battery at some point?",
    "Which of these errands ate up most of your time?",
    "Did anyone get fresh linen?",
    "How did you feel about being held up like that?",
    "Could you walk me through what you got done before lunch?",
    "Was there anything you had to give up on?",
    "Where did the samples end up, and who was waiting for them?",
)


class Template(NamedTuple):
    family: str
    text: str

    def filled(self, random: Random, things: Sequence[str]) -> str:
        words = dict(zip(("THING", "OTHER"), random.sample(things, 2), strict=True))
        words |= {
            "PLACE": random.choice(PLACES),
            "KIND": random.choice(KINDS),
            "STATION": random.choice(list(STATIONS)),
        }
        return re.sub("[A-Z]{4,}", lambda word: words[word[0]].replace("_", " "), self.text)


TEMPLATES = [
    Template(family, line.strip()) for family, lines in _FAMILIES.items() for line in lines.strip().splitlines()
]
