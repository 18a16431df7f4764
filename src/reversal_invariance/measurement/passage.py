"""One window of test text, with each token's loss in both directions. It is a description."""

import json
import math
from collections.abc import Iterator, Sequence

from reversal_invariance.corpus.settings import DIRECTIONS
from reversal_invariance.measurement.pooling import Floats
from reversal_invariance.store.files import Record
from reversal_invariance.tokenization.bpe import Ids
from reversal_invariance.tokenization.pair import TokenizerPair
from reversal_invariance.tokenization.places import text_of, token_places


def passage_rows(
    pair: TokenizerPair, tokens: Sequence[Ids], nats: Sequence[Floats]
) -> Iterator[Record]:
    """The text is quoted as JSON, so that a spreadsheet takes none of it for a formula."""
    forward, backward = tokens
    text = text_of(pair, forward)
    for side, direction in enumerate(DIRECTIONS):
        places = token_places(pair, forward, backward, side).tolist()
        for (start, end), loss in sorted(zip(places, nats[side].tolist(), strict=True)):
            yield {
                "direction": direction,
                "start": start,
                "end": end,
                "text": json.dumps(text[start:end], ensure_ascii=False),
                "nats": loss if math.isfinite(loss) else None,
            }
