"""Which instance a name stands for."""

from collections.abc import Callable, Mapping

from envqa.ithor.names import english
from envqa_sim.room import Room, is_shattered
from envqa_sim.scripts.robot import require

Suits = Callable[[str], object]


class Bindings:
    """Keeps to one instance of each type, for as long as that instance can do what is asked of it."""

    def __init__(self, roles: Mapping[str, str] | None = None) -> None:
        self._roles = dict(roles or {})

    def choose(self, room: Room, name: str, suits: Suits = bool) -> str:
        """Of the instances that suit: the held one, else the usual one, else the nearest that is not shut away."""
        candidates = instances(room, name)
        require(candidates, f"the room has no {english(name)}")
        usual = self._roles.get(name, "")
        familiar = [usual, *room.pieces(usual)]

        def rank(key: str) -> tuple[float, ...]:
            is_strange = key != room.held_id, key not in familiar
            return is_shattered(room[key]), not suits(key), *is_strange, bool(room.hiders(key)), room.distance(key)

        self._roles[name] = min(candidates, key=rank)
        return self._roles[name]

    def choose_other(self, room: Room, name: str, first_id: str, suits: Suits = bool) -> str:
        """For a second argument, which may be of the same type as the first."""
        same_type = first_id in instances(room, name)
        other = (Bindings() if same_type else self).choose(room, name, lambda key: key != first_id and suits(key))
        require(other != first_id, f"the room has only one {english(name)}")
        return other


def instances(room: Room, name: str) -> list[str]:
    """Some rooms have a basin without a sink or a bathtub around it."""
    return room.named(name) or room.named(name + "basin")
