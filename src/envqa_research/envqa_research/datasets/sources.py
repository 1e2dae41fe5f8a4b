"""Where the public data is, and whose it is."""

from dataclasses import dataclass

_MB = 10**6
_GB = 10**9
_GITHUB = "https://raw.githubusercontent.com"
_ALFRED = "https://ai2-vision-alfred.s3-us-west-2.amazonaws.com"
_ALFRED_CREDIT = "ALFRED is by Shridhar et al. (CVPR 2020), github.com/askforalfred/alfred, under the MIT licence."


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # of the result, inside the folder that the user names
    url: str
    max_bytes: int  # for one file: several times its known size, so that a wrong address cannot fill the disk
    credit: str


ALFRED_JSON = Source("json_2.1.0", f"{_ALFRED}/json_2.1.0.7z", 500 * _MB, _ALFRED_CREDIT)
ALFRED_FULL = Source("full_2.1.0", f"{_ALFRED}/full_2.1.0.7z", 300 * _GB, _ALFRED_CREDIT)
ROOMS = Source(
    "ithor",
    f"{_GITHUB}/Kajiih/rl_ai2thor/5907c98545245efc0f060db55e5d2307de8801d2/dev/data/objects_metadata_samples",
    10 * _MB,
    "The rooms are AI2-THOR's (Kolve et al., 2017; Apache-2.0), as dumped by github.com/Kajiih/rl_ai2thor (MIT).",
)
INSTRUCTIONS = Source(
    "all_instructions.json",
    f"{_GITHUB}/maybelu9/env-qa/3e6018fe2eaa941529f955c64c8116ba42f986c4/data/all_instructions.json",
    20 * _MB,
    "Env-QA is by Gao et al. (ICCV 2021), github.com/maybelu9/env-qa. It states no licence: ask before passing it on.",
)
THOR_CREDIT = "The rooms are AI2-THOR's (Kolve et al., 2017), under the Apache-2.0 licence."
THOR_BUILD_CREDIT = "AI2-THOR is by Kolve et al. (2017), github.com/allenai/ai2thor, under the Apache-2.0 licence."
