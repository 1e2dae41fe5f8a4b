"""The two suites behind one face."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random

from envqa.records.answers import ROLES, Answer, Status
from envqa_research.suites.dechant import generator as dechant
from envqa_research.suites.dechant.frequencies import alfred_frequencies
from envqa_research.suites.dechant.options import offered_answers
from envqa_research.suites.dechant.scores import exact_match, word_precision
from envqa_research.suites.dechant.summary import summarise_observation
from envqa_research.suites.env_qa import generator as env_qa
from envqa_research.suites.env_qa.official import official_score
from envqa_research.suites.env_qa.roles import Roles, options_of, read_roles, spell
from envqa_research.suites.env_qa.strict import strict_score
from envqa_research.suites.observation import Observation
from envqa_research.suites.questions import Draft, GoldQuestion, Prediction, numbered


@dataclass(frozen=True, slots=True, kw_only=True)
class Suite:
    name: str
    title: str
    types: tuple[str, ...]
    generate: Callable[[Observation, Random, int], list[Draft]]
    offered: Callable[[str], list[str]]  # the answers that a question's text offers a choice of
    predict: Callable[[GoldQuestion, Answer], Prediction]  # the part of an answer that is scored
    scores: Mapping[str, Callable[[GoldQuestion, Prediction], float]]  # "accuracy" is the one that the paper leads with
    verdict: str  # the score that is 1 for a right answer and 0 for any other
    types_weigh_equally: bool  # in the mean; otherwise questions do

    def __reduce__(self) -> tuple[Callable[[str], "Suite"], tuple[str]]:
        """It goes to a worker process by name, since its functions cannot."""
        return _named, (self.name,)

    def questions(self, observation: Observation, *, seed: int, per_type: int) -> list[GoldQuestion]:
        """The same for the same script and seed, whichever run of it this is and whatever else is asked."""
        episode = observation.episode
        rng = Random(f"{seed} {episode.label or episode.id}")
        return numbered(self.generate(observation, rng, per_type), episode.id)


def _named(name: str) -> Suite:
    return SUITES[name]


def as_text(prediction: Prediction) -> str:
    return prediction if isinstance(prediction, str) else spell(prediction)


def _offered_events(question: str) -> list[str]:
    return [option.rstrip("?") for option in options_of(question)]


def _role_prediction(question: GoldQuestion, answer: Answer) -> Prediction:
    """Roles go to the official scorer as a sentence, so that it misreads them just as it misreads the true answer."""
    if answer.status is not Status.ANSWERED or len(answer.roles) != len(ROLES):
        return Roles()
    roles = Roles(*answer.roles)
    options = dict(zip(("former", "latter"), _offered_events(question.text), strict=False))
    if options:
        return options.get(roles.order, roles)
    return spell(roles) if read_roles(spell(roles)) else roles


DECHANT = Suite(
    name="dechant",
    title="DeChant, Akinola and Bauer",
    types=dechant.TYPES,
    generate=lambda observation, rng, per_type: dechant.generate(
        summarise_observation(observation), alfred_frequencies(), rng, per_type
    ),
    offered=offered_answers,
    predict=lambda _, answer: answer.answer,
    scores={
        "accuracy": lambda question, prediction: exact_match(question.answer, as_text(prediction)),
        "precision": lambda question, prediction: word_precision(question.answer, as_text(prediction)),
    },
    verdict="accuracy",
    types_weigh_equally=True,
)
ENV_QA = Suite(
    name="envqa",
    title="Env-QA",
    types=env_qa.TYPES,
    generate=env_qa.generate,
    offered=_offered_events,
    predict=_role_prediction,
    scores={
        "accuracy": lambda question, prediction: official_score(question.text, question.answer, prediction),
        "strict": lambda question, prediction: strict_score(question.text, question.answer, prediction),
    },
    verdict="strict",
    types_weigh_equally=False,
)
SUITES = {suite.name: suite for suite in (DECHANT, ENV_QA)}
