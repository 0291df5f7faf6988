"""`hrgr download`, `train` and `evaluate`: training and scoring a model on a collection."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from hrgr_app.cli.options import (
    CacheOption,
    CollectionArgument,
    DeviceOption,
    JsonOption,
    ModelOption,
    SeedOption,
    WorkspaceOption,
    parse_language,
)
from hrgr_app.cli.output import print_err, print_warnings, progress_bar
from hrgr_app.services.approved_words import allowlist_of_folder
from hrgr_app.services.download import OPEN_I, download_iu
from hrgr_app.services.models import checked_active_folder
from hrgr_app.services.workspace import stored_files_folder
from hrgr_core.datasets.collection import commonest_language
from hrgr_core.datasets.iu_xray import CREDIT
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.bootstrap import Interval
from hrgr_core.evaluation.comparison import Comparison, SystemScores
from hrgr_core.model.settings import (
    PRESETS,
    Variant,
    as_variant,
    for_language,
    overridden,
    spread_sizes,
)
from hrgr_core.nlp import languages
from hrgr_core.nlp.language import load_site_words

_TERMS = (
    "You may use and share it with that credit, but not commercially, and you may not pass on "
    "changed copies: https://creativecommons.org/licenses/by-nc-nd/4.0/"
)
_Text = str | None


def download(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the collection goes.")],
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="URL",
            help="A mirror's folder of the two archives.",
            show_default="Open-i",
        ),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Download and unpack IU X-Ray. After an interruption, the same command goes on."""
    print_err(f"{CREDIT}\n{_TERMS}")
    with progress_bar() as on_progress:
        collection = download_iu(folder, OPEN_I if source is None else source, on_progress)
    print_warnings(collection.warnings)
    images = sum(len(study.images) for study in collection.studies)
    print(f"Studies: {len(collection.studies)}. Images: {images}. Folder: {folder}")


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
    written_in = parse_language(language or (asked if changes.pop("language", None) else None))
    sources = [read_collection(path) for path in (collection, *(pretrain_on or ()))]
    written_in = written_in or commonest_language(
        sources[0].split("train"), languages.language(base.language)
    )
    settings = as_variant(overridden(for_language(base, written_in.code), changes), variant)

    from hrgr_core.training.device_choice import choose_device
    from hrgr_core.training.loop import process_group
    from hrgr_core.training.recipe import assist_training, train_model

    chosen = choose_device(device)
    if not process_group().leads:
        if not images_from:
            assist_training(sources, out, settings, chosen.device)
        return
    print_warnings(warning for source in sources for warning in source.warnings)
    print_err(f"Training on the {chosen.device.type.upper()} device. {chosen.reason}")
    try:
        with progress_bar() as on_progress:
            manifest = train_model(
                sources[0],
                out,
                settings,
                pretrain_on=sources[1:],
                images_from=images_from,
                cache=cache,
                device=chosen.device,
                on_progress=on_progress,
                site_words=load_site_words(stored_files_folder(workspace)),
                allowlist=allowlist_of_folder(workspace),
            )
    except KeyboardInterrupt:
        print_err("Interrupted; run the same command again to go on.")
        raise typer.Exit(130) from None
    print(f"Model {manifest.version} is in {out}. CIDEr on val: {manifest.scores['cider']:.3f}.")


def evaluate(
    collection: CollectionArgument,
    split: Annotated[str, typer.Option(metavar="NAME", help="train, val or test.")] = "test",
    model: ModelOption = None,
    as_json: JsonOption = False,
    seed: SeedOption = 0,
    cache: CacheOption = None,
    device: DeviceOption = "auto",
    workspace: WorkspaceOption = None,
) -> None:
    """Score a model's drafts beside a constant report, a nearest neighbour and shuffled images."""
    studies = read_collection(collection)

    from hrgr_core.evaluation.baselines import MODEL, evaluate_model
    from hrgr_core.model.bundle import load_to_draft
    from hrgr_core.training.device_choice import choose_device

    chosen = choose_device(device)
    if chosen.is_fallback:
        print_err(f"Drafting on the CPU. {chosen.reason}")
    loaded = load_to_draft(model or checked_active_folder(workspace), chosen.device)
    with progress_bar() as on_progress:
        comparison = evaluate_model(
            loaded, studies, split.lower(), cache=cache, seed=seed, on_progress=on_progress
        )
    if as_json:
        heading = {"model": loaded.manifest.version, "split": split}
        print(msgspec.json.encode(heading | msgspec.to_builtins(comparison)).decode())
        return
    ours = comparison.systems[MODEL]
    print(f"Model {loaded.manifest.version} on {comparison.studies} {split} studies", end=" ")
    print("(95% bootstrap intervals in brackets)\n")
    print(_table(_score_rows(comparison, ours)), end="\n\n")
    print(_table(_finding_rows(ours, loaded.manifest.not_assessed)))
    if ours.distinct_drafts == 1 < comparison.studies:
        print("\nThis model gives every study the same draft.")


def _score_rows(comparison: "Comparison", ours: "SystemScores") -> list[list[str]]:
    systems = comparison.systems.values()
    rows = [["", *comparison.systems, "model - constant"]]
    for name in ours.scores:
        cells = [system.scores.get(name) for system in systems] + [ours.gains.get(name)]
        rows.append([name, *map(_interval, cells)])
    rows.append(["retrieval_share", *(_number(s.retrieval_share) for s in systems), ""])
    rows.append(["distinct_drafts", *(str(s.distinct_drafts) for s in systems), ""])
    rows.append(["declined", *(str(s.declined) for s in systems), ""])
    return rows


def _finding_rows(ours: "SystemScores", not_assessed: Sequence[str]) -> list[list[str]]:
    rows = [["finding", "true", "stated", "precision", "recall", "AUC", ""]]
    for name, counts in ours.by_finding.items():
        ratios = (counts.precision if counts.stated else None, counts.recall, ours.auc.get(name))
        remark = "not assessed" if name in not_assessed else ""
        rows.append([name, str(counts.true), str(counts.stated), *map(_number, ratios), remark])
    return rows


def _interval(interval: "Interval | None") -> str:
    return f"{interval.value:.3f} [{interval.low:.3f}, {interval.high:.3f}]" if interval else ""


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
