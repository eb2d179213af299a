"""Each colour has one meaning. Hues follow Okabe and Ito, and never carry a meaning alone."""

import colorsys
from dataclasses import dataclass

_GOLDEN = 0.618034


@dataclass(frozen=True)
class Palette:
    window: str
    paper: str
    rule: str
    faint: str  # what is yet to come, or does not count
    soft: str
    ink: str
    accent: str  # the present step, and whatever is chosen
    wash: str  # behind those
    lit: str  # behind what the pointer is on, in every panel
    user: str  # moves that the user made
    missing: str
    wrong: str
    series: tuple[str, ...]
    is_grey: bool = False

    def category(self, number: int) -> str:
        """Return the colour of a series or category. No two numbers have the same."""
        if number < len(self.series):
            return self.series[number]
        hue, lightness = number * _GOLDEN % 1, 0.3 + 0.12 * (number % 4)
        if self.is_grey:
            channels = colorsys.hls_to_rgb(0, 0.1 + 0.65 * hue, 0)
        else:
            channels = colorsys.hls_to_rgb(hue, lightness + 0.15 * (self is DARK), 0.65)
        return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


LIGHT = Palette(
    window="#f3f4f6",
    paper="#ffffff",
    rule="#dcdfe4",
    faint="#7b8491",
    soft="#5b6472",
    ink="#1b2029",
    accent="#0068a8",
    wash="#e0eef9",
    lit="#fdf0b8",
    user="#007a59",
    missing="#a3457d",
    wrong="#bf4d00",
    series=(
        *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b6472"),
        *("#332288", "#882255", "#999933", "#8c510a", "#aa44dd", "#115522", "#44ccbb"),
    ),
)

DARK = Palette(
    window="#16191e",
    paper="#1f232a",
    rule="#353b46",
    faint="#808a99",
    soft="#a3acba",
    ink="#e7eaef",
    accent="#62b8ec",
    wash="#213a4f",
    lit="#544a1c",
    user="#45cba2",
    missing="#e39bc5",
    wrong="#f59a52",
    series=(
        *("#56b4e9", "#f08a3c", "#35c49a", "#e39bc5", "#f0e442", "#8f9cf5", "#a3acba"),
        *("#c9c1ff", "#f2607d", "#b5c24f", "#c9a06b", "#cf7bff", "#8fe88a", "#8ff0e6"),
    ),
)

GREYSCALE = Palette(
    window="#f2f2f2",
    paper="#ffffff",
    rule="#dddddd",
    faint="#808080",
    soft="#555555",
    ink="#000000",
    accent="#262626",
    wash="#e8e8e8",
    lit="#e0e0e0",
    user="#4d4d4d",
    missing="#666666",
    wrong="#000000",
    series=("#000000", "#858585", "#424242", "#a8a8a8", "#636363", "#212121", "#c2c2c2"),
    is_grey=True,
)
