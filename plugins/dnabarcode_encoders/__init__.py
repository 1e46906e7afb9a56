"""The five encoders of Nanni et al. (2024), which turn barcodes into pictures."""

from dataclasses import dataclass

from dnabarcode.api import EncoderSpec, hookimpl, lazy


@dataclass(frozen=True)
class FcgrOptions:
    k: int = 6
    """The length of the words counted. A picture has 2**k rows and columns."""

    def __post_init__(self) -> None:
        if not 2 <= self.k <= 7:
            raise ValueError("k must be from 2 to 7")


@hookimpl
def barcode_encoders() -> list[EncoderSpec]:
    return [
        EncoderSpec("1-hot", "A column for each base", lazy(f"{__name__}.words:OneHot")),
        EncoderSpec("2mer", "A column for each pair of bases", lazy(f"{__name__}.words:Pairs")),
        EncoderSpec(
            "2mer-p",
            "As 2mer, holding a physicochemical property; each member has its own",
            lazy(f"{__name__}.words:OneProperty"),
        ),
        EncoderSpec(
            "2mer-p-all", "All 90 physicochemical properties of each pair", lazy(f"{__name__}.words:AllProperties")
        ),
        EncoderSpec(
            "fcgr",
            "Word frequencies as a chaos-game picture; needs no alignment",
            lazy(f"{__name__}.chaos:ChaosGame"),
            FcgrOptions,
        ),
    ]
