"""Runs Whisper on a recording, with a search that favours the words of reports."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import gelu
from transformers import (
    DynamicCache,
    EncoderDecoderCache,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
)
from transformers.utils import logging

from hrgr_core.errors import FileError
from hrgr_core.speech.audio import RATE, Samples, spoken_parts
from hrgr_core.speech.protocol import Piece
from hrgr_core.speech.vocabulary import Vocabulary
from hrgr_core.training.device_choice import choose_device
from hrgr_core.translation import tr

_CPU = torch.device("cpu")
_WINDOW_SECONDS = 30
_SHORTEST_WINDOW_SECONDS = 15
_SILENCE_AFTER_SECONDS = 5
_BEAMS = 5
_BEAM_MARGIN = 7.0
"""How far, in log probability, a hypothesis may fall behind the best before it is dropped."""
_RIVALS = 16
_TOKENS_A_SECOND = 12  # Twice what the fastest speech needs, so more is a loop.
_SITE_PROMPT_TOKENS = 32
_MOST_NO_SPEECH = 0.5
_LEAST_MEAN_LOG_PROBABILITY = -1.2
_BROKEN_CHARACTER = "\ufffd"


@dataclass(frozen=True)
class _Token:
    id: int
    log_probability: float
    rivals: dict[int, float]


@dataclass(frozen=True)
class _Hypothesis:
    tokens: tuple[_Token, ...] = ()
    score: float = 0.0
    row: int = 0
    """The row of the decoder's cache that holds all its tokens but the last."""


class Whisper:
    """One of OpenAI's Whisper models, loaded from a folder and from nowhere else."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        """With `auto`, it uses a GPU that has passed its trial, for as long as that GPU works."""
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        self._folder = folder
        try:
            self._load(choose_device(device).device)
        except RuntimeError:
            self._load(_CPU)
        self._end = self._id("endoftext")

    def listen(self, samples: Samples, vocabulary: Vocabulary) -> list[Piece]:
        """Return what was said in a recording at `RATE`, which is nothing if nobody spoke."""
        try:
            return self._listen(samples, vocabulary)
        except RuntimeError:
            if self.device == _CPU:
                raise
        self._load(_CPU)  # From the folder, since a GPU that has failed may give nothing back.
        return self._listen(samples, vocabulary)

    def _load(self, device: torch.device) -> None:
        folder = self._folder
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._features = WhisperFeatureExtractor.from_pretrained(folder, local_files_only=True)
            result: Any = WhisperForConditionalGeneration.from_pretrained(
                folder,
                # A GPU's trial says nothing of float16.
                dtype=_precision_on_cpu() if device == _CPU else torch.float32,
                attn_implementation="eager",  # In bfloat16, it takes half the time of torch's own.
                local_files_only=True,
                use_safetensors=True,
                output_loading_info=True,
            )
            model, loading = result
            if loading["missing_keys"]:
                raise ValueError("Some weights are missing.")
        except Exception as error:  # Each of three libraries has errors of its own.
            raise FileError(folder, tr("it is damaged, or is not a Whisper model")) from error
        self._model: Any = model.eval().to(device)
        self.device = device

    @torch.inference_mode()
    def _listen(self, samples: Samples, vocabulary: Vocabulary) -> list[Piece]:
        parts = [self._transcribe(part, vocabulary) for part in spoken_parts(samples)]
        # Beside speech that was understood, a gap must show.
        gap = [Piece(f" {vocabulary.forms.unheard}", 0)] if any(parts) else []
        return [piece for part in parts for piece in (gap if part is None else part)]

    def _transcribe(self, samples: Samples, vocabulary: Vocabulary) -> list[Piece] | None:
        """Return the pieces of a part of up to 30 s, or None if its speech was not understood."""
        start, seconds = self._start_tokens(vocabulary.language), len(samples) / RATE
        prompt = [*self._prompt(vocabulary), *start]
        most = min(int(seconds * _TOKENS_A_SECOND) + 8, self._room - len(prompt))
        # The work grows with the window, so the whole of it is kept for a second try.
        short = max(math.ceil(seconds) + _SILENCE_AFTER_SECONDS, _SHORTEST_WINDOW_SECONDS)
        for window in sorted({min(short, _WINDOW_SECONDS), _WINDOW_SECONDS}):
            sound = self._encode(samples, window)
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
            if self._no_speech_probability(start[0], sound, cache) > _MOST_NO_SPEECH:
                return []
            cache = EncoderDecoderCache(DynamicCache(), cache.cross_attention_cache)
            if tokens := self._search(prompt, sound, cache, vocabulary, most):
                return list(self._pieces(tokens[:-1]))
        return None

    @property
    def _room(self) -> int:
        return int(self._model.config.max_target_positions)

    def _id(self, name: str) -> int:
        if (found := self._tokenizer.token_to_id(f"<|{name}|>")) is None:
            raise FileError(self._folder, tr("it is damaged, or is not a Whisper model"))
        return found

    def _encode_text(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _start_tokens(self, language: str) -> list[int]:
        if getattr(self._model.generation_config, "is_multilingual", True):
            return list(
                map(self._id, ("startoftranscript", language, "transcribe", "notimestamps"))
            )
        if language != "en":
            raise FileError(self._folder, tr("this model knows only English"))
        return list(map(self._id, ("startoftranscript", "notimestamps")))

    def _prompt(self, vocabulary: Vocabulary) -> list[int]:
        """Return the language's prompt, after those of the site's terms that Whisper finds hard."""
        fixed = vocabulary.forms.prompt
        own: list[int] = []
        for term in vocabulary.site_terms:
            tokens = self._encode_text(f" {term}.")
            is_new = len(term) > 1 and len(tokens) > 3 and term.lower() not in fixed.lower()
            if is_new and len(own) + len(tokens) <= _SITE_PROMPT_TOKENS:
                own += tokens
        return [self._id("startofprev"), *own, *self._encode_text(f" {fixed}")]

    def _encode(self, samples: Samples, seconds: int) -> Tensor:
        """Run the encoder on a window of this length. Its own `forward` insists on 30 s."""
        encoder = self._model.model.encoder
        spectrum = self._features(
            samples, sampling_rate=RATE, max_length=seconds * RATE, return_tensors="pt"
        ).input_features.to(self.device, self._model.dtype)
        states = gelu(encoder.conv2(gelu(encoder.conv1(spectrum)))).transpose(1, 2)
        states = states + encoder.embed_positions.weight[: states.shape[1]]
        for layer in encoder.layers:
            states = layer(states, None)
        encoded: Tensor = encoder.layer_norm(states)
        if not encoded.isfinite().all():
            raise RuntimeError(f"Whisper's encoder miscalculated on {self.device}.")
        return encoded

    def _logits(self, ids: list[list[int]], sound: Tensor, cache: EncoderDecoderCache) -> Tensor:
        """Advance the decoder, and return the logits of each row's next token."""
        states = self._model.model.decoder(
            input_ids=torch.tensor(ids, device=self.device),
            encoder_hidden_states=sound,
            cache=cache,
            use_cache=True,
        ).last_hidden_state
        logits: Tensor = self._model.proj_out(states[:, -1]).float()
        return logits

    def _no_speech_probability(
        self, start: int, sound: Tensor, cache: EncoderDecoderCache
    ) -> float:
        """Ask without the prompt, which would have Whisper expect speech."""
        no_speech = self._id("notimestamps") - 1  # Its name differs between the models.
        return float(self._logits([[start]], sound, cache).softmax(-1)[0, no_speech])

    def _search(
        self,
        prompt: list[int],
        sound: Tensor,
        cache: EncoderDecoderCache,
        vocabulary: Vocabulary,
        most_tokens: int,
    ) -> tuple[_Token, ...]:
        """Return the best transcript with its end, or nothing if none is both finished and likely.

        This is a beam search in which words that reports seldom use have a cost.
        """
        alive, ids, best = [_Hypothesis()], [prompt], _Hypothesis(score=-math.inf)
        for _ in range(most_tokens):
            logits = self._logits(ids, sound, cache)
            logits[:, self._end + 1 :] = -math.inf
            top = logits.log_softmax(-1).topk(_RIVALS)
            rows = zip(alive, top.indices.tolist(), top.values.tolist(), strict=True)
            longer = [
                each
                for row, (hypothesis, tokens, values) in enumerate(rows)
                for each in self._extended(
                    hypothesis, row, dict(zip(tokens, values, strict=True)), vocabulary
                )
            ]
            longer.sort(key=lambda each: -each.score)
            least = longer[0].score - _BEAM_MARGIN
            kept = [each for each in longer[:_BEAMS] if each.score > least]
            ended = (each for each in kept if each.tokens[-1].id == self._end)
            best = max([best, *ended], key=lambda each: each.score)
            # A score only falls, so a hypothesis that is behind a finished one cannot win.
            going = [each for each in kept if each.score > best.score]
            if not going:
                break
            self._keep_rows(cache, [each.row for each in going], len(alive))
            alive, ids = going, [[each.tokens[-1].id] for each in going]
        total = sum(token.log_probability for token in best.tokens)
        return best.tokens if total >= _LEAST_MEAN_LOG_PROBABILITY * len(best.tokens) else ()

    def _extended(
        self, hypothesis: _Hypothesis, row: int, choices: dict[int, float], vocabulary: Vocabulary
    ) -> Iterator[_Hypothesis]:
        for choice, log_probability in choices.items():
            if choice == self._end and not hypothesis.tokens:
                continue
            tokens = (*hypothesis.tokens, _Token(choice, log_probability, choices))
            cost = vocabulary.cost(self._text(tokens), is_whole=choice == self._end)
            yield _Hypothesis(tokens, sum(each.log_probability for each in tokens) - cost, row)

    def _keep_rows(self, cache: EncoderDecoderCache, rows: list[int], count: int) -> None:
        """Make the cache, which has `count` rows, hold these of them."""
        if rows != list(range(count)):
            chosen = torch.tensor(rows, device=self.device)
            cache.self_attention_cache.batch_select_indices(chosen)
            if len(rows) != count:  # Every row has the same sound.
                cache.cross_attention_cache.batch_select_indices(chosen)

    def _text(self, tokens: Sequence[_Token]) -> str:
        return str(self._tokenizer.decode([token.id for token in tokens]))

    def _pieces(self, tokens: Sequence[_Token]) -> Iterator[Piece]:
        """Yield a piece for each token, or for the several that share a Chinese character."""
        first = 0
        for last in range(1, len(tokens) + 1):
            text = self._text(group := tokens[first:last])
            if not text.endswith(_BROKEN_CHARACTER):
                rivals = {
                    self._tokenizer.decode([rival]): math.exp(log_probability)
                    for rival, log_probability in group[0].rivals.items()
                    if rival != group[0].id
                }
                probability = math.exp(sum(token.log_probability for token in group))
                yield Piece(text.replace(_BROKEN_CHARACTER, ""), probability, rivals)
                first = last


def _precision_on_cpu() -> torch.dtype:
    """Return bfloat16 where the processor has it. Emulated, it is slower than single precision."""
    capabilities = torch.cpu.get_capabilities()
    is_native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return torch.bfloat16 if is_native else torch.float32
