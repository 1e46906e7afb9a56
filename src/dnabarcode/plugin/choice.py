"""Which classifiers a set of options asks for."""

from typing import get_args

from dnabarcode.errors import UsageError
from dnabarcode.plugin.options import build_options
from dnabarcode.plugin.registry import Registry
from dnabarcode.settings import DEFAULT_CLASSIFIER, Recipe, Settings


def chosen_classifiers(settings: Settings, registry: Registry) -> tuple[str, ...]:
    """Their names. Unknown names, bad values and options that nothing would read are refused before any work."""
    _check_values(settings)
    specs = [registry.find("classifier", name).item for name in dict.fromkeys(settings.classifiers)]
    if settings.models and not any(spec.uses_models for spec in specs):
        specs += [offer.item for offer in registry.offers["classifier"].values() if offer.item.uses_models][:1]
    specs = specs or [registry.find("classifier", DEFAULT_CLASSIFIER).item]
    names = tuple(spec.name for spec in specs)

    for model in settings.models:
        name, _, encoder = model.partition(":")
        registry.find("model", name)
        if encoder:
            registry.find("encoder", encoder)
    if settings.encoder:
        registry.find("encoder", settings.encoder)
        if not any(spec.uses_encoder for spec in specs):
            raise UsageError(f"{' and '.join(names)} takes no --encoder: add a --model")
    for_networks = settings.models or settings.members or settings.epochs or settings.recipe != "default"
    if for_networks and not any(spec.uses_models for spec in specs):
        raise UsageError("--members, --epochs and --recipe are for networks: add a --model")

    for name, given in settings.options.items():
        offers = [registry.offers[kind][name] for kind in ("encoder", "model") if name in registry.offers[kind]]
        if not (owners := [spec for spec in specs if spec.name == name] + [offer.item for offer in offers]):
            raise UsageError(f"--set names '{name}', which is not an encoder, a model or a chosen classifier")
        for spec in owners:
            build_options(spec, given)
    return names


def _check_values(settings: Settings) -> None:
    """What the command line's parser would refuse, for callers from Python."""
    for name in ("classifiers", "models"):
        if isinstance(value := getattr(settings, name), str):
            raise UsageError(f"{name} is a list of names: write [{value!r}]")
    for name, least in (("members", 1), ("epochs", 1), ("seed", 0)):
        if (value := getattr(settings, name)) is not None and value < least:
            raise UsageError(f"{name} is at least {least}, not {value}")
    if settings.recipe not in get_args(Recipe):
        raise UsageError(f"recipe is {' or '.join(get_args(Recipe))}, not {settings.recipe!r}")
