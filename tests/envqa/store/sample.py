"""One record of each kind, which each of `tests/samples/memory-v*.sql` also holds."""

from envqa.records import Box, Episode, Frame, Note, Outcome, Pose, Sighting, Step
from envqa.records.timeline import SightingFilter, Span, StepFilter

T = 1_772_460_000 * 10**9
RECORDS = [
    Episode(id="e1", start=T, end=T + 90, task="chill the mug", label="chill", scene="kitchen-1", renderer="embedded"),
    Step(id="s1", action="CoolObject", args=("mug",), start=T, end=T + 80, episode="e1", source="arm", sequence=4),
    Step(
        id="s2",
        action="OpenObject",
        args=("kühlschrank'; DROP TABLE steps",),
        start=T + 10,
        end=T + 20,
        outcome=Outcome.FAILED,
        reason="stuck",
        episode="e1",
        parent_id="s1",
    ),
    Sighting(
        id="v1",
        stamp=T + 30,
        type="mug",
        object_id="Mug|1",
        place="fridge",
        states=("cold", "empty"),
        attributes=("colour:red",),
        episode="e1",
        image_id="eye@1",
        box=Box(1, 2, 30, 40),
    ),
    Frame(id="eye@1", stamp=T + 30, camera="camera/image_raw", jpeg=b"\xff\xd8\x00\xff\xd9", episode="e1"),
    Pose(stamp=T + 30, x=1.5, y=-2.0, z=0.25, yaw=0.5, frame_id="map", episode="e1", place="kitchen", jumped=True),
    Note(stamp=T + 40, text="battery low", level="warn", source="base"),
]


def everything_in(memory):
    return [
        *memory.episodes(),
        *memory.steps(StepFilter()),
        *memory.sightings(SightingFilter()),
        *memory.frames(Span()),
        *memory.poses(Span()),
        *memory.notes(Span()),
    ]
