"""The log answerer against DeChant's generator, which reads the trajectory files and shares no code with it."""

from collections import Counter
from random import Random

from envqa.answering.router import Router
from envqa.io.importer import import_paths
from envqa.ithor.alfred import FILE_NAME, read_trajectory
from envqa.records.answers import Question
from envqa.store import Store
from envqa_research.suites.dechant.frequencies import alfred_frequencies
from envqa_research.suites.dechant.generator import TYPES, generate
from envqa_research.suites.dechant.summary import summarise_trajectory


def test_every_action_order_and_narration_question_on_both_validation_splits(valid_seen, valid_unseen):
    router, rng, asked, wrong = Router(), Random(0), Counter(), []
    with Store() as memory:
        assert import_paths([valid_seen, valid_unseen], memory).episodes == 506
        for path in sorted([*valid_seen.rglob(FILE_NAME), *valid_unseen.rglob(FILE_NAME)]):
            trajectory = read_trajectory(path)
            for kind, text, answer in generate(summarise_trajectory(trajectory), alfred_frequencies(), rng, 2):
                given = router.ask(Question(text, episode=trajectory.task_id, answerer="log"), memory)
                asked[kind] += 1
                if given.answer != answer:
                    wrong.append((trajectory.task_id, text, answer, given.sentence))
    assert wrong == []
    assert min(asked[kind] for kind in TYPES[2:]) == 506
