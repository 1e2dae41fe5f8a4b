"""A person at a session, with no browser between them."""

from envqa.ithor.actions import Action
from envqa.records import InputError
from envqa_sim.drive import commands
from envqa_sim.drive.screen import screen
from tests.envqa_sim.drive.person import Person, pixel_of


class Seated(Person):
    def __init__(self, session):
        self.session, self.refusals = session, []
        session.obey(commands.Load(session.index))
        self.screen = screen(session)

    def send(self, command):
        try:
            self.session.obey(command)
        except InputError as error:
            self.refusals.append(str(error))
        self.screen = screen(self.session)

    def move(self, **axes):
        self.send(commands.Move(**axes))

    def choose(self, thing, offer):
        self.send(commands.Act(offer["action"], offer["target"], offer["liquid"], pixel_of(self.screen, thing["id"])))

    def wait(self):
        self.send(commands.Act(Action.WAIT))

    def tick(self, index):
        self.send(commands.Tick(index, True))
