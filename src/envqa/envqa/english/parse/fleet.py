"""Questions about robots that have names. The subject is taken out, so that all of the grammar for "you" serves."""

import re
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from envqa.english.lexicon.words import split_name, split_words
from envqa.english.parse.choices import ASKS_WHICH, chosen
from envqa.english.parse.mentions import (
    ROBOT,
    Mention,
    Role,
    addressed,
    is_in_a_clause,
    is_passive,
    mentions_in,
    role_of,
    with_pronouns_addressed,
)
from envqa.english.parse.parser import Reader
from envqa.english.parse.references import Context
from envqa.english.parse.tree import ANY_EVENT, Event, NotUnderstoodError, Request
from envqa.query.base import Field
from envqa.query.measures import Count, Duration, Every, Exists, Records
from envqa.query.queries import Aspect, Summary
from envqa.query.sources import RUNNING

_ELLIPSIS = re.compile(r"(?:(?:and|ok|okay|so),? )?(?:(?:what|how) about |for |by )?")
_TOGETHER = re.compile(r"\b(together|between them|in total|total|altogether|combined|overall|in all)\b")
_SETS_APART = re.compile(r"\b(not|nor|than|except|except for|besides|apart from|unlike|without) $")
_PER_ROBOT = re.compile(rf"\b(?:per|by) {ROBOT}\b")
_IT_DOES = re.compile(
    r"\b(?:(?:did|does|has|have) (it|they) "
    r"(?!take\b|happen|work|last\b(?! \w)|fail|succeed|end\b(?! up)|go (?:well|wrong))"
    r"|(?:is|was|are|were) (it|they) (?=(?:still )?(?:\w+ing|docked|stuck|idle|busy)\b))"
)
_IT_IS = re.compile(r"\b(?:is|was|are|were|did|has) (it|they)\b")
_WORD = r"[^\W\d_]+(?:[ _-]?\d+|_\w+)?"
_WHERE_A_ROBOT_STANDS = re.compile(
    rf"(?:^(?:hey |hi )?|, )(?P<called>{_WORD})(?=[,:]|\W*$)"
    rf"|\b(?:did|does|has|is|was|by|than|if|whether)(?:n't)? (?P<doer>{_WORD})"
    rf"|(?P<owner>{_WORD})'s|(?<=you) (?:and|or) (?P<other>{_WORD})|\b(?P<first>{_WORD}) (?=(?:and|or) you\b)"
)
_SMALL_TALK = ("hmm", "great", "cool", "nice", "yo", "alright", "listen", "honestly", "anyway", "quickly", "mate")


class Fleet:
    def __init__(self, reader: Reader, context: Context) -> None:
        self._reader, self._context, self._lexicon, self._robots = reader, context, reader.lexicon, reader.roster.robots

    def request(self, text: str) -> Request:
        text = text.lower().replace("\u2019", "'")
        if len(self._robots) == 1:  # to it, "we" and "the robots" are just "you"
            text = re.sub(r"\bwe\b", "you", text)
        mentions = mentions_in(text, self._robots)
        if not all(mention.robots for mention in mentions):
            raise NotUnderstoodError(f"the robots that I know are {self._known()}")
        self._check_strangers(text, mentions)
        request = self._follow_up(text, mentions) or self._compared(text, mentions) or self._which(text, mentions)
        if request:
            return request
        roles = [(mention, role_of(text, mention, self._lexicon)) for mention in mentions]
        if any(role == "thing" and is_in_a_clause(text, mention) for mention, role in roles):  # "before beta"
            raise NotUnderstoodError('I cannot tell which of its steps is meant; ask "which robot … first?"')
        if any(role == "thing" and _SETS_APART.search(text[: mention.start]) for mention, role in roles):
            raise NotUnderstoodError("I cannot leave a robot out; name those that are meant")
        asked = [(mention, role) for mention, role in roles if role != "thing"]
        things = [text[m.start : m.end] for m, role in roles if role == "thing" and m.is_named]
        return self._keeping(things, self._of(text, asked) if asked else self._of_nobody(text))

    def _known(self) -> str:
        return ", ".join(self._robots[:12]) + ", …" * (len(self._robots) > 12)

    def _check_strangers(self, text: str, mentions: list[Mention]) -> None:
        """The grammar would take "gamma" for small talk, for a description, or for a thing that nothing was done to."""
        for mention in reversed(mentions):
            text = f"{text[: mention.start]}you{text[mention.end :]}"
        stems = {words[0] for words in map(split_name, self._robots) if len(words) == 2} | {"robot"}
        alike = re.findall(rf"\b(?:{'|'.join(map(re.escape, stems))})(?:[ _-]?\d+|[ _-][b-hj-z]|_a)\b", text)
        names = [name for name in alike if not self._lexicon.nouns.is_recorded(split_words(name))]
        for match in _WHERE_A_ROBOT_STANDS.finditer(text):
            name, rest = match[match.lastindex or 0], text[match.end() :]
            has_be = match[0].startswith(("is ", "was ")) or rest.startswith(" been ")
            is_a_thing = has_be and is_passive(rest.removeprefix(" been"), self._lexicon)
            is_owned = match["owner"] and re.search(r"\b(you|the)\b", text[: match.start()])
            is_alone = match["called"] and not text.replace(name, "").strip(" ,?.!")
            words = split_words(name)
            if not (is_a_thing or is_owned or is_alone or name in _SMALL_TALK or self._lexicon.nouns.knows(words)):
                names += [name] * self._reader.is_strange(words[0])
        if names:
            raise NotUnderstoodError(f'I know no robot called "{names[0][:40]}", only {self._known()}')

    def _keeping(self, things: list[str], request: Request) -> Request:
        """A robot that is not the subject must have been read as a thing, and not set aside."""
        events = (*request.events, *request.scope.anchors)
        read = [*request.things, request.place, *(thing for event in events for thing in event.things)]
        for name in things:
            words = tuple(word for word in split_words(name) if word != "the")
            is_kept = any(t and t.names and " ".join(words).endswith(t.words) for t in read) or any(
                e.verb and e.thing and " ".join(words).endswith(e.thing.words) for e in events
            )
            is_a_word = len(words) == 1 and not (self._reader.is_strange(name) or self._lexicon.nouns.knows(words))
            if not (is_kept or is_a_word or request.besides):
                raise NotUnderstoodError(f'I cannot tell what part "{name}" has in it')
        return request

    def _follow_up(self, text: str, mentions: list[Mention]) -> Request | None:
        """ "And beta?", "what about beta yesterday?"."""
        last = self._context.request
        if not (last and len(mentions) == 1 and _ELLIPSIS.fullmatch(text[: mentions[0].start])):
            return None
        mention, rest = mentions[0], text[mentions[0].end :].removeprefix("'s").strip(" ,?.!")
        if rest and not ((last := self._reader.attempt(f"and {rest}", self._context)) and last.is_elliptic):
            return None
        if last.event.step and (topic := self._context.topic) and topic.event != ANY_EVENT:  # "why?", of its own step
            last = replace(last, events=topic.events[:1], scope=topic.scope)
        events = (*last.events, *last.scope.anchors)
        is_of_a_robot = any(thing.names.intersection(self._robots) for event in events for thing in event.things)
        if last.second or last.denied or is_of_a_robot or last.field is Field.ROBOT or any(e.step for e in events):
            raise NotUnderstoodError("I cannot tell what is asked about that robot; ask in full")
        group = None if last.group is Field.ROBOT else last.group
        scope, across = replace(last.scope, robots=None), last.across if group else None
        return self._for(replace(last, scope=scope, group=group, across=across, among=None, own=()), mention, text)

    def _compared(self, text: str, mentions: list[Mention]) -> Request | None:
        robots = [robot for mention in mentions if mention.is_named for robot in mention.robots]
        sides = [{"robots": frozenset({robot})} for robot in robots]
        if text.startswith("compare ") and mentions:
            between = text[mentions[0].end : mentions[-1].start]
            if len(mentions) > 2 or not re.fullmatch(r"|(?:'s)?(?: \w+)*? (?:with|to|versus|vs\.?) ", between):
                return None
            head = re.sub(r"\b(of|for|by) $", "", text[len("compare ") : mentions[0].start])
            topic = re.sub(r"'s|\b(with|to|versus|vs|by|on)\b", " ", f"{head} {between} {text[mentions[-1].end :]}")
            topic = " ".join(dict.fromkeys(topic.split()))
            pair = self._reader.comparison(topic, self._context, sides if len(sides) == 2 else [{}, {"episode": "?"}])
            each = tuple(robots) or self._robots
            return pair if len(sides) == 2 else replace(pair, second=None, joint=None, robots=each)
        if len(mentions) != 2 or len(robots) != 2 or not text[: mentions[1].start].endswith(" than "):
            return None
        first, second = mentions
        tail = re.sub(r"^(?:'s| did| does| has| was| is)\b", "", text[second.end :])
        rest = text[: second.start].removesuffix(" than ") + tail
        role = role_of(rest, first, self._lexicon)
        if role == "thing":
            return None
        question = re.sub(r"^(?:are|were) you busier", "did you do more steps", addressed(rest, first, role))
        return self._reader.contrast(question, self._context, sides, is_choice=False)

    def _which(self, text: str, mentions: list[Mention]) -> Request | None:
        robots, last = self._robots, mentions[-1] if mentions else None
        if last and last.is_choice and not text[last.end :].strip(" ?.!"):
            if not ASKS_WHICH.fullmatch(text):
                return None
            robots, text = last.robots, text[: last.start].rstrip(" ,:")
        elif mentions and len(mentions[0].robots) > 1 and mentions[0].is_named and text.startswith("which of "):
            robots, text = mentions[0].robots, f"which robot{text[mentions[0].end :]}"
        if not (asked := ASKS_WHICH.fullmatch(text)) or (asked["bare"] and robots is self._robots):
            return None
        rest = asked["rest"]
        others = mentions_in(rest, self._robots)
        has_subject = any(m.is_named and role_of(rest, m, self._lexicon) != "thing" for m in others)
        if has_subject or re.match(r" (did|have|were|are) (you|the robot) \w", rest):
            return None
        if asked["who"] and re.match(
            r" (got|received|has) (the|a|an|it|my)\b(?! (most|least|fewest|highest|lowest))", rest
        ):
            return None  # as ever, that asks where a thing went
        try:
            request = chosen(asked, robots, self._reader, self._context)
        except NotUnderstoodError:
            if asked["who"] and re.match(r" (was|were|did) (the|it)\b", rest) and not rest.strip("?").endswith(" by"):
                return None
            raise
        return self._keeping([rest[m.start : m.end] for m in others if m.is_named], request)

    def _of(self, text: str, asked: Sequence[tuple[Mention, Role]]) -> Request:
        mention, is_called = asked[0][0], any(role == "aside" for _, role in asked)
        is_alone = len(self._robots) == 1
        is_another = mention.is_named and not (is_called or is_alone)
        if len({each.robots for each, _ in asked}) > 1 or (
            is_another and "you" in self._reader.words(re.sub(rf"\bthe {ROBOT}\b|\bwe\b", "", text))
        ):
            raise NotUnderstoodError("I can follow one robot's story at a time, or compare two by a number")
        if all(is_in_a_clause(text, each) for each, _ in asked) and not is_alone and " it " not in text:
            raise NotUnderstoodError("I cannot set one robot's steps against the times of another's; name it twice")
        question = text
        for each, role in reversed(asked):
            question = addressed(question, each, role)
        question = re.sub(r"\b(together|between them)\b", "", with_pronouns_addressed(question, self._lexicon))
        if mention.is_choice and (rank := self._reader.ranked(question, self._context)):
            return replace(rank[0], robots=mention.robots, among="most" if rank[1] else "least")
        try:
            request = self._read(question, mention.robots)
        except NotUnderstoodError:
            bare = re.sub(r"^(?:the|your) ", "", question.strip())
            retries = (f"how many {bare}", f"what is your {bare}", re.sub(r"\bthe\b", "your", question, count=1))
            if not (found := next(filter(None, (self._reader.attempt(t, self._context) for t in retries)), None)):
                raise
            request = found
        return self._for(request, mention, text)

    def _for(self, request: Request, mention: Mention, text: str) -> Request:
        is_truth = isinstance(request.wanted, Exists | Every) or request.measure in ("exists", "none")
        robots = mention.robots
        if is_truth and mention.manner in ("any", "all") and not request.own:
            return replace(request, robots=robots, among="any" if mention.manner == "any" else "all")
        is_sum = mention.manner in ("together", "any") or (request.is_aggregate and _TOGETHER.search(text))
        if len(robots) > 1 and is_sum and not (_is_of_its_own(request) or re.search(r"\beach\b", text)):
            some = frozenset(robots) if len(robots) < len(self._robots) else None
            second = request.second and replace(request.second, scope=replace(request.second.scope, robots=some))
            return replace(request, robots=(), scope=replace(request.scope, robots=some), second=second)
        return request if request.own else replace(request, robots=robots)

    def _of_nobody(self, text: str) -> Request:
        """No robot is named, but it may be "you", or "it", or be asked again about the same."""
        context, reader = self._context, self._reader
        if len(self._robots) == 1:
            is_it = context.request and context.request.robots and self._means_the_robot(text)
            return reader.request(addressed(text, is_it, "subject") if is_it else text, context)
        if context.each and (it := self._means_the_robot(text)):
            with suppress(NotUnderstoodError):
                request = self._read(with_pronouns_addressed(addressed(text, it, "subject"), self._lexicon), it.robots)
                return request if request.own else replace(request, robots=it.robots)
        if context.each and re.search(r"\bits\b", text) and not self._has_a_thing():
            robots = tuple(dict(context.each))
            return replace(self._read(re.sub(r"\bits\b", "your", text), robots), robots=robots, own=())
        if _PER_ROBOT.search(text):
            grouped = reader.attempt(text, context)
            if grouped and grouped.group is Field.ROBOT:
                return replace(grouped, robots=(), among=None)
            return replace(reader.request(_PER_ROBOT.sub("", text), context), robots=self._robots)
        words = reader.words(text)
        if not {"robot", "robots"}.isdisjoint(words) and not {"you", "see"} & set(words):
            raise NotUnderstoodError(f"I cannot tell which robots are meant; I know {self._known()}")
        if "you" not in words and (last := re.search(rf"\b(?:for|of|about|from|summari[sz]e) ({_WORD})\W*$", text)):
            self._check_strangers(f"did {last[1]}", [])
        request = self._read(text, ())
        if "you" not in words:
            self._check_doers(request, text)
        if request.is_elliptic or request.robots:
            return request
        if steps := [event.step for event in (*request.events, *request.scope.anchors) if event.step]:
            return replace(request, robots=(reader.roster.robot_of(steps[0].run),))
        is_for_each = not {"you", "your"}.isdisjoint(words) or _is_of_its_own(request)
        return replace(request, robots=self._robots) if is_for_each and request.field is not Field.ROBOT else request

    def _check_doers(self, request: Request, text: str) -> None:
        """In "did the forklift dock?" and "was it delivered by the forklift?", that is no thing and no place."""
        is_done_to = re.search(r"\b(is|are|was|were|been|got|get)\b", text)
        for event in (each for each in (*request.events, *request.scope.anchors) if each.verb and not each.tasks):
            doers = [link.thing for link in event.links if link.words == "by" and not link.thing.names]
            doers += [event.thing] if event.thing and not (event.thing.known or is_done_to) else []
            if doers:
                raise NotUnderstoodError(f'I know no robot called "{doers[0].words[:40]}", only {self._known()}')

    def _has_a_thing(self) -> bool:
        """After "did beta dock?", "it" is beta sooner than the charger that the answer named."""
        last = self._context.request
        is_of_the_robot = last and last.wanted == Exists() and not last.event.thing
        return bool(self._context.thing) and not is_of_the_robot

    def _means_the_robot(self, text: str) -> Mention | None:
        match = _IT_DOES.search(text)
        if (
            not match
            and not self._has_a_thing()
            and re.match(r"(?:and )?where\b|(?:is|are) \w+ (?:still )?(?:at|in)\b", text)
        ):
            match = None if "happen" in text or re.search(r"\bwas it\W*$", text) else _IT_IS.search(text)
        own = dict(self._context.each)
        robots = tuple(robot for robot in own if not own[robot].is_denial) or tuple(own)
        return Mention(robots, "each", *match.span(match.lastindex or 0)) if match else None

    def _read(self, text: str, robots: tuple[str, ...]) -> Request:
        """For those robots or, with none, for whichever the question refers back to."""
        context, reader = self._context, self._reader
        if not context.each or reader.attempt(text, Context(is_a_stop=context.is_a_stop)):
            return reader.request(text, context)
        request = reader.attempt(text, context)
        if request and request.is_elliptic and request.own and not robots:
            raise NotUnderstoodError("it is another step for each robot; ask in full")
        if request and (request.doubted is not False or (not robots and _is_of_whoever(request, text))):
            return request
        return self._by_own_answers(text, robots)

    def _by_own_answers(self, text: str, robots: tuple[str, ...]) -> Request:
        """ "Why?" is for those that said yes, and "why not?" for the others, each about its own step."""
        own, parts = dict(self._context.each), []
        without_step = replace(self._context, step=None)
        for robot in robots or own:
            before = replace(own.get(robot, without_step), is_a_stop=self._context.is_a_stop)
            if part := self._reader.attempt(text, before):
                parts.append((replace(part, robots=(robot,), among=None), before.is_denial == part.event.negated))
        if not parts or len(parts) < len(robots):
            return self._reader.request(text, without_step)
        kept = [part for part, is_meant in parts if is_meant or robots] or [part for part, _ in parts]
        if len(kept) == 1:
            return kept[0]
        return replace(kept[0], robots=tuple(part.robots[0] for part in kept), own=tuple(kept))


def _is_of_whoever(request: Request, text: str) -> bool:
    """It keeps the last question's robots; or it follows a thing, as "where is it?" and "was it delivered?" do."""
    if request.is_elliptic or (isinstance(request.wanted, Aspect) and request.things):
        return True
    is_passive_deed = request.event.verb and re.search(r"\b(was|is|been)\b.* \w+(ed|en)\b", text)
    return bool(is_passive_deed and not request.event.step and not re.search(r"\b(that|then)\b", text))


def _is_of_its_own(request: Request) -> bool:
    """A robot's state or story, which cannot be added to another's."""
    if request.event.gauge:
        return not isinstance(request.wanted, Duration | Count)
    if isinstance(request.wanted, Aspect):
        is_held = request.wanted is Aspect.CONTENTS and not request.place
        return is_held or not (request.things or request.wanted in (Aspect.CONTENTS, Aspect.MEMBERS))
    is_story = request.wanted == Records() and request.event in (ANY_EVENT, Event(outcomes=RUNNING))
    is_whole = not (request.scope.anchors or request.pick or request.group or request.doubted)
    return (is_story or isinstance(request.wanted, Summary)) and is_whole
