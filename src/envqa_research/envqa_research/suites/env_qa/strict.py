"""A score without the official one's quirks: 1 if every role is right, else 0."""

from envqa_research.suites.dechant.scores import words
from envqa_research.suites.env_qa.roles import Roles, options_of, read_roles, spell
from envqa_research.suites.questions import Prediction


def strict_score(question: str, answer: str, prediction: Prediction) -> float:
    sentence = prediction if isinstance(prediction, str) else _sentence(Roles(*prediction))
    true = strict_roles(question, answer)
    if true is None:  # a true answer outside the vocabulary can only be repeated
        return float(bool(words(sentence)) and words(sentence) == words(answer))
    return float(strict_roles(question, sentence) == true)


def strict_roles(question: str, sentence: str) -> Roles | None:
    """What a sentence means as an answer to the question; None if it makes no sense."""
    roles = read_roles(sentence)
    for order, option in zip(("former", "latter"), options_of(question), strict=False):
        if roles and roles == read_roles(option):
            return Roles(order=order)
    return roles


def _sentence(roles: Roles) -> str:
    """A model trained on the official roles also gives "coffee table" the state `coffee`, which adds no claim."""
    repeats = roles.state in f"{roles.action} {roles.subjects} {roles.objects}".split()
    return spell(roles._replace(state="") if repeats and roles.prep != "with" else roles)
