"""People's own words: cases with one right answer, and a sample of each labelled set."""

import subprocess
import sys
from collections import Counter

import pytest

import envqa
from tests.conftest import ROOT
from tests.envqa.english.worlds import local_zone
from tests.people.judge import CORPUS, trials
from tests.wording.judge import Verdict

WARD = ROOT / "examples" / "ward_robot.csv"
CHORES = """start,end,action,args,outcome,reason,task
2026-03-02T09:00:00,2026-03-02T09:10:00,dust,shelf,succeeded,,dust the hall
2026-03-02T09:10:00,2026-03-02T09:10:08,pick_up,vase,failed,it tipped over and cracked,dust the hall
2026-03-02T09:20:00,2026-03-02T09:20:30,pick_up,hammer,succeeded,,clear the bench
2026-03-02T09:20:30,2026-03-02T09:21:00,put,hammer crate,succeeded,,clear the bench
2026-03-02T09:21:00,2026-03-02T09:21:40,pick_up,wrench,failed,it was wedged behind the vice,clear the bench
2026-03-02T09:30:00,2026-03-02T09:40:00,mop,kitchen,succeeded,,mop the floors
2026-03-02T09:40:00,2026-03-02T09:41:00,walk,dog park,succeeded,,exercise
2026-03-02T10:00:00,2026-03-02T10:02:00,navigate,ward_5,failed,stuck at ward 5,exercise
2026-03-02T11:00:00,2026-03-02T11:00:01,shutdown,,succeeded,,rest
"""


@pytest.fixture(scope="module")
def memories(tmp_path_factory):
    (chores := tmp_path_factory.mktemp("people") / "chores.csv").write_text(CHORES)
    with local_zone("UTC"), envqa.Memory() as ward, envqa.Memory() as home:
        ward.import_files(WARD)
        home.import_files(chores)
        yield {"ward": ward, "home": home}


def ask(memory, text, **request):
    return memory.ask(text, now="2026-03-03T18:00", answerer="log", **request)


@pytest.mark.parametrize(("where", "question", "short", "words"), [
    ("home", "Did you get stuck at ward 5?", "yes", "ward 5"),
    ("home", "Did you shut down?", "yes", "I shut down"),
    ("ward", "Did you deliver blood to the lab?", "yes", "blood samples"),
    ("ward", "Did you go to the charging station?", "yes", "charger"),
    ("ward", "Why was lunch not delivered?", "a nurse withdrew the request", "withdrew"),
    ("ward", "Were you able to bake anything for the staff?", "no", "No"),
    ("home", "Did you damage anything?", "yes", "cracked"),
    ("home", "How did the vase get cracked?", "it tipped over and cracked", "vase"),
    ("home", "Which tools couldn't you get?", "pick_up wrench", "wedged"),
    ("home", "Did you use a cloth to dust the shelf?", "unknown", "I dusted the shelf"),
    ("home", "Did you mop the floor?", "yes", "mop the floors"),
    ("home", "Did you mop the bathroom floor?", "unknown", "I mopped the kitchen"),
    ("home", "Has the dog been walked?", "yes", "I walked the dog to the park"),
    ("home", "Did you put the spanner away?", "no", "wrench"),
    ("home", "Any hiccups I should know about?", "yes", "wedged"),
    ("home", "What will you do tomorrow?", "unknown", "plans"),
    ("home", "Did you enjoy the mopping?", "unknown", "feelings"),
    ("home", "How did you know where the hammer goes?", "unknown", "I put the hammer in the crate"),
    ("home", "Did Alice pick up the hammer?", "not_understood", "Try"),
    ("home", "Did you mop the kitchen, and how long did that take?", "yes; 600", "10 minutes"),
    ("home", "What did you pick up and where did you put it?", "hammer; crate", "crate"),
    ("home", "help", "help", "clear the bench"),
    ("ward", "What can you do?", "help", "recharge"),
    ("home", "Did you mop the kitchen, and when did you dust?", "yes; 2026-03-02T09:00:00+00:00", "dusted"),
    ("home", "Did you pick up the tools?", "no", "not all"),
    ("home", "Did you vaccum the floors before mopping them?", "no", "I mopped the kitchen"),
    ("home", "Did you mop the kitchen gently?", "unknown", "gently"),
    ("home", "Why didn't you make dinner?", "unknown", "no such attempt"),
    ("home", "What did you do right before mopping?", "put hammer crate", "hammer"),
    ("home", "What did you do just after mopping?", "nothing", "Outside that task, I walked the dog"),
    ("home", "Did the parcel get wet?", "unknown", "Try"),
    ("home", "Hast du das Geschirr gespült?", "not_understood", "English only"),
    ("home", "Where did you mop?", "kitchen", "kitchen"),
    ("ward", "Was there any trouble with the blood samples?", "no", "none of those steps"),
])  # fmt: skip
def test_a_question(memories, where, question, short, words):
    answer = ask(memories[where], question)
    assert (answer.answer or answer.status) == short and words in answer.sentence, answer.sentence


@pytest.mark.parametrize(("day", "question", "short", "words"), [
    ("made_up/home16", "Did you iron the green shirt?", "no", "No"),
    ("made_up/home14", "Did you put the milk in the freezer?", "no", "in the fridge"),
    ("made_up/home10", "Which toys did you wash?", "rattle, teething_ring", "teething ring"),
    ("made_up/home01", "Did the bedding get washed?", "unknown", "sheets"),
    ("made_up/day02", "Did the roses get any water", "yes", "I watered the roses"),
    ("made_up/day03", "Is the soup still warm?", "unknown", "soup"),
    ("made_up/day03", "Were there any accidents in the kitchen?", "yes", "shattered"),
    ("made_up/day08", "Where are the reading glasses?", "Grandma", "are with Grandma"),
    ("made_up/day02", "Were you able to trim the hedge in the end?", "yes", "hedge"),
    ("survey/vid1", "Were there any technical hitches faced during the task?", "no", "failed"),
    ("made_up/day03", "Did you lay out cutlery?", "put spoons dining_table", "This is what I recorded"),
    ("survey/vid4", "Is the cupboard fully closed?", "no", "ajar"),
    ("survey/vid1", "What was in the salad?", "mixed_nuts, peas, lettuce", "lettuce"),
    ("survey/vid1", "Why are you scooping the peas?", "make a salad", "my latest work"),
    ("survey/vid11", "What did you feed the cat?", "dry_cat_food", "cat food"),
    ("survey/vid14", "How long did it take to prepare the stirfry?", "413", "task"),
    ("survey/vid14", "Why did you regrasp the egg?", "shell did not split, egg misaligned in the gripper", "regrasped"),
    ("survey/vid8", "Is there anything left to be folded?", "nothing", "None of that was left undone"),
    ("survey/vid5", "Where are you?", "bed", "I was last at the bed"),
])  # fmt: skip
def test_a_loose_word_leads_to_no_false_statement(day, question, short, words):
    with local_zone("UTC"), envqa.Memory() as memory:
        memory.import_files(CORPUS / f"{day}.jsonl")
        answer = memory.ask(question, now="2026-03-12T18:00", answerer="log")
    assert (answer.answer or answer.status) == short and words in answer.sentence, answer.sentence


def test_it_with_nothing_before_is_the_latest_days_work(memories):
    answer = ask(memories["ward"], "How long did all these tasks take you?")
    assert answer.answer == str(586 + 95 + 252) and answer.confidence <= 0.9


def test_a_conversation_goes_on_from_the_readers_answer(memories):
    assert ask(memories["home"], "Did you damage anything?", conversation="a").answer == "yes"
    assert ask(memories["home"], "When?", conversation="a").answer.startswith("2026-03-02T09:10")


@pytest.mark.parametrize(("texts", "expected"), [
    (("Did the robot get hold of any hammer?", "What did it do after that?"), "put hammer"),
    (("Did the robot get hold of any hammer?", "And the drill?"), "no"),
    (("Did you mop the kitchen?", "What did you do next?"), "walk dog"),
])  # fmt: skip
def test_a_follow_up_in_the_third_person(memories, texts, expected):
    assert [ask(memories["home"], text, conversation=texts[1]).answer for text in texts][1].startswith(expected)


def test_a_follow_up_keeps_the_moment(memories):
    texts = "What were you doing at 10:20 yesterday?", "What were you carrying?", "Where were you going?"
    assert [ask(memories["ward"], text, conversation="b").answer for text in texts][1:] == ["insulin", "ward_5"]


def test_what_the_latest_day_of_a_long_memory_lacks_is_not_denied(tmp_path):
    rows = (
        f"2026-03-0{1 + n // 600}T{n % 600 // 60:02}:{n % 60:02},deliver,{'towels' if n else 'wrench'}"
        for n in range(1200)
    )
    (tmp_path / "long.csv").write_text("\n".join(("start,action,args", *rows)))
    with envqa.Memory() as memory:
        memory.import_files(tmp_path / "long.csv")
        assert ask(memory, "Did you bring any tools?").status == "unknown"
        assert ask(memory, "Did you bring any tools on 1 March?").answer == "yes"


def test_a_question_about_sight_stays_one_that_a_camera_can_take():
    with envqa.Memory() as memory:
        memory.import_files(ROOT / "examples" / "warehouse")
        assert ask(memory, "Did you see a person?").understood_as == "whether: see the person"


def test_the_reader_needs_no_torch():
    program = (
        "import sys, envqa; memory = envqa.Memory(); memory.import_files(sys.argv[1]);"
        "print(memory.ask('Any hiccups I should know about?').answer, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, WARD], text=True).split() == ["yes", "False"]


@pytest.mark.parametrize("file", ["survey/plan1", "survey/plan3", "made_up/home16"])
def test_a_tuning_scenario_keeps_its_score(file, data):
    found = list(trials([CORPUS / f"{file}.labels.jsonl"], data / "people"))
    told = Counter(trial.verdict for trial in found if trial.label["log"] == "tells")
    assert told[Verdict.RIGHT] >= 0.75 * told.total()
    assert sum(trial.verdict is Verdict.WRONG for trial in found) <= 0.04 * len(found)
