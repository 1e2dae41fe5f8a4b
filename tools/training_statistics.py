"""Make the files in config/ that are counted from training data: the frequencies and both baselines."""

import argparse
import json
from pathlib import Path
from random import Random

from tqdm import tqdm

from envqa.ithor.alfred import FILE_NAME, read_trajectory
from envqa.ithor.room_state import RoomState
from envqa_research.evaluation.recordings import distinct_bags, read_observations
from envqa_research.suites.baseline import ALFRED_ORDER, ENV_QA_EVENTS, QuestionOnlyBaseline, Tally
from envqa_research.suites.dechant.frequencies import ALFRED_FREQUENCIES, Frequencies
from envqa_research.suites.dechant.generator import generate
from envqa_research.suites.dechant.order_rules import OrderRules
from envqa_research.suites.dechant.summary import summarise_observation, summarise_trajectory
from envqa_research.suites.env_qa.about_events import neighbour_questions
from envqa_research.suites.env_qa.event_guesses import EventGuesses
from envqa_research.suites.env_qa.events import Events
from envqa_research.suites.observation import Observation
from envqa_research.suites.questions import numbered
from envqa_research.suites.suite import DECHANT, ENV_QA
from envqa_sim.room_names import is_unseen
from envqa_sim.scripts.instructions import instruction_scripts

PER_TYPE = 20
MAX_CUES = 2500  # the most telling are kept, so that a shipped baseline is a small file


def frequencies_json(frequencies: Frequencies, source: str) -> str:
    objects = {name: round(share, 6) for name, share in frequencies.objects.items()}
    deeds = {
        " ".join((deed.action, *deed.args)): round(share, 6)
        for shares in frequencies.deeds.values()
        for deed, share in shares.items()
    }
    return json.dumps({"source": source, "objects": objects, "deeds": deeds}, indent=0) + "\n"


def baseline_json(baseline: QuestionOnlyBaseline) -> str:
    kept = sorted(baseline.tallies, key=lambda cue: -worth(baseline.tallies[cue]))[:MAX_CUES]
    rows = (json.dumps([cue, *baseline.tallies[cue]], separators=(",", ":")) for cue in sorted(kept))
    return f'{{"source": {json.dumps(baseline.source)}, "cues": [\n' + ",\n".join(rows) + "\n]}\n"


def order_json(plans) -> str:
    source = f"{len(plans)} of ALFRED's train trajectories"
    return json.dumps({"source": source, "rules": dict(sorted(OrderRules.fit(plans).rules.items()))}, indent=0) + "\n"


def worth(tally: Tally) -> float:
    """How far the commonest answer is ahead of the next. Very common cues stay too, as a last resort."""
    total, answers = tally
    first, second, *_ = *sorted(answers.values(), reverse=True), 0
    return first - second + total / 20


def observed(folder: Path):
    for bag in tqdm(distinct_bags([folder]), disable=None):
        yield from (seen for seen in read_observations(bag) if is_for_training(seen))


def is_for_training(observation: Observation) -> bool:
    return not is_unseen(observation.episode.scene)


def fit_dechant(trajectories: Path, bags: Path, out: Path) -> None:
    seen = {observation.episode.label: summarise_observation(observation).seen for observation in observed(bags)}
    plans = map(read_trajectory, tqdm(sorted(trajectories.rglob(FILE_NAME)), disable=None))
    summaries = [summarise_trajectory(plan, seen.get(plan.task_id)) for plan in plans]
    with_objects = sum(summary.seen is not None for summary in summaries)
    source = f"{len(summaries)} of ALFRED's train trajectories (objects: {with_objects}, in the embedded simulator)"
    frequencies = Frequencies.count(summaries)
    (out / ALFRED_FREQUENCIES.name).write_text(frequencies_json(frequencies, source))
    (out / ALFRED_ORDER.name).write_text(order_json([summary.deeds for summary in summaries]))
    rng = Random(0)
    questions = (q for summary in summaries for q in numbered(generate(summary, frequencies, rng, PER_TYPE), ""))
    (out / "dechant_baseline.json").write_text(baseline_json(QuestionOnlyBaseline.fit(DECHANT, questions, source)))


def fit_env_qa(bags: Path, out: Path) -> None:
    papers = [ENV_QA.questions(observation, seed=0, per_type=PER_TYPE) for observation in observed(bags)]
    source = f"{len(papers)} of Env-QA's instruction lists, in the embedded simulator"
    questions = (question for paper in papers for question in paper)
    (out / "envqa_baseline.json").write_text(baseline_json(QuestionOnlyBaseline.fit(ENV_QA, questions, source)))


def fit_events(lists: Path, out: Path) -> None:
    """From the instructions alone, taking each to succeed."""
    scripts = [s for s in instruction_scripts(lists, json.loads(lists.read_text())) if not is_unseen(s.scene)]
    stories = ([RoomState(stamp=0, episode="", kind="", action=a, args=args) for a, args in s.deeds] for s in scripts)
    guesses = EventGuesses.fit((q.text, q.answer) for states in stories for q in neighbour_questions(Events(states)))
    rows = ",\n".join(f"{json.dumps(shape)}: {json.dumps(roles)}" for shape, roles in guesses.roles.items())
    source = json.dumps(f"{len(scripts)} of Env-QA's instruction lists")
    (out / ENV_QA_EVENTS.name).write_text(f'{{"source": {source}, "roles": {{\n{rows}\n}}}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trajectories", type=Path, help="ALFRED's train split")
    parser.add_argument("--alfred-bags", type=Path, required=True, help="some of them collected, for the objects seen")
    parser.add_argument("--envqa-bags", type=Path, required=True, help="instruction lists that are not reported on")
    parser.add_argument("--envqa-lists", type=Path, required=True, help="a file of all that are not reported on")
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    fit_dechant(arguments.trajectories, arguments.alfred_bags, arguments.out)
    fit_env_qa(arguments.envqa_bags, arguments.out)
    fit_events(arguments.envqa_lists, arguments.out)


if __name__ == "__main__":
    main()
