"""`hrgr train`: a new model from a collection."""

from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.model_options import (
    CacheOption,
    CollectionArgument,
    DeviceOption,
    SeedOption,
    language_named,
)
from hrgr_app.cli.options import WorkspaceOption
from hrgr_app.cli.printing import tell, warn
from hrgr_core.errors import HrgrError
from hrgr_core.model.settings import Variant

_Text = str | None


def train(
    collection: CollectionArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The new model's folder.")],
    preset: Annotated[
        str, typer.Option(help="standard, starter, foundation or paper.")
    ] = "standard",
    variant: Annotated[Variant, typer.Option(help="One of the paper's four.")] = Variant.HRGR,
    seed: SeedOption = 0,
    backbone: Annotated[_Text, typer.Option(help="One of timm's, such as resnet50.")] = None,
    weights: Annotated[
        _Text,
        typer.Option(help="torchvision, random, a safetensors file, its folder, or a hub model."),
    ] = None,
    labels: Annotated[_Text, typer.Option(help="For the encoder: auto, codes or reports.")] = None,
    encoder_epochs: Annotated[int | None, typer.Option(min=1)] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Of cross-entropy.")] = None,
    rl_epochs: Annotated[int | None, typer.Option(min=0, help="Of REINFORCE.")] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Any setting, such as agent.hidden=512."),
    ] = None,
    pretrain_on: Annotated[
        list[Path] | None,
        typer.Option(metavar="COLLECTION", help="Also train the image model on this. Repeatable."),
    ] = None,
    images_from: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep this model's encoder, and train only the agent."),
    ] = None,
    cache: CacheOption = None,
    device: DeviceOption = "auto",
    workspace: WorkspaceOption = None,
    language: Annotated[
        _Text, typer.Option(metavar="CODE", help="en or zh.", show_default="that of most reports")
    ] = None,
) -> None:
    """Train a model. After an interruption, the same command goes on where it stopped."""
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.approved_words import allowlist_of_folder
    from hrgr_app.services.workspace import stored_files_folder
    from hrgr_core.datasets.reading import read_collection
    from hrgr_core.datasets.report_text import commonest_language
    from hrgr_core.model.settings import PRESETS, as_variant, for_language, overridden, spread_sizes
    from hrgr_core.nlp import languages
    from hrgr_core.nlp.language import load_site_words

    if preset not in PRESETS:
        raise HrgrError(f"There is no preset {preset!r}; choose from: {', '.join(PRESETS)}.")
    if images_from and any((pretrain_on, backbone, weights, labels, encoder_epochs)):
        raise HrgrError("--images-from keeps an encoder, so the encoder's options do not apply.")
    base = PRESETS[preset]
    if weights is None and backbone not in (None, base.encoder.backbone):
        weights = "torchvision"
    sizes = spread_sizes(base.encoder.epoch_sizes, encoder_epochs) if encoder_epochs else None
    named = {
        "seed": seed,
        "encoder.backbone": backbone,
        "encoder.weights": weights,
        "encoder.labels": labels,
        "encoder.epoch_sizes": sizes,
        "cross_entropy.epochs": epochs,
        "reinforce.epochs": rl_epochs,
    }
    changes: dict[str, object] = {name: v for name, v in named.items() if v is not None}
    changes |= dict(pair.partition("=")[::2] for pair in setting or ())
    asked = overridden(base, changes).language  # A mistyped setting fails before any reading.
    written_in = language_named(language or (asked if changes.pop("language", None) else None))
    sources = [read_collection(path) for path in (collection, *(pretrain_on or ()))]
    written_in = written_in or commonest_language(
        sources[0].split("train"), languages.language(base.language)
    )
    settings = as_variant(overridden(for_language(base, written_in.code), changes), variant)

    from hrgr_core.model.devices import choose_device
    from hrgr_core.training.loop import process_group
    from hrgr_core.training.recipe import assist_training, train_model

    chosen = choose_device(device)
    if not process_group().leads:
        if not images_from:
            assist_training(sources, out, settings, chosen)
        return
    warn(warning for source in sources for warning in source.warnings)
    tell(f"Training on the {chosen.type.upper()} device.")
    try:
        with progress_bar() as on_progress:
            manifest = train_model(
                sources[0],
                out,
                settings,
                pretrain_on=sources[1:],
                images_from=images_from,
                cache=cache,
                device=chosen,
                on_progress=on_progress,
                site_words=load_site_words(stored_files_folder(workspace)),
                allowlist=allowlist_of_folder(workspace),
            )
    except KeyboardInterrupt:
        tell("Interrupted; run the same command again to go on.")
        raise typer.Exit(130) from None
    print(f"Model {manifest.version} is in {out}. CIDEr on val: {manifest.scores['cider']:.3f}.")
