"""From what the camera is asked, and what the frames show, to an answer."""

from collections import defaultdict
from dataclasses import replace

from msgspec import structs

from envqa.answering.evidence import frame_evidence
from envqa.english.render.phrasing import moment, position
from envqa.english.render.wording import Wording
from envqa.records import Frame
from envqa.records.answers import Answer, Area, Evidence
from envqa.records.points import point_name
from envqa.records.stamps import has_clock, to_shown
from envqa.records.timeline import Span, Timeline
from envqa.records.types import Shows
from envqa_vision.vlm.answers import answered, unknown
from envqa_vision.vlm.calibration import UNLIKELY_BELOW
from envqa_vision.vlm.indexing import picture_of
from envqa_vision.vlm.looking import InspectedFrame, ObjectFinder, SearchResult
from envqa_vision.vlm.search import Coverage, spread
from envqa_vision.vlm.sights import FIRST, Sight, Wanted, indefinite

VOTING_FRAMES = 3
MOST_CITED = 3  # frames, for each thing
SURE_FROM = 0.75


class Inspection:
    """The work for one question."""

    def __init__(
        self, object_finder: ObjectFinder, sight: Sight, span: Span, timeline: Timeline, words: Wording
    ) -> None:
        self._object_finder, self._timeline, self._now = object_finder, timeline, words.now
        self._sight, self._span = sight, span
        self._then = words.within(structs.replace(words.scope, place=None)).then

    def answer(self) -> Answer:
        sight = self._sight
        if sight.wanted is Wanted.SCENE:
            return self._by_vote()
        found = [self._object_finder.find(thing, self._timeline, self._span, sight.position) for thing in sight.things]
        seen = [finding for finding in found if finding.is_seen]
        if sight.wanted is Wanted.DETAIL and found[0].probability >= UNLIKELY_BELOW:  # it is taken for granted
            answer = self._detail(found[0])
        elif not seen:
            answer = self._not_seen(found)
        else:
            answer = self._seen(seen)
        return replace(answer, sentence=answer.sentence + _unsearched(_least_coverage(found)) + self._lost(answer))

    def _lost(self, answer: Answer) -> str:
        is_affected = answer.answer != "yes" and any(
            each.loss for each in self._timeline.coverage(self._span, [Shows.FRAMES])
        )
        return " Some frames of that time are not in my memory." if is_affected else ""

    def _not_seen(self, found: list[SearchResult]) -> Answer:
        things = " or ".join(indefinite(finding.thing) for finding in found)
        likeliest = max(found, key=lambda finding: (not finding.is_absent, finding.probability))
        cited = self._cited(likeliest)
        if not likeliest.is_absent:
            lead = f"I can't tell whether I saw {things}{self._then}."
            return unknown(f"{lead} The likeliest view is {self._shown(likeliest.views[0].frame)}.", cited)
        searched, frames = _least_coverage(found)
        if searched < frames:
            return unknown(f"I did not find {things} in the frames that I searched.", cited)
        sentence = f"I did not see {things}{self._then}, judging by {frames:,} camera frame{'s' * (frames > 1)}."
        if self._sight.wanted is not Wanted.WHETHER:
            return unknown(sentence, cited)
        lead = "No," if 1 - likeliest.probability >= SURE_FROM else "Probably not:"
        return answered("no", f"{lead} {sentence}", 1 - likeliest.probability, cited)

    def _seen(self, seen: list[SearchResult]) -> Answer:
        sight, finding = self._sight, seen[0]
        frame, cited = finding.views[0].frame, tuple(evidence for each in seen for evidence in self._cited(each))
        if sight.wanted is Wanted.WHETHER:
            told = " and ".join(f"{indefinite(f.thing)} {self._shown(f.views[0].frame)}" for f in seen)
            if len(sight.things) > 1:
                return answered(", ".join(f.thing for f in seen), f"My camera saw {told}.", finding.probability, cited)
            lead = "Yes," if finding.probability >= SURE_FROM else "Yes, I think"
            return answered("yes", f"{lead} my camera saw {told}.", finding.probability, cited)
        which = "first" if sight.position == FIRST else "last"
        sentence = f"My camera {which} saw the {finding.thing} {self._shown(frame)}."
        sentence += "".join(f" I may also have seen it {self._when(view.frame)}." for view in finding.doubtful[:1])
        if sight.wanted is Wanted.WHEN and has_clock(frame.stamp):
            return answered(to_shown(frame.stamp), sentence, finding.probability, cited)
        if sight.wanted is Wanted.WHERE and (pose := cited[0].pose):
            return answered(pose.place or point_name(pose.x, pose.y), sentence, finding.probability, cited)
        lacking = "has no clock" if sight.wanted is Wanted.WHEN else "does not say where I was"
        return unknown(f"{sentence} The recording {lacking}.", cited)

    def _detail(self, finding: SearchResult) -> Answer:
        view = finding.views[0]
        short, probability = self._ask(view)
        answer = self._judged(short, finding.probability * probability, view.frame, self._cited(finding))
        doubt = "" if finding.is_seen else f" I am not sure that this view shows the {finding.thing}."
        return replace(answer, sentence=answer.sentence + doubt)

    def _by_vote(self) -> Answer:
        """With nothing to search for, some frames vote, each with the model's confidence in its reply."""
        vectors = self._object_finder.vectors(self._timeline)
        numbers = vectors.numbers(self._span)
        chosen = numbers[:: self._sight.position][:1] if self._sight.position else spread(numbers, VOTING_FRAMES)
        views = [InspectedFrame(f, picture, 1) for f in map(vectors.frame, chosen) if f and (picture := picture_of(f))]
        if not views:
            return unknown("The frames that I tried are damaged.")
        replies = [(*self._ask(view), view.frame) for view in views]
        votes: dict[str, float] = defaultdict(float)
        for short, probability, _ in replies:
            votes[short] += probability
        short, _, frame = max(replies, key=lambda reply: (votes[reply[0]], reply[1]))
        agreeing = [frame, *(other for said, _, other in replies if said == short and other is not frame)]
        cited = tuple(frame_evidence(each, self._timeline) for each in agreeing)
        answer = self._judged(short, votes[short] / len(replies), frame, cited)
        if self._sight.position or len(views) == len(numbers):
            return answer
        return replace(answer, sentence=f"{answer.sentence} I looked at {len(views)} of {len(numbers):,} frames.")

    def _ask(self, view: InspectedFrame) -> tuple[str, float]:
        reply, probability = self._object_finder.reader().reply(view.picture, self._sight.prompt)
        return " ".join(reply.lower().split()).strip(" ."), probability

    def _judged(self, short: str, confidence: float, frame: Frame, cited: tuple[Evidence, ...]) -> Answer:
        if not short:
            return unknown("The frames told me nothing.", cited)
        sentence = f"{short[0].upper()}{short[1:]}, judging by what my camera saw {self._shown(frame)}."
        return answered(short, sentence, confidence, cited)

    def _shown(self, frame: Frame) -> str:
        """When, and from where."""
        pose = self._timeline.pose_at(frame.episode, frame.stamp)
        return self._when(frame) + (f", when I was at {position(pose)}" if pose else "")

    def _when(self, frame: Frame) -> str:
        return moment(frame.stamp, self._now) or f"in frame {frame.id}"

    def _cited(self, finding: SearchResult) -> tuple[Evidence, ...]:
        """The frames that show it or, failing that, the likeliest."""
        text = f"{'shows' if finding.is_seen else 'is the likeliest to show'} {indefinite(finding.thing)}"
        cited = []
        for view in finding.views[:MOST_CITED]:
            evidence, box = frame_evidence(view.frame, self._timeline), None if finding.is_absent else view.box
            cited.append(replace(evidence, text=f"{evidence.text} that {text}{_where(box)}", box=box))
        return tuple(cited)


def _where(box: Area | None) -> str:
    if box is None:
        return ""
    column, row = (min(int(1.5 * (box[n] + box[n + 2])), 2) for n in (0, 1))
    side = f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip()
    return f", at the {side}" if side else ", in the middle"


def _least_coverage(found: list[SearchResult]) -> Coverage:
    """Each search embeds more frames, which those before it did not have."""
    return min(finding.coverage for finding in found)


def _unsearched(coverage: Coverage) -> str:
    searched, frames = coverage
    if searched == frames:
        return ""
    return f" Indexing is behind: I searched {searched:,} of {frames:,} frames. Ask again, or run `envqa index`."
